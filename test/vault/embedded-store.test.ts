import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { embeddedSite, failure, HOUR } from './sites.js';

const onWindows = process.platform === 'win32';

afterEach(() => vi.useRealTimers());

test('keeps a key for its whole life after each use, wherever the uses fall', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const vault = await (await embeddedSite()).open();
  await vault.append('key', 'record', { ttl: 100 });
  for (const seconds of [9, 99.9, 11, 99.9, 1, 99.9]) {
    vi.setSystemTime(Date.now() + seconds * 1000);
    expect(await vault.read('key', 100)).toEqual(['record']);
  }
  vi.setSystemTime(Date.now() + 111_000);
  expect(await vault.read('key', 100)).toBeUndefined();
});

test('writes nothing for a miss or for a read of a fresh key', async () => {
  const site = await embeddedSite();
  const vault = await site.open();
  await vault.append('key', 'record', HOUR);
  const before = await site.dump();
  await vault.read('key', 3600);
  await vault.read('unknown', 3600);
  expect((await site.dump()).equals(before)).toBe(true);
});

test('sweeps expired keys and leaves the rest', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setInterval', 'clearInterval'] });
  const site = await embeddedSite();
  const vault = await site.open();
  await Promise.all(Array.from({ length: 450 }, (_, key) => vault.append(`${key}`, 'record', { ttl: 10 })));
  await vault.read('7', 3600);
  vi.advanceTimersByTime(60_000);
  // Each append waits for the batch of the sweep that is ahead of it.
  for (let batch = 0; batch < 4; batch++) await vault.append('7', 'refused', { ...HOUR, ifLength: 0 });
  for (const name of ['heads', 'records', 'expiries']) {
    expect(await site.inspect(name, 'binary', (db) => db.getKeysCount())).toBe(1);
  }
  expect(await vault.read('7', 60)).toEqual(['record']);
});

test('refuses appends at its size cap, still reads, and recovers as keys expire', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const vault = await (await embeddedSite()).open({ max_size_mb: 1 });
  const record = 'x'.repeat(400_000);
  await vault.append('brief', record, { ttl: 10 });
  await vault.append('lasting', record, HOUR);
  await expect(vault.append('late', record, HOUR)).rejects.toMatchObject(failure('vault_unavailable', /max_size_mb/));
  expect(await vault.read('lasting', 7200)).toEqual([record]);

  vi.setSystemTime(Date.now() + 12_000);
  expect(await vault.append('late', record, { ...HOUR, ifLength: 0 })).toBe(true);
});

test.skipIf(onWindows)('survives a write that the disk refuses', async () => {
  const site = await embeddedSite();
  const { lines, exit } = site.spawn('overflow', { prefix: ['sh', '-c', 'ulimit -f 4000 && exec "$@"', 'sh'] });
  expect(await exit).toBe(0);
  expect(lines).toEqual(['vault_unavailable']);
  expect(await (await site.open()).read('key', 60)).toEqual(['before', 'after']);
});

test.skipIf(onWindows)('times out while a frozen process holds the write lock, and recovers', async () => {
  const site = await embeddedSite();
  const vault = await site.open({ timeout: 0.5 });
  const { child, lines } = site.spawn('flood');
  await vi.waitUntil(() => lines.length > 0, { timeout: 30_000 });
  // The writer holds the lock most of the time, so a few tries are enough to freeze it there.
  await vi.waitFor(
    async () => {
      child.kill('SIGSTOP');
      const outcome = await vault.append('probe', 'record', HOUR).catch((error) => error);
      if (outcome === true) child.kill('SIGCONT');
      expect(outcome).toMatchObject(failure('vault_unavailable', /vault\.timeout/));
    },
    { timeout: 20_000 },
  );
  expect(await vault.read('unknown', 60)).toBeUndefined();
  child.kill('SIGKILL');
  await vi.waitFor(() => vault.append('key', 'record', HOUR), { timeout: 10_000 });
  expect(await vault.read('key', 60)).toContain('record');
});

test.skipIf(onWindows)('keeps its folder private', async () => {
  const site = await embeddedSite();
  await site.open();
  expect(statSync(join(site.cacheDir, 'vault')).mode & 0o777).toBe(0o700);
});

test('names the mend for a folder that it cannot use', async () => {
  const site = await embeddedSite();
  writeFileSync(join(site.cacheDir, 'vault'), '');
  await expect(site.open()).rejects.toThrow(/Set CACHE_DIR/);
});

test('names the mend for a damaged file', async () => {
  const site = await embeddedSite();
  mkdirSync(join(site.cacheDir, 'vault'));
  writeFileSync(join(site.cacheDir, 'vault', 'data.mdb'), 'not a database'.repeat(4000));
  await expect(site.open()).rejects.toThrow(/damaged: restore it/);
});
