import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.js';
import { upstreamsOf } from '../../src/config/serving.js';
import { temporaryFolder } from '../support/gateway.js';
import { passphrase } from '../support/values.js';

const folder = temporaryFolder();

function load(text, env = {}, flags = {}) {
  const config = join(folder, 'w.yaml');
  writeFileSync(config, text);
  return loadConfig({ config, ...flags }, env);
}

const PROVIDER = `providers:
  - id: http
    config:
      url: http://127.0.0.1:9/v1/chat/completions
      headers: { Authorization: "Bearer {{env.KEY}}" }
`;

test('the commented default file says what the defaults are', () => {
  expect(loadConfig({ config: 'config/wardgate.yaml' }, {}).settings).toEqual(load('').settings);
  expect(load('guard:\nproviders:\nserver:\n  port:\n').settings.server).toMatchObject({
    host: '127.0.0.1',
    port: 8000,
  });
});

test('flags beat the environment, which beats the file', () => {
  const portOf = (env, flags) => load('server: { port: 1 }', env, flags).settings.server.port;
  expect([
    portOf({ WARDGATE_PORT: '' }),
    portOf({ WARDGATE_PORT: '2' }),
    portOf({ WARDGATE_PORT: '2' }, { port: '3' }),
  ]).toEqual([1, 2, 3]);
});

test('a placeholder can fill any setting, and a path starts at the file', () => {
  const { settings, cacheDir } = load('guard: { threshold: "{{ env.T }}" }\ncache_dir: state', { T: '0.5' });
  expect([settings.guard.threshold, cacheDir]).toEqual([0.5, join(folder, 'state')]);
});

test.each([
  ['a byte order mark and CRLF', '\ufeffguard:\r\n  mode: observe\r\n'],
  ['lone CRs after a comment', '# top\rguard:\r  mode: observe\r'],
  ['a special space inside a text', 'x-note: |\n  a:\u00a0b\nguard: { mode: observe }'],
  ['UTF-16', Buffer.from('\ufeffguard:\n  mode: observe\n', 'utf16le')],
  ['a red-team plan around it', 'scope:\n  name: x\n  redteam: {}\nagent: {}\nguard: { mode: observe }'],
])('a file with %s is read', (_, text) => {
  expect(load(text).settings.guard.mode).toBe('observe');
});

test.each([
  ['# top\nguard:\n  threshold: 8', {}, /w\.yaml:3: guard\.threshold: .*<=1\. Example: threshold: 0\.8$/],
  ['guard:\n  treshold: 0.5', {}, /w\.yaml:2: guard\.treshold: is not a setting\. The nearest is "threshold"/],
  ['Masking: {}', {}, /w\.yaml:1: Masking: .* nearest is "masking"/],
  ['guard: { mode: watch }', {}, /guard\.mode: .*"block"\|"observe"/],
  ['scope:\n  providers:\n    - id: openai\n      base_url: x', {}, /w\.yaml:3: providers\[0\]\.id: must be http/],
  ['providers:\n  - id: http', {}, /w\.yaml:2: providers\[0\]\.config\.url: is missing.*Example: url: "https/],
  ['guard:\n\tmode: block', {}, /w\.yaml:2: Tabs/],
  ['guard: {}\nguard: {}', {}, /w\.yaml:2: .*unique/],
  ['guard:\n  mode:\u00a0observe', {}, /w\.yaml:2: .*no-break/],
  ['guard:\n\u00a0\u00a0mode: observe', {}, /w\.yaml:2: .*no-break/],
  ['```yaml\nguard:\n  mode: block\n```', {}, /w\.yaml:1: This is a Markdown fence/],
  ['providers: [openai]', {}, /providers\[0\]: .*Example: - \{"id":"http","config":\{"url":"https/],
  ['providers: { id: http }', {}, /providers: .*Example: providers: \[\{"id":"http","config":\{"url":"https/],
  ['guard:\n  trusted_destinations:\n    - *.a.example', {}, /w\.yaml:3: A value that begins with \* needs quotes/],
  ['guard: { trusted_destinations: [+442079460000] }', {}, /trusted_destinations\[0\]: must be in quotes/],
  ['guard: { trusted_destinations: ["https://a.example/b"] }', {}, /must be a host without a path/],
  ['- guard', {}, /must be a mapping/],
  ['vault:\n  url: {{env.URL}}', {}, /w\.yaml:2: .*needs quotes/],
  ['vault:\n  url: "{{env.URL}}"', {}, /w\.yaml:2: vault\.url: needs the variable URL/],
  ['proxy: { ca_file: none.pem }', {}, /proxy\.ca_file: Cannot read .*no such file/],
  ['', { CACHE_TTL: '1h' }, /^CACHE_TTL: cache_ttl: .*Example: cache_ttl: 3600/],
  [Buffer.from('# a\n# \xe9', 'latin1'), {}, /w\.yaml:2: .*UTF-8/],
])('a bad setting is reported with its place, case %#', (text, env, message) => {
  expect(() => load(text, env)).toThrow(message);
});

test.each([
  `vault: { url: "http://:${passphrase('a')}@host" }`,
  `access:\n  keys: [{ name: a, key: "${passphrase('a')}" ]`,
])('a message never quotes a value, case %#', (text) => {
  expect(() => load(text)).toThrow(
    expect.objectContaining({ code: 'invalid_config', message: expect.not.stringContaining(passphrase('a')) }),
  );
});

describe('upstreams', () => {
  test('are the official hosts when none is configured', () => {
    expect(upstreamsOf(load('')).map(({ origin }) => origin)).toEqual([
      'https://api.openai.com',
      'https://api.anthropic.com',
      'https://generativelanguage.googleapis.com',
      'http://127.0.0.1:11434',
    ]);
  });

  test('need their variables', () => {
    expect(() => upstreamsOf(load(PROVIDER))).toThrow(
      /w\.yaml:5: providers\[0\]\.config\.headers\.Authorization: needs the variable KEY/,
    );
  });

  test('that hold a credential are not opened to the network by accident', () => {
    const serve = (more) => upstreamsOf(load(PROVIDER + more, { KEY: 'k' }, { host: '0.0.0.0' }));
    expect(() => serve('')).toThrow(/^--host: .*access\.allow_open/);
    expect(serve('access: { allow_open: true }')).toHaveLength(1);
    expect(serve(`access: { keys: [{ name: a, key: ${passphrase('a')} }] }`)).toHaveLength(1);
  });
});
