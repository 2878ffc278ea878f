import { randomUUID } from 'node:crypto';
import { inspect } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { RedisStore } from '../../src/vault/redis-store.js';
import { parseRedisUrl } from '../../src/vault/redis-url.js';
import { vaultSettings } from '../../src/vault/settings.js';
import { freePort, skipRedis } from '../support/redis.js';
import { certificateFor, failure, HOUR, site } from './sites.js';
import { startLoneClusterNode, startSentinels, startServer } from './topologies.js';

async function expectRefusal(settings, message) {
  const place = site(settings);
  const vault = await place.open();
  const error = await vault.append('key', 'record', HOUR).catch((reason) => reason);
  expect(error.message).toMatch(message);
  expect(error).toMatchObject(failure('vault_unavailable', message));
  expect(inspect([error, place.errors], { depth: null })).not.toContain('telltale');
  await vault.close();
}

describe.skipIf(skipRedis)('with a cluster, the vault', () => {
  let node: Awaited<ReturnType<typeof startLoneClusterNode>>;
  let host: string;
  beforeAll(async () => {
    node = await startLoneClusterNode();
    await node.command('ACL', 'SETUSER', 'known', 'on', `>${randomUUID()}`);
    host = `127.0.0.1:${node.port}`;
  });
  afterAll(() => node.close());

  test.each([
    ['redis://HOST', /in cluster mode.*redis\+cluster:/],
    ['redis://HOST/1', /(in cluster mode|For a cluster).*redis\+cluster:/],
    ['redis+sentinel://HOST/main', /not a Sentinel/],
    ['redis+cluster://known:telltale@HOST', /refused the login.*vault\.url/],
  ])('explains what is wrong with %s', (url, message) => expectRefusal({ url: url.replace('HOST', host) }, message));

  test('says when no node answers', async () => {
    await expectRefusal({ url: `redis+cluster://:telltale@127.0.0.1:${await freePort()}` }, /cannot be reached/);
  });

  test('stores a record once when the client sends it twice', async () => {
    const options = { settings: vaultSettings.parse({ timeout: 30, min_replicas: 0 }), onError: () => {} };
    const store = new RedisStore(parseRedisUrl(`redis+cluster://${host}`), 'mark', options);
    onTestFinished(() => store.close());
    const life = { atLeast: 60_000, renewTo: 66_000 };
    const append = (record) => store.append('id', 0, Buffer.from(record), life);
    expect([await append('first'), await append('first'), await append('second')]).toEqual([0, 0, 1]);
    expect(await store.read('id', life)).toEqual([Buffer.from('first')]);
    await node.command('FLUSHALL');
  });

  test('keeps the mark as long as the longest-lived key', async () => {
    const vault = await site({ url: `redis+cluster://${host}` }).open();
    await vault.append('long', 'record', { ttl: 60 });
    await vault.read('long', 7200);
    await vault.append('short', 'record', { ttl: 60 });
    expect(await node.command('TTL', 'wardgate:vault:owner')).toBeGreaterThan(7200 * 1.1);
  });
});

describe.skipIf(skipRedis)('with Sentinel, the vault', () => {
  test('explains each slip in its settings', async () => {
    const [serverPassword, password] = [randomUUID(), randomUUID()];
    const server = await startServer({ password: serverPassword });
    const [sentinel] = await startSentinels({ port: server.port, password, serverPassword });
    const host = `127.0.0.1:${sentinel.port}`;
    const url = `redis+sentinel://:${serverPassword}@${host}/main`;
    const right = { url, sentinel_password: password };

    await expectRefusal({ url }, /Sentinel refused the login.*vault\.sentinel_password/);
    await expectRefusal({ url, sentinel_password: 'telltale' }, /Sentinel refused the login/);
    await expectRefusal({ ...right, url: url.replace(serverPassword, 'telltale') }, /Redis refused the login/);
    await expectRefusal({ ...right, url: url.replace('/main', '/other') }, /no primary by the name/);
    await expectRefusal({ ...right, url: `${url}/99` }, /no database/);
    await expectRefusal({ url: `redis://:${password}@${host}` }, /names a Sentinel.*redis\+sentinel:/);
    await expectRefusal({ url: `redis+cluster://:${password}@${host}` }, /names a Sentinel/);
    await expectRefusal({ url: server.url.replace('redis', 'redis+cluster') }, /not in cluster mode/);
    await expectRefusal({ url: `redis+sentinel://127.0.0.1:${await freePort()}/main` }, /no Sentinel can be reached/);
    expect(await server.command('DBSIZE')).toBe(0);
    expect(await (await site(right).open()).append('key', 'record', HOUR)).toBe(true);
  });
});

describe.skipIf(skipRedis)('over TLS, the vault trusts a certificate for the name in its URL', () => {
  async function expectTrustOnlyWith(cert, url) {
    await expectRefusal({ url }, /NODE_EXTRA_CA_CERTS/);
    const env = { NODE_EXTRA_CA_CERTS: cert };
    expect(await site({ url }).spawn('count', { env }).exit).toBe(0);
    const otherName = site({ url: url.replace('localhost', '127.0.0.1') }).spawn('explain', { env });
    await otherName.exit;
    expect(otherName.lines).toEqual([expect.stringMatching(/certificate for a host in vault\.url/)]);
  }

  test('in a cluster that announces addresses', async () => {
    const { cert, serverArgs } = certificateFor('DNS:localhost');
    const port = await freePort();
    const node = await startLoneClusterNode({ args: [...serverArgs(port), '--tls-cluster', 'yes'] });
    onTestFinished(() => node.close());
    await expectTrustOnlyWith(cert, `rediss+cluster://localhost:${port}`);
  });

  test('on Sentinels and their primary', async () => {
    const { cert, serverArgs } = certificateFor('DNS:localhost');
    const port = await freePort();
    await startServer({ args: serverArgs(port) });
    const sentinelPort = await freePort();
    await startSentinels({ port, args: [...serverArgs(sentinelPort), '--tls-replication', 'yes'] });
    await expectTrustOnlyWith(cert, `rediss+sentinel://localhost:${sentinelPort}/main`);
  });
});
