import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { skipRedis } from '../support/redis.js';
import { embeddedSite, failure, HOUR, OTHER_SECRET, redisSite, siteOn } from './sites.js';
import { startLoneClusterNode } from './topologies.js';

const OLD_KEY = 'o'.repeat(32);
const NEW_KEY = 'n'.repeat(32);
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index}`);

function conformance(createSite) {
  async function setUp(settings) {
    const site = await createSite();
    return { site, vault: await site.open(settings) };
  }

  test('gives back records in order, and nothing for an unknown key', async () => {
    const { site, vault } = await setUp();
    for (const record of numbers(12)) expect(await vault.append('key', record, HOUR)).toBe(true);
    expect(await vault.read('key', 60)).toEqual(numbers(12));
    expect(await vault.read('other', 60)).toBeUndefined();
    expect(site.errors).toEqual([]);
  });

  test('keeps any string exactly, as a key and as a record', async () => {
    const { vault } = await setUp();
    const texts = ['', '\0', 'é日本😀', '\ud800', '\ud801', '\ufffd', '\ufeffx', 'long '.repeat(1_000_000)];
    for (const text of texts) await vault.append(text, text, HOUR);
    for (const text of texts) expect(await vault.read(text, 60)).toEqual([text]);
  });

  test('appends only at the expected length', async () => {
    const { vault } = await setUp();
    const outcomes = [];
    for (const ifLength of [1, 0, 0, 2, 1])
      outcomes.push(await vault.append('key', `${ifLength}`, { ...HOUR, ifLength }));
    expect(outcomes).toEqual([false, true, false, false, true]);
    expect(await vault.read('key', 60)).toEqual(['0', '1']);
  });

  test('lets exactly one of many racing conditional appends win', async () => {
    const { site, vault } = await setUp();
    const vaults = [vault, await site.open()];
    const wins = await Promise.all(numbers(30).map((n) => vaults[n % 2].append('key', n, { ...HOUR, ifLength: 0 })));
    expect(wins.filter(Boolean)).toHaveLength(1);
    expect(await vault.read('key', 60)).toEqual([`${wins.indexOf(true)}`]);
  });

  test('keeps each of many concurrent appends from two replicas once', async () => {
    const { site, vault } = await setUp();
    const vaults = [vault, await site.open()];
    await Promise.all(numbers(100).map((n) => vaults[n % 2].append('key', n, HOUR)));
    for (const replica of vaults) expect((await replica.read('key', 60)).sort()).toEqual(numbers(100).sort());
  });

  test('lets processes extend one list without losing an update', async () => {
    const { site, vault } = await setUp();
    expect(await Promise.all([site.spawn('count').exit, site.spawn('count').exit])).toEqual([0, 0]);
    expect(await vault.read('counter', 60)).toEqual(numbers(80));
  });

  test.each(['alone', 'beside a running process'])('loses nothing acknowledged to kill -9, %s', async (company) => {
    const site = await createSite();
    const survivor = company === 'alone' ? undefined : await site.open();
    const { child, lines, exit } = site.spawn('flood');
    await vi.waitUntil(() => lines.length >= 200, { timeout: 50_000 });
    child.kill('SIGKILL');
    expect(await exit).toBe('SIGKILL');

    const vault = survivor ?? (await site.open());
    const lanes = await Promise.all(numbers(8).map((lane) => vault.read(`lane ${lane}`, 60)));
    for (const [lane, count] of lines.map((line) => line.split(' '))) expect(lanes[lane][count].trim()).toBe(count);
    expect(await vault.append('lane 0', 'more', HOUR)).toBe(true);
  });

  test('forgets an expired key, which can then start afresh', async () => {
    const { vault } = await setUp();
    await vault.append('key', 'old', { ttl: 0.05 });
    await sleep(100);
    expect(await vault.read('key', 60)).toBeUndefined();
    expect(await vault.append('key', 'new', { ...HOUR, ifLength: 0 })).toBe(true);
    expect(await vault.read('key', 60)).toEqual(['new']);
  });

  test('renews a life only when it is shorter than asked for', async () => {
    const { site, vault } = await setUp();
    await vault.append('key', 'one', HOUR);
    const first = await site.expiry('key');
    await sleep(5);
    await vault.read('key', 3600);
    await vault.read('key', 1);
    await vault.append('key', 'two', { ttl: 1 });
    expect(await site.expiry('key')).toBe(first);

    await vault.read('key', 5000);
    expect(await site.expiry('key')).toBeGreaterThan(Date.now() + 5000_000);
    await vault.append('key', 'three', { ttl: 9000 });
    expect(await site.expiry('key')).toBeGreaterThan(Date.now() + 9000_000);
    expect(await site.expiry('key')).toBeLessThanOrEqual(Date.now() + 9900_000);
  });

  test('stores neither keys nor records in the clear', async () => {
    const { site, vault } = await setUp();
    await vault.append('telltale key', 'telltale record', HOUR);
    const stored = await site.dump();
    expect(stored.includes(await site.getRecord('telltale key', 0))).toBe(true);
    for (const encoding of ['utf8', 'utf16le']) expect(stored.includes('telltale', 0, encoding)).toBe(false);
  });

  test.each([
    ['altered', async (site) => (await site.getRecord('key', 0)).map((byte, at) => (at === 23 ? byte ^ 1 : byte))],
    ['cut short', async (site) => (await site.getRecord('key', 0)).subarray(0, 12)],
    ['taken from another position', (site) => site.getRecord('key', 1)],
    ['taken from another key', (site) => site.getRecord('other', 0)],
  ])('refuses a record that was %s', async (_, substitute) => {
    const { site, vault } = await setUp();
    for (const key of ['key', 'key', 'other']) await vault.append(key, 'record', HOUR);
    await site.setRecord('key', 0, await substitute(site));
    await expect(vault.read('key', 60)).rejects.toMatchObject(failure('vault_unavailable', /damaged or altered/));
    expect(site.errors).toHaveLength(1);
    expect(await vault.read('other', 60)).toEqual(['record']);
  });

  test('says to upgrade when a record or the store has a newer format', async () => {
    const { site, vault } = await setUp();
    const upgrade = failure('vault_unavailable', /format 2.*Upgrade/);
    await vault.append('key', 'record', HOUR);
    await site.setRecord('key', 0, Buffer.of(2));
    await expect(vault.read('key', 60)).rejects.toMatchObject(upgrade);
    await site.setMark('2:future');
    await expect(site.open()).rejects.toMatchObject(upgrade);
  });

  test('refuses a changed secret, at start-up and later, and harms nothing', async () => {
    const { site, vault } = await setUp();
    const mismatch = failure('vault_key_mismatch', /Set WARDGATE_SECRET/);
    const early = await site.open({ secret: OTHER_SECRET });
    await vault.append('key', 'record', HOUR);
    await expect(site.open({ secret: OTHER_SECRET })).rejects.toMatchObject(mismatch);
    await expect(early.read('key', 60)).rejects.toMatchObject(mismatch);
    await expect(early.append('key', 'intruder', HOUR)).rejects.toMatchObject(mismatch);
    expect(await vault.read('key', 60)).toEqual(['record']);
  });

  test('takes a new secret once everything under the old one has expired', async () => {
    const { site, vault } = await setUp();
    await vault.append('key', 'old', { ttl: 0.05 });
    await sleep(100);
    const successor = await site.open({ secret: OTHER_SECRET });
    await successor.append('key', 'new', HOUR);
    expect(await successor.read('key', 60)).toEqual(['new']);
  });

  test('opens records from before the first encryption key was set', async () => {
    const { site, vault } = await setUp();
    await vault.append('key', 'record', HOUR);
    expect(await (await site.open({ encryption_key: NEW_KEY })).read('key', 60)).toEqual(['record']);
    await expect(vault.read('key', 60)).rejects.toMatchObject({ code: 'vault_key_mismatch' });
  });

  test('moves whatever is used during a rotation to the new key', async () => {
    const { site, vault } = await setUp({ encryption_key: OLD_KEY });
    for (const key of ['read', 'read', 'extended', 'idle']) await vault.append(key, 'old', HOUR);

    const during = await site.open({ encryption_key: NEW_KEY, previous_encryption_keys: [OLD_KEY] });
    expect(await during.read('read', 60)).toEqual(['old', 'old']);
    await during.append('extended', 'new', HOUR);

    const after = await site.open({ encryption_key: NEW_KEY });
    expect(await after.read('read', 60)).toEqual(['old', 'old']);
    expect(await after.read('extended', 60)).toEqual(['old', 'new']);
    await expect(after.read('idle', 60)).rejects.toMatchObject(
      failure('vault_key_mismatch', /previous_encryption_keys/),
    );
  });

  test('finishes running appends when it is closed, and refuses later ones', async () => {
    const { site, vault } = await setUp();
    const running = vault.append('key', 'record', HOUR);
    await vault.close();
    expect(await running).toBe(true);
    await expect(vault.read('key', 60)).rejects.toMatchObject(failure('vault_unavailable', /closed/));
    expect(await (await site.open()).read('key', 60)).toEqual(['record']);
  });
}

describe('embedded', () => conformance(embeddedSite));
describe.skipIf(skipRedis)('Redis', () => conformance(redisSite));
describe.skipIf(skipRedis)('Redis in cluster mode', () => {
  // A node serves nothing for its first two seconds, so the tests share one.
  let node: Awaited<ReturnType<typeof startLoneClusterNode>>;
  beforeAll(async () => {
    node = await startLoneClusterNode();
  });
  afterAll(() => node.close());
  conformance(async () => {
    await node.command('FLUSHALL');
    return siteOn(node, { url: `redis+cluster://127.0.0.1:${node.port}`, min_replicas: 0 });
  });
});
