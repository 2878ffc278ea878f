import { expect, onTestFinished, vi } from 'vitest';
import { freePort, startRedis } from '../support/redis.js';

const LAST_SLOT = 16383;

export const eventually = (action) => vi.waitFor(action, { timeout: 40_000, interval: 50 });

/** A server that ends with the test. A replica gets its first copy at once, rather than after five seconds. */
export async function startServer({ password = '', args = [], sentinel = [] } = {}) {
  const replication = sentinel.length > 0 ? [] : ['--masterauth', password, '--repl-diskless-sync-delay', '0'];
  const server = await startRedis({ password, args: [...replication, ...args], sentinel });
  onTestFinished(() => server.close());
  return server;
}

/** Resolves once `primary` has a replica that confirms its writes. */
export function replicated(primary) {
  return eventually(async () => {
    expect(`${await primary.command('INFO', 'replication')}`).toMatch(/state=online,offset=[1-9]/);
  });
}

export async function startPair({ password = '' } = {}) {
  const primary = await startServer({ password, args: ['--repl-ping-replica-period', '1'] });
  const replica = await startServer({ password, args: ['--replicaof', '127.0.0.1', `${primary.port}`] });
  await replicated(primary);
  return { primary, replica };
}

/** Sentinels that watch the server on `port` under the name `main`. */
export async function startSentinels({ port, count = 1, password = '', serverPassword = '', args = [] }) {
  const sentinel = [
    `sentinel monitor main 127.0.0.1 ${port} ${Math.floor(count / 2) + 1}`,
    'sentinel down-after-milliseconds main 1500',
    'sentinel failover-timeout main 3000',
    ...(serverPassword ? [`sentinel auth-pass main ${serverPassword}`] : []),
  ];
  const sentinels = [];
  while (sentinels.length < count) {
    const server = await startServer({ password, sentinel, args });
    // They learn of each other sooner, and a stall of a busy machine does not put them to sleep for 30 seconds.
    await server.command('SENTINEL', 'DEBUG', 'info-period', 200, 'publish-period', 200, 'tilt-trigger', 600_000);
    sentinels.push(server);
  }
  return sentinels;
}

async function clusterArgs() {
  const settings = {
    'cluster-enabled': 'yes',
    'cluster-port': await freePort(),
    'cluster-announce-ip': '127.0.0.1',
    'cluster-node-timeout': 1500,
    'cluster-replica-validity-factor': 0,
    'repl-ping-replica-period': 1,
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  return { args, busPort: settings['cluster-port'] };
}

function serving(node) {
  return eventually(async () => expect(`${await node.command('CLUSTER', 'INFO')}`).toContain('cluster_state:ok'));
}

/** A cluster of one node, which still refuses a script whose keys lie in different slots. Call `close` when done. */
export async function startLoneClusterNode({ args = [] } = {}) {
  const node = await startRedis({ args: [...(await clusterArgs()).args, ...args] });
  await node.command('CLUSTER', 'ADDSLOTSRANGE', 0, LAST_SLOT);
  await serving(node);
  return node;
}

/** Three primaries, each with a replica. */
export async function startCluster({ password = '' } = {}) {
  const nodes = [];
  while (nodes.length < 6) {
    const { args, busPort } = await clusterArgs();
    const node = { ...(await startServer({ password, args })), busPort };
    await node.command('CLUSTER', 'SET-CONFIG-EPOCH', nodes.length + 1);
    for (const other of nodes) await node.command('CLUSTER', 'MEET', '127.0.0.1', other.port, other.busPort);
    nodes.push(node);
  }
  const share = Math.ceil((LAST_SLOT + 1) / 3);
  const shards = await Promise.all(
    [0, 1, 2].map(async (index) => {
      const [primary, replica] = [nodes[index], nodes[index + 3]];
      await primary.command('CLUSTER', 'ADDSLOTSRANGE', index * share, Math.min((index + 1) * share - 1, LAST_SLOT));
      const id = await primary.command('CLUSTER', 'MYID');
      await eventually(() => replica.command('CLUSTER', 'REPLICATE', id));
      await replicated(primary);
      return { primary, replica };
    }),
  );
  for (const node of nodes) {
    await serving(node);
    // A node votes only for a replica that it knows to be one.
    await eventually(async () => expect(`${await node.command('CLUSTER', 'NODES')}`.match(/slave/g)).toHaveLength(3));
  }
  return { nodes, shards };
}
