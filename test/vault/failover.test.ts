import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, skipRedis } from '../support/redis.js';
import { documentedUsers, failure, HOUR, site } from './sites.js';
import { eventually, replicated, startCluster, startPair, startSentinels } from './topologies.js';

const LANES = 6;
const RECORDS_IN_A_LIST = 4;
const SINGLE_COPY = /goes on with a single copy/;
const UNCONFIRMED = failure('vault_unavailable', /too few Redis replicas/);
const LOGIN = 'wardgate:PASSWORD';

/** Two gateways that each read what the other has just written, without pause. */
async function startLoad(place) {
  const vaults = [await place.open({ timeout: 2 }), await place.open({ timeout: 2 })];
  const lists = new Map();
  const faults = [];
  const counts = { served: 0, refused: 0 };
  let running = true;

  /** A list holds only its own records, each once, and keeps in order all that anyone was told it holds. */
  async function check(vault, key) {
    const list = lists.get(key);
    const records = (await vault.read(key, 60)) ?? [];
    expect(list.sent).toEqual(expect.arrayContaining(records));
    expect(new Set(records).size).toBe(records.length);
    expect(records.filter((record) => list.promised.includes(record))).toEqual(list.promised);
    list.promised = records;
  }

  async function work(_, lane) {
    for (let count = 0; running; count++) {
      const key = `${lane} ${Math.floor(count / RECORDS_IN_A_LIST)}`;
      const list = lists.get(key) ?? { sent: [], promised: [] };
      lists.set(key, list);
      const record = randomUUID();
      const ifLength = list.sent.length === 0 ? 0 : undefined;
      list.sent.push(record);
      try {
        expect(await vaults[count % 2].append(key, record, { ...HOUR, ifLength })).toBe(true);
        list.promised.push(record);
        await check(vaults[(count + 1) % 2], key);
        counts.served++;
      } catch (error) {
        if (error.code === 'vault_unavailable') counts.refused++;
        else faults.push(error);
      }
      await sleep(20);
    }
  }
  const lanes = Promise.all(Array.from({ length: LANES }, work));
  function stop() {
    running = false;
    return lanes;
  }
  onTestFinished(async () => void (await stop()));

  return {
    counts,
    async serveMore() {
      const target = counts.served + 60;
      await eventually(() => expect(counts.served).toBeGreaterThan(target));
    },
    async finish() {
      await stop();
      expect(faults).toEqual([]);
      for (const key of lists.keys()) for (const vault of vaults) await eventually(() => check(vault, key));
    },
  };
}

/** Lets the primary run on for a while with nothing reaching its replica, so that a crash has something to lose. */
async function crashAheadOfReplica({ primary, replica }) {
  await replica.command('CONFIG', 'SET', 'masterauth', 'wrong');
  await primary.command('CLIENT', 'KILL', 'TYPE', 'replica');
  await sleep(300);
  await primary.stop();
}

const promoted = (server) => eventually(async () => expect(`${(await server.command('ROLE'))[0]}`).toBe('master'));

async function addDocumentedUser(servers) {
  for (const server of servers) await server.command('ACL', 'SETUSER', ...documentedUsers().server);
}

async function sentinelSite() {
  const password = randomUUID();
  const pair = await startPair({ password });
  await addDocumentedUser([pair.primary, pair.replica]);
  const sentinels = await startSentinels({ port: pair.primary.port, count: 3, password, serverPassword: password });
  for (const sentinel of sentinels) {
    await sentinel.command('ACL', 'SETUSER', ...documentedUsers().sentinel);
    await eventually(async () => {
      expect(await sentinel.command('SENTINEL', 'SENTINELS', 'main')).toHaveLength(2);
      expect(`${await sentinel.command('SENTINEL', 'REPLICAS', 'main')}`).toContain('master-link-status,ok');
    });
  }
  const hosts = [await freePort(), ...sentinels.map(({ port }) => port)].map((port) => `127.0.0.1:${port}`);
  const url = `redis+sentinel://${LOGIN}@${hosts}/main/2`;
  return { ...pair, sentinels, ...site({ url, sentinel_username: 'watcher', sentinel_password: 'PASSWORD' }) };
}

describe.skipIf(skipRedis)('under load, no acknowledged record is lost', { timeout: 120_000 }, () => {
  test('when the primary and a Sentinel crash', async () => {
    const place = await sentinelSite();
    const load = await startLoad(place);
    await load.serveMore();
    await place.sentinels[0].stop();
    await crashAheadOfReplica(place);
    await promoted(place.replica);
    await load.serveMore();
    await load.finish();
    expect(load.counts.refused).toBeGreaterThan(0);
    expect(place.errors).toContainEqual(expect.stringMatching(SINGLE_COPY));
    expect(`${await place.replica.command('INFO', 'keyspace')}`).toMatch(/^# Keyspace\s+db2:/);
  });

  test('when Sentinel replaces a primary that goes on running', async () => {
    const place = await sentinelSite();
    const load = await startLoad(place);
    await load.serveMore();
    await eventually(() => place.sentinels[0].command('SENTINEL', 'FAILOVER', 'main'));
    await promoted(place.replica);
    await load.serveMore();
    await load.finish();
  });

  test('when one primary of a cluster crashes, and another hangs', async () => {
    const { nodes, shards } = await startCluster({ password: randomUUID() });
    await addDocumentedUser(nodes);
    const hosts = [await freePort(), shards[0].primary.port].map((port) => `127.0.0.1:${port}`);
    const load = await startLoad(site({ url: `redis+cluster://${LOGIN}@${hosts}` }));
    await load.serveMore();
    await crashAheadOfReplica(shards[0]);
    await promoted(shards[0].replica);
    await load.serveMore();

    shards[1].primary.pause();
    await promoted(shards[1].replica);
    shards[1].primary.resume();
    await load.serveMore();
    await load.finish();
    expect(load.counts.refused).toBeGreaterThan(0);
    for (const { replica } of shards) expect(await replica.command('DBSIZE')).toBeGreaterThan(1);
  });
});

describe.skipIf(skipRedis)('when a primary loses its only replica, the vault', () => {
  test('refuses at first, then goes on and says so once', async () => {
    const { primary, replica } = await startPair();
    const [sentinel] = await startSentinels({ port: primary.port });
    const place = site({ url: `redis+sentinel://127.0.0.1:${sentinel.port}/main`, timeout: 0.5 });
    const vault = await place.open();
    await eventually(() => vault.append('key', 'two copies', { ...HOUR, ifLength: 0 }));
    await replica.stop();
    await expect(vault.append('other', 'refused', HOUR)).rejects.toMatchObject({ code: 'vault_unavailable' });

    await eventually(() => vault.append('key', 'one copy', { ...HOUR, ifLength: 1 }));
    expect(await eventually(() => vault.read('key', 60))).toEqual(['two copies', 'one copy']);
    expect(place.errors.filter((message) => SINGLE_COPY.test(message))).toHaveLength(1);
  });

  test('refuses until it is back, with min_replicas', async () => {
    const { primary, replica } = await startPair();
    const vault = await site({ url: primary.url, min_replicas: 1, timeout: 1 }).open();
    await replica.stop();
    await eventually(() => expect(vault.append('key', 'unconfirmed', HOUR)).rejects.toMatchObject(UNCONFIRMED));
    // The primary has the record, and a client that tries again must not come to rely on it.
    await eventually(() => expect(vault.read('key', 60)).rejects.toMatchObject(UNCONFIRMED));

    await replica.start();
    await replicated(primary);
    await eventually(() => vault.append('other', 'record', { ...HOUR, ifLength: 0 }));
    expect(await replica.command('DBSIZE')).toBe(3);
  });
});
