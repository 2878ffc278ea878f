import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';

const program = ['redis-server', 'valkey-server'].find((name) => spawnSync(name, ['--version']).status === 0);

/** For `describe.skipIf(skipRedis)`. Never true under CI, where `startRedis` fails instead. */
export const skipRedis = !program && process.env.CI !== 'true';
if (skipRedis) process.stderr.write('Skipping the Redis tests: neither redis-server nor valkey-server is on PATH.\n');

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * Starts a private server on a free loopback port. `args` are more server options, and `sentinel` the lines that make
 * it a Sentinel. Call `close` when done.
 */
export async function startRedis({ password = '', args = [], sentinel = [] } = {}) {
  if (!program) throw new Error('CI must not skip the Redis tests. Put redis-server or valkey-server on PATH.');
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), 'wardgate-redis-'));
  const options = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', dir, '--save', '', '--requirepass', password];
  if (sentinel.length > 0) {
    writeFileSync(join(dir, 'sentinel.conf'), `${sentinel.join('\n')}\n`);
    options.unshift(join(dir, 'sentinel.conf'), '--sentinel');
  }
  let child: ChildProcess;
  const kill = () => child.kill('SIGKILL');

  const server = {
    port,
    url: `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`,
    /** Starts it again after `stop`, with the same port and folder. */
    start: () =>
      new Promise((resolve, reject) => {
        child = spawn(program, [...options, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
        process.once('exit', kill);
        let log = '';
        child.stdout.on('data', (chunk) => {
          log += chunk;
          if (/ready to accept connections|\+monitor/i.test(log)) resolve(undefined);
        });
        child.once('exit', () => {
          process.off('exit', kill);
          reject(new Error(`${program} stopped:\n${log}`));
        });
      }),
    /** Ends it as a crash would. */
    async stop() {
      if (kill()) await once(child, 'exit');
    },
    pause: () => child.kill('SIGSTOP'),
    resume: () => child.kill('SIGCONT'),
    /** Runs one command. Strings in the reply are Buffers. */
    async command(name, ...values) {
      const client = new Redis({ host: '127.0.0.1', port, password, retryStrategy: null });
      try {
        return await client.callBuffer(name, ...values);
      } finally {
        client.disconnect();
      }
    },
    async close() {
      await server.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}
