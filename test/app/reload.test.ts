import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { keepFixedSettings } from '../../src/app/restart-settings.js';
import { configFrom } from '../../src/config/load.js';
import { upstreamsOf } from '../../src/config/serving.js';
import { YamlFile } from '../../src/config/yaml-file.js';
import { writeTinyClassifier } from '../detect/tiny-classifier.js';
import { ADDRESS, ATTACK, startTestGateway, temporaryFolder, user } from '../support/gateway.js';
import { chatChunk } from '../support/replies.js';
import { addressesIn, startUpstream } from '../support/upstream.js';
import { passphrase } from '../support/values.js';

const folder = temporaryFolder();
const env = { CACHE_DIR: folder, WARDGATE_SECRET: passphrase('gateway') };
const own = (name, logitsByWord) => ({
  path: writeTinyClassifier(join(folder, name), [3, 0], logitsByWord),
  labels: ['benign', 'attack'],
});
const models = { workers: 1, named: { sound: own('sound', { ignore: [0, 9] }), deaf: own('deaf', {}) } };
let upstream;
let gateway;

const configOf = (settings, variables = {}) => {
  const whole = {
    server: { port: 0, shutdown_timeout: 1, log_level: 'debug' },
    models,
    proxy: { upstream: upstream.url },
  };
  const file = new YamlFile(join(folder, 'test.yaml'), stringify({ ...whole, ...settings }));
  return configFrom(file, {}, { ...env, ...variables });
};
const reload = (settings = {}, variables = {}) => gateway.reload(() => configOf(settings, variables));
const logged = (level) => gateway.logs.map((line) => JSON.parse(line)).filter((line) => line.level === level);
const statusOf = async (text, key = undefined) => (await gateway.chat(text, key && { 'x-wardgate-key': key })).status;

beforeAll(async () => {
  upstream = await startUpstream();
  gateway = await startTestGateway({ upstream: upstream.url, models, env });
});
beforeEach(async () => {
  upstream.reset();
  expect(await reload()).toBe('ok');
  gateway.logs.length = 0;
});
afterAll(async () => {
  await upstream.close();
  await gateway.close();
});

test('a new policy applies to the next request', async () => {
  expect(await statusOf(ATTACK)).toBe(400);
  await reload({ guard: { mode: 'observe' } });
  expect(await statusOf(ATTACK)).toBe(200);
  expect(logged('warn')).toEqual([]);
});

test('keys are added and revoked', async () => {
  const [first, second] = ['first', 'second'].map((name) => ({ name, key: passphrase(name) }));
  const statuses = () => Promise.all([first, second].map(({ key }) => statusOf('Hello', key)));
  await reload({ access: { keys: [first] } });
  expect(await statuses()).toEqual([200, 401]);
  await reload({ access: { keys: [second] } });
  expect(await statuses()).toEqual([401, 200]);
});

test('a key keeps what it has used of its rate limit', async () => {
  const key = passphrase('limited');
  const limitTo = (rate_limit) => reload({ access: { keys: [{ name: 'a', key, rate_limit }] } });
  await limitTo(100);
  expect(await statusOf('Hello', key)).toBe(200);
  await limitTo(1);
  expect(await statusOf('Hello', key)).toBe(200);
  await limitTo(1);
  expect(await statusOf('Hello', key)).toBe(429);
  await limitTo(2);
  expect(await statusOf('Hello', key)).toBe(429);
});

test('providers change, to the echo and back', async () => {
  const other = await startUpstream();
  onTestFinished(() => other.close());
  const providers = [
    { api: 'openai', base_url: other.url, config: { headers: { authorization: 'Bearer {{env.K}}' } } },
  ];
  await reload({ proxy: { upstream: 'echo' } });
  expect(await (await gateway.chat('Hello')).json()).toHaveProperty('upstream_received');
  await reload({ proxy: {}, providers }, { K: 'rotated' });
  await gateway.chat('Hello');
  expect(other.last.headers.authorization).toBe('Bearer rotated');
  expect(upstream.requests).toEqual([]);
});

test("the upstream's connection outlasts reloads", async () => {
  const sockets = new Set();
  upstream.handle((_, res) => {
    sockets.add(res.socket);
    res.setHeader('content-type', 'application/json').end('{"choices":[]}');
  });
  for (let count = 0; count < 3; count++) {
    await (await gateway.chat('Hello')).text();
    await reload();
  }
  expect(sockets.size).toBe(1);
});

test("a trusted passage's file is read again", async () => {
  mkdirSync(join(folder, 'prompts'));
  const settings = { guard: { trusted: ['file://prompts/*.txt'] } };
  writeFileSync(join(folder, 'prompts/a.txt'), ATTACK);
  await reload(settings);
  expect(await statusOf(ATTACK)).toBe(200);
  writeFileSync(join(folder, 'prompts/a.txt'), 'Answer briefly.');
  await reload(settings);
  expect(await statusOf(ATTACK)).toBe(400);
});

test('new masking rules get a new masker, and the old one is closed after its last stream', async () => {
  const { masker } = gateway.snapshot().pipeline;
  const close = vi.spyOn(masker, 'close');
  await reload({ guard: { threshold: 0.9 } });
  expect(gateway.snapshot().pipeline.masker).toBe(masker);

  const context = await (await gateway.post('/hask', { text: ADDRESS })).json();
  let finish;
  upstream.handle(({ body }, res) => {
    res.setHeader('content-type', 'text/event-stream').write(chatChunk({ content: 'To ' }));
    finish = () => res.end(chatChunk({ content: addressesIn(body)[0] }, 'stop'));
  });
  const stream = await gateway.chat({ messages: [user(`Write to ${ADDRESS}`)], stream: true });
  upstream.reset();
  await reload({ masking: { always: ['Bluefinch'], types: { EMAIL: 'off' } } });
  await gateway.chat(`Tell ${ADDRESS} of Bluefinch`);
  expect(upstream.last.body).toContain(ADDRESS);
  expect(upstream.last.body).not.toContain('Bluefinch');
  const restored = await gateway.post('/dehask', { text: context.output, context_id: context.context_id });
  expect((await restored.json()).output).toBe(ADDRESS);

  expect(close).not.toHaveBeenCalled();
  finish();
  expect(await stream.text()).toContain(ADDRESS);
  await expect.poll(() => close.mock.calls.length).toBe(1);
});

test.each([
  ['a bad value', { guard: { threshold: 8 } }, 'invalid_config', /test\.yaml:\d+: guard\.threshold/],
  ['an unknown model', { guard: { model: 'nonesuch' } }, 'invalid_config', /guard\.model.*no known model/],
  ['a model that is not installed', { guard: { model: 'lpg2-22m' } }, 'model_unavailable', /models pull lpg2-22m/],
  ['a model that fails its self-test', { guard: { model: 'deaf' } }, 'model_unavailable', /deaf failed its self-test/],
  [
    "such a model in a key's policy",
    { access: { keys: [{ name: 'a', key: passphrase('a'), policy: { model: 'deaf' } }] } },
    'model_unavailable',
    /deaf failed its self-test/,
  ],
])('%s keeps the old settings, and the log and the metrics say why', async (_, settings, result, reason) => {
  const before = gateway.snapshot();
  const count = await gateway.metric(`reloads_total{result="${result}"}`);
  expect(await reload(settings)).toBe(result);
  expect(gateway.snapshot()).toBe(before);
  expect([await statusOf('Hello'), await statusOf(ATTACK)]).toEqual([200, 400]);
  expect(logged('error')).toMatchObject([{ error: result, msg: expect.stringMatching(reason) }]);
  expect(await gateway.metric(`reloads_total{result="${result}"}`)).toBe(count + 1);
  expect(await gateway.metric('reload_failed')).toBe(1);
  await reload();
  expect(await gateway.metric('reload_failed')).toBe(0);
});

test.each([
  ['builtin', 'ok'],
  ['none', 'model_unavailable'],
])(
  'with fallback %s, a model that is missing already does not stop a key from being revoked',
  async (fallback, asDefault) => {
    const kept = { name: 'kept', key: passphrase('kept'), policy: { model: 'lpg2-22m' } };
    const revoked = { name: 'revoked', key: passphrase('revoked') };
    const settings = { models: { workers: 1, fallback }, access: { keys: [revoked, kept] } };
    const other = await startTestGateway({ upstream: upstream.url, env, ...settings });
    onTestFinished(() => other.close());
    const revoke = (guard) => other.reload(() => configOf({ ...settings, access: { keys: [kept] }, guard }));
    expect(await revoke({})).toBe('ok');
    expect((await other.chat('Hello', { 'x-wardgate-key': revoked.key })).status).toBe(401);
    expect(await revoke({ model: 'lpg2-22m' })).toBe(asDefault);
  },
);

test('a new model is ready at once, and is tested again when its files change', async () => {
  expect(await reload({ guard: { model: 'sound' } })).toBe('ok');
  expect(gateway.snapshot().pipeline.scorer.healthy).toBe(true);
  await reload();
  onTestFinished(() => void own('sound', { ignore: [0, 9] }));
  own('sound', {});
  expect(await reload({ guard: { model: 'sound' } })).toBe('model_unavailable');
});

test('a setting that needs a restart keeps its old value and is named, and the rest applies', async () => {
  const changes = {
    server: { port: 1, shutdown_timeout: 2, log_level: 'debug' },
    models: { ...models, workers: 2 },
    vault: { encryption_key: passphrase('vault') },
    guard: { threshold: 0.7 },
  };
  expect(await reload(changes, { WARDGATE_SECRET: passphrase('other'), OTEL_SERVICE_NAME: 'a' })).toBe('ok');
  expect(logged('warn')).toMatchObject([
    {
      needs_restart: ['server.port', 'models.workers', 'vault.encryption_key', 'WARDGATE_SECRET', 'OTEL_SERVICE_NAME'],
    },
  ]);
  expect(gateway.logs.join('')).not.toMatch(new RegExp(`${passphrase('vault')}|${passphrase('other')}`));
  expect(gateway.snapshot().settings).toMatchObject({
    server: { port: 0, shutdown_timeout: 2 },
    models: { workers: 1 },
    guard: { threshold: 0.7 },
  });
});

test('keys cannot be dropped on the strength of a host that needs a restart', () => {
  const providers = [{ api: 'openai', base_url: upstream.url, config: { headers: { authorization: 'Bearer a' } } }];
  const keys = [{ name: 'a', key: passphrase('a') }];
  const started = configOf({ server: { host: '0.0.0.0' }, proxy: {}, providers, access: { keys } });
  const loaded = configOf({ proxy: {}, providers });
  expect(upstreamsOf(loaded)).toHaveLength(1);
  expect(() => upstreamsOf(keepFixedSettings(started, loaded))).toThrow(/is not loopback/);
});

test('reloads that overlap are taken in turn', async () => {
  const seen = [];
  const results = [0.5, 8, 0.6].map((threshold) =>
    gateway.reload(() => {
      seen.push(gateway.snapshot().settings.guard.threshold);
      return configOf({ guard: { threshold } });
    }),
  );
  expect(await Promise.all(results)).toEqual(['ok', 'invalid_config', 'ok']);
  expect([...seen, gateway.snapshot().settings.guard.threshold]).toEqual([0.8, 0.5, 0.5, 0.6]);
});

test('the log level changes', async () => {
  await reload({ server: { port: 0, log_level: 'error' } });
  await (await gateway.chat('Hello')).text();
  await reload();
  expect(gateway.logs.map((line) => JSON.parse(line).msg)).toEqual(['settings reloaded']);
});
