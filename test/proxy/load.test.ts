import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ATTACK, assistant, errorOf, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { gardenNotes, passphrase } from '../support/values.js';

// The shapes are scaled down, and the limits with them. The soak sends them at full size.
const KEYS = ['a', 'b'].map((name) => ({ name, key: passphrase(name) }));
const [A, B] = KEYS.map(({ key }) => ({ 'x-wardgate-key': key }));
const WITH_AND_WITHOUT_KEYS = [
  { name: 'with keys', keys: KEYS, a: A, b: B, tenant: 'a' },
  { name: 'without keys', keys: [], a: {}, b: {}, tenant: '' },
];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const addresses = (count, net = 1) => times(count, (index) => `10.${net}.${index >> 7}.${1 + (index & 127)}`).join(' ');
const toolResult = (content) => ({ messages: [user('Sum this up.'), { role: 'tool', tool_call_id: 'c', content }] });
const overShare = (gateway, tenant, limit) => gateway.metric(`over_share_total{tenant="${tenant}",limit="${limit}"}`);

/** Sends requests that are given up when the test ends, and lists the statuses of those that have been answered. */
function sendAll(gateway, bodies, headers) {
  const abort = new AbortController();
  onTestFinished(async () => {
    abort.abort();
    await expect.poll(() => gateway.metric('open_requests')).toBe(0);
  });
  const statuses = [];
  for (const body of bodies) {
    gateway.chat(body, headers, abort.signal).then(
      ({ status }) => statuses.push(status),
      () => {},
    );
  }
  return statuses;
}

/** Sends a compressed body of `size` bytes without its end. */
function stallUpload(gateway, size, headers) {
  const body = gzipSync(' '.repeat(size));
  const sent = request(`${gateway.url}/v1/chat/completions`, {
    method: 'POST',
    headers: { ...headers, 'content-encoding': 'gzip', 'content-length': body.length + 10_000 },
  });
  onTestFinished(() => void sent.destroy());
  sent.on('error', () => {}).write(body.subarray(0, -4));
  return sent;
}

describe.each(WITH_AND_WITHOUT_KEYS)('a tenant that fills the gateway, $name,', ({ keys, a, b, tenant }) => {
  const rig = useProxy({
    access: { keys },
    // Without the cheap stage, a long text keeps the worker busy for many seconds.
    models: { cascade: false, max_queued_characters: 400_000 },
    limits: { buffered_bytes: 900_000, upload_timeout: 60 },
  });

  test('with long attacks gets the 429, and the other is served meanwhile', async () => {
    const attacks = times(4, (index) => `${index} ${`${ATTACK} `.repeat(3150)}`.slice(0, 199_000));
    const statuses = sendAll(rig.gateway, attacks, a);
    await expect.poll(() => statuses).toEqual([429, 429]);
    expect((await rig.gateway.chat(gardenNotes(40), b)).status).toBe(200);
    expect(statuses).toEqual([429, 429]);
    expect(await overShare(rig.gateway, tenant, 'models.max_queued_characters')).toBe(2);
  });

  test("with stalled compressed uploads gets the 429, and the other's 10 KB prompt is served", async () => {
    times(3, () => stallUpload(rig.gateway, 300_000, a));
    await expect.poll(() => rig.gateway.metric('buffered_bytes')).toBe(900_000);
    expect((await rig.gateway.chat(`Hello${' '.repeat(10_000)}there`, b)).status).toBe(200);
    expect((await rig.gateway.chat(' '.repeat(100_000), a)).status).toBe(429);
    expect(await overShare(rig.gateway, tenant, 'limits.buffered_bytes')).toBe(1);
  });
});

describe('a tenant', () => {
  const rig = useProxy({ access: { keys: KEYS }, limits: { open_requests: 2, working_bytes: 3_000_000 } });

  test.each([
    ['open_requests', 2, 'Hello'],
    ['working_bytes', 1, addresses(1800)],
  ])('that holds all of %s gets the 429, and another is served', async (limit, fitting, body) => {
    const held = [];
    rig.upstream.handle((_, res) => held.push(res));
    sendAll(
      rig.gateway,
      times(fitting, () => body),
      A,
    );
    await expect.poll(() => held.length).toBe(fitting);
    rig.upstream.reset();
    const refused = await errorOf(await rig.gateway.chat(body, A));
    expect(refused).toMatchObject({ status: 429, message: expect.stringContaining(limit) });
    expect((await rig.gateway.chat('Hello', B)).status).toBe(200);
  });
});

describe('an upload', () => {
  const rig = useProxy({ limits: { upload_timeout: 0.5 } });

  test.each([
    ['stops', () => {}],
    ['drips', (sent) => sent.write(Buffer.of(0))],
  ])('that %s is ended, and its memory is given back', async (_, goOn) => {
    const sent = request(`${rig.gateway.url}/v1/chat/completions`, { method: 'POST' }).on('error', () => {});
    sent.write(' '.repeat(100_000));
    const dripping = setInterval(goOn, 20, sent);
    onTestFinished(() => clearInterval(dripping));
    const [response] = await once(sent, 'response');
    expect(response).toMatchObject({ statusCode: 408, headers: { connection: 'close' } });
    expect((await json(response)).error).toMatchObject({ code: 'upload_stalled' });
    await expect.poll(() => rig.gateway.metric('buffered_bytes')).toBe(0);
  });
});

describe('a request with too much work in it', () => {
  const rig = useProxy({ limits: { request_texts: 100, tokens: 3000, masked_values: 200, text_characters: 20_000 } });
  const nested = (index) => JSON.stringify({ note: `This is note ${index}` });

  test.each([
    ['short assistant messages', { messages: times(101, () => assistant('ok')) }, 400, 'request_texts'],
    ['empty messages', { messages: times(101, () => user('')) }, 400, 'request_texts'],
    ['strings in an unknown field', { messages: [], extra: times(101, () => 'a') }, 400, 'request_texts'],
    ['strings nested in a tool result', toolResult(JSON.stringify(times(150, nested))), 400, 'request_texts'],
    ['strings nested in a long tool result', toolResult(JSON.stringify(times(400, nested))), 400, 'request_texts'],
    ['characters that expand eighteenfold', '\ufdfa'.repeat(1000), 413, 'tokens'],
    ['more of them than could ever be scored', '\ufdfa'.repeat(3000), 413, 'text_characters'],
    ['IP addresses', addresses(201), 413, 'masked_values'],
    ['mentions of one name', `My name is Odile Lindqvist. ${'lindqvist '.repeat(250)}`, 413, 'masked_values'],
  ])('is refused for its %s, naming the limit', async (_, body, status, limit) => {
    const error = await errorOf(await rig.gateway.chat(body));
    expect(error).toMatchObject({ status, message: expect.stringContaining(`limits.${limit}`) });
    expect(rig.upstream.requests).toEqual([]);
  });

  test('is served when it stands at each limit', async () => {
    const messages = [...times(99, () => assistant('ok')), user(addresses(200))];
    expect((await rig.gateway.chat({ messages })).status).toBe(200);
  });

  test('is refused by the guard API too', async () => {
    const scored = await rig.gateway.post('/v2/evaluate/prompt', { texts: times(10, (n) => n + '\ufdfa'.repeat(100)) });
    expect((await errorOf(scored)).message).toContain('limits.tokens');
    const masked = await rig.gateway.post('/hask', { text: addresses(201) });
    expect((await errorOf(masked)).message).toContain('limits.masked_values');
  });
});

describe('under the default limits', () => {
  const rig = useProxy({ access: { keys: KEYS } });

  test('a conversation of 2,000 turns is served', async () => {
    const turn = (index) => [user(`Is guest${index}@fernhill.example coming?`), assistant('Yes, at noon.')];
    const response = await rig.gateway.chat({ messages: [...times(2000, turn).flat(), user('Thanks.')] }, A);
    expect([response.status, response.headers.get('x-wardgate-masked')]).toEqual([200, '2000']);
    expect(rig.upstream.last.json.messages).toHaveLength(4001);
  });

  test('2,048 embedding inputs are served', async () => {
    rig.upstream.handle((_, res) => res.end('{}'));
    const input = times(2048, (index) => `${gardenNotes(2, index)} Ask guest${index}@fernhill.example.`);
    const response = await rig.gateway.post('/v1/embeddings', { model: 'm', input }, A);
    expect(response.status).toBe(200);
    expect(rig.upstream.last.json.input).toHaveLength(2048);
    expect(rig.upstream.last.body).not.toContain('fernhill');
  });

  test("a 20 KB prompt does not wait for another tenant's four texts full of IP addresses", async () => {
    rig.upstream.handle((_, res) => res.end('{}'));
    const embed = (input, headers) => rig.gateway.post('/v1/embeddings', { model: 'm', input }, headers);
    // Both masking threads are started first, since that takes longer than the work.
    await Promise.all(times(2, (index) => embed(gardenNotes(330, index), B)));
    const order = [];
    const floods = times(4, (net) => embed(addresses(16_000, net), A).then(({ status }) => order.push(`a ${status}`)));
    await expect.poll(() => rig.gateway.metric('buffered_bytes'), { interval: 1 }).toBeGreaterThan(700_000);
    order.push(`b ${(await embed(gardenNotes(330, 7), B)).status}`);
    await Promise.all(floods);
    expect(order).toEqual(['b 200', 'a 200', 'a 200', 'a 200', 'a 200']);
  });
});
