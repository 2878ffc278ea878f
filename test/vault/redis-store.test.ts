import { inspect } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import { freePort, skipRedis } from '../support/redis.js';
import { certificateFor, documentedUsers, failure, HOUR, OTHER_SECRET, redisSite } from './sites.js';

const eventually = (action) => vi.waitFor(action, { timeout: 20_000, interval: 100 });
const unavailable = (message) => failure('vault_unavailable', message);

describe.skipIf(skipRedis)('a Redis vault', () => {
  test('opens while the server is down, and uses it once it is up', async () => {
    const site = await redisSite();
    await site.server.stop();
    const vault = await site.open();
    expect(site.errors).toEqual([expect.stringMatching(/cannot be reached \(ECONNREFUSED\)/)]);
    await expect(vault.append('key', 'refused', HOUR)).rejects.toMatchObject(unavailable(/cannot be reached/));

    await site.server.start();
    await eventually(() => vault.append('key', 'record', HOUR));
    expect(await vault.read('key', 60)).toEqual(['record']);
  });

  test('loses nothing acknowledged when a server with the documented persistence is killed', async () => {
    const site = await redisSite({ args: ['--appendonly', 'yes', '--appendfsync', 'always'] });
    const vault = await site.open();
    const acknowledged = [];
    const lanes = ['a', 'b', 'c', 'd'].map(async (lane) => {
      for (let count = 0; ; count++) {
        await vault.append(`${lane}${count}`, `${lane}${count}`, HOUR);
        acknowledged.push(`${lane}${count}`);
      }
    });
    const outcomes = Promise.allSettled(lanes);
    await eventually(() => expect(acknowledged.length).toBeGreaterThan(100));
    await site.server.stop();
    for (const { reason } of await outcomes) expect(reason).toMatchObject(unavailable(/cannot be reached/));

    await site.server.start();
    await eventually(() => vault.read('any', 60));
    for (const key of acknowledged) expect(await vault.read(key, 60)).toEqual([key]);
  });

  test('times out on a hung server, at start-up too, and recovers', async () => {
    const site = await redisSite();
    const vault = await site.open({ timeout: 0.3 });
    await eventually(() => vault.append('key', 'record', { ...HOUR, ifLength: 0 }));
    site.server.pause();
    await expect(vault.read('key', 60)).rejects.toMatchObject(unavailable(/vault\.timeout/));
    const late = await site.open({ timeout: 0.3 });
    await expect(late.read('key', 60)).rejects.toMatchObject({ code: 'vault_unavailable' });

    site.server.resume();
    for (const each of [vault, late]) expect(await eventually(() => each.read('key', 60))).toEqual(['record']);
  });

  test('refuses appends while the server is full, still reads and renews, and recovers', async () => {
    const site = await redisSite();
    const vault = await site.open();
    await vault.append('key', 'one', HOUR);
    await site.server.command('CONFIG', 'SET', 'maxmemory', '1');
    await expect(vault.append('key', 'refused', HOUR)).rejects.toMatchObject(unavailable(/full.*maxmemory/));
    expect(await vault.read('key', 7200)).toEqual(['one']);
    expect(await site.expiry('key')).toBeGreaterThan(Date.now() + 7200_000);

    await site.server.command('CONFIG', 'SET', 'maxmemory', '0');
    await vault.append('key', 'two', HOUR);
    expect(await vault.read('key', 60)).toEqual(['one', 'two']);
  });

  test.each([
    ['a flush', (server) => server.command('FLUSHALL')],
    ['a restart', (server) => server.stop().then(server.start)],
    ['the loss of the mark alone', (server) => server.command('DEL', 'wardgate:vault:owner')],
  ])('still notices another secret after %s', async (_, disturb) => {
    const site = await redisSite();
    const [vault, other] = [await site.open(), await site.open({ secret: OTHER_SECRET })];
    await vault.append('key', 'before', HOUR);
    await disturb(site.server);
    await eventually(() => vault.append('key', 'after', HOUR));
    await eventually(() => expect(other.read('key', 60)).rejects.toMatchObject({ code: 'vault_key_mismatch' }));
  });

  test('keeps the mark as long as the longest-lived key', async () => {
    const site = await redisSite();
    const vault = await site.open();
    await vault.append('long', 'record', { ttl: 60 });
    await vault.read('long', 7200);
    await vault.append('short', 'record', { ttl: 60 });
    expect(await site.server.command('TTL', 'wardgate:vault:owner')).toBeGreaterThan(7200);
  });

  test('logs in with a password, and never repeats a wrong one', async () => {
    const site = await redisSite({ password: 'right p@ss/#%' });
    expect(await (await site.open()).append('key', 'record', HOUR)).toBe(true);

    const vault = await site.open({ url: site.server.url.replace('right', 'telltale') });
    const error = await vault.read('key', 60).catch((reason) => reason);
    expect(error).toMatchObject(unavailable(/refused the login/));
    expect(inspect([error, site.errors], { depth: null })).not.toContain('telltale');
  });

  test('needs only the permissions that its manual lists', async () => {
    const site = await redisSite();
    await site.server.command('ACL', 'SETUSER', ...documentedUsers().server);
    const url = `valkey://wardgate:PASSWORD@127.0.0.1:${site.server.port}/3`;
    await (await site.open({ url })).append('key', 'record', HOUR);
    expect(await (await site.open({ url, encryption_key: OTHER_SECRET })).read('key', 7200)).toEqual(['record']);
    expect(site.errors).toEqual([]);
    expect(`${await site.server.command('INFO', 'keyspace')}`).toContain('db3:keys=2');
  });

  test('needs no permission that the first release did without', async () => {
    const site = await redisSite();
    const commands = '+eval +evalsha +get +set +pttl +pexpire +llen +lrange +rpush +lindex +lset +select +info';
    await site.server.command('ACL', 'SETUSER', 'early', 'on', 'nopass', '~wardgate:vault:*', ...commands.split(' '));
    const vault = await site.open({ url: `redis://early:any@127.0.0.1:${site.server.port}` });
    await vault.append('key', 'record', HOUR);
    expect(await vault.read('key', 60)).toEqual(['record']);
    expect(site.errors).toEqual([]);
  });

  test('does not fall back to database 0 when the one named is missing', async () => {
    const site = await redisSite();
    const vault = await site.open({ url: `${site.server.url}/99` });
    await expect(vault.append('key', 'record', HOUR)).rejects.toMatchObject(unavailable(/no database/));
    expect(await site.server.command('DBSIZE')).toBe(0);
  });

  test('says so when the server has become a replica, and recovers when it is promoted', async () => {
    const site = await redisSite();
    const vault = await site.open();
    await site.server.command('REPLICAOF', '127.0.0.1', (await redisSite()).server.port);
    await expect(vault.append('key', 'refused', HOUR)).rejects.toMatchObject(unavailable(/read-only replica/));
    await site.server.command('REPLICAOF', 'NO', 'ONE');
    await eventually(() => vault.append('key', 'record', HOUR));
    expect(await vault.read('key', 60)).toEqual(['record']);
  });

  test('speaks TLS, and only to a server that it trusts', async () => {
    const { cert, serverArgs } = certificateFor('IP:127.0.0.1');
    const port = await freePort();
    const site = await redisSite({ args: serverArgs(port) });
    const url = `rediss://127.0.0.1:${port}`;

    await expect((await site.open({ url })).read('key', 60)).rejects.toMatchObject(unavailable(/NODE_EXTRA_CA_CERTS/));
    expect(await site.spawn('count', { settings: { url }, env: { NODE_EXTRA_CA_CERTS: cert } }).exit).toBe(0);
    expect(await (await site.open()).read('counter', 60)).toHaveLength(40);
  });
});
