import { expect, test } from 'vitest';
import { parseRedisUrl } from '../../src/vault/redis-url.js';
import { vaultSettings } from '../../src/vault/settings.js';

test('defaults to an embedded vault that keeps chains for 30 days', () => {
  expect(vaultSettings.parse({})).toEqual({
    chain_ttl: 2_592_000,
    max_size_mb: 1024,
    timeout: 2,
    previous_encryption_keys: [],
  });
});

test.each([
  { url: 'http://:telltale@host' },
  { url: 'host:6379' },
  { url: 'redis://:telltale#1@host' },
  { url: 'redis://:telltale%@host' },
  { url: 'redis://host?password=telltale' },
  { url: 'redis://host/first' },
  { url: 'redis://:telltale@one,two' },
  { url: 'redis+sentinel://:telltale@one,two' },
  { url: 'redis+cluster://:telltale@one,two/1' },
  { url: 'redis+cluster://:telltale@one,,two' },
  { url: 'redis+cluster://:telltale@one:port' },
  { min_replicas: -1 },
  { encryption_key: 'telltale' },
  { previous_encryption_keys: ['telltale'] },
  { chain_ttl: 0 },
  { max_size: 1 },
])('refuses %j without quoting the value', (settings) => {
  const { error } = vaultSettings.safeParse(settings);
  expect(error.message).toContain(Object.keys(settings)[0]);
  expect(error.message).not.toContain('telltale');
});

test.each([
  ['redis://one,two', /redis\+sentinel:\/\/ or redis\+cluster:\/\/ for several hosts/],
  ['redis+sentinel://one,two', /NAME is the Sentinels' name/],
  ['redis-sentinel://one/main', /like redis\+sentinel:/],
  ['redis+cluster://one/3', /no database number/],
])('shows the form that %s should have', (url, message) => {
  expect(vaultSettings.safeParse({ url }).error.issues[0].message).toMatch(message);
});

const at = (host, port) => ({ host, port });

test.each([
  ['redis://host', { hosts: [at('host', 6379)] }],
  ['valkeys://me:a%40b@[::1]:7000/2', { hosts: [at('::1', 7000)], db: 2, username: 'me', password: 'a@b', tls: true }],
  ['REDIS://:a,b@c@cluster:1/', { hosts: [at('cluster', 1)], password: 'a,b@c' }],
  [
    'rediss+sentinel://:a,b@one, [::1]:5000/my%20main/3',
    {
      mode: 'sentinel',
      hosts: [at('one', 26379), at('::1', 5000)],
      primaryName: 'my main',
      db: 3,
      password: 'a,b',
      tls: true,
    },
  ],
  ['valkey+cluster://one:7000,two/0', { mode: 'cluster', hosts: [at('one', 7000), at('two', 6379)] }],
])('reads the address %s', (url, address) => {
  expect(parseRedisUrl(url)).toEqual({ mode: 'plain', db: 0, username: '', password: '', tls: false, ...address });
});
