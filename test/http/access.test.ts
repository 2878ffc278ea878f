import { describe, expect, test } from 'vitest';
import { ADDRESS, errorOf, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { rawRequest } from '../support/raw-http.js';
import { anthropic, gemini, openai } from '../support/sdks.js';
import { passphrase } from '../support/values.js';

const [KEY, OTHER, LIMITED] = ['key', 'other', 'limited'].map(passphrase);
const request = { model: 'm', max_tokens: 9, messages: [user('Hello')] };

describe('gateway keys', () => {
  const keys = [
    { name: 'a', key: KEY },
    { name: 'a', key: OTHER },
    { name: 'b', key: LIMITED, rate_limit: 2 },
  ];
  const rig = useProxy({ access: { keys } });

  test("are accepted in each SDK's own slot, and never forwarded or logged", async () => {
    const { url, post } = rig.gateway;
    await openai(url, { apiKey: KEY }).chat.completions.create(request);
    await anthropic(url, { apiKey: KEY }).messages.create(request);
    await gemini(url, KEY).models.generateContent({ model: 'm', contents: 'Hello' });
    await post(`/v1beta/models/m:generateContent?a=1&key=${KEY}`, {});
    await post('/openai/responses', {}, { 'api-key': KEY });
    await post('/v1/messages', request, { 'x-api-key': OTHER, 'x-wardgate-key': KEY });
    expect(rig.upstream.requests).toHaveLength(6);
    const seen = JSON.stringify([rig.upstream.requests.map(({ url, headers }) => [url, headers]), rig.gateway.logs]);
    expect([seen.includes(KEY), seen.includes(OTHER)]).toEqual([false, false]);
  });

  test("in x-wardgate-key leave the SDK's slot to the provider's key", async () => {
    await openai(rig.gateway.url, {
      apiKey: 'mine',
      defaultHeaders: { 'x-wardgate-key': KEY },
    }).chat.completions.create(request);
    expect(rig.upstream.last.headers.authorization).toBe('Bearer mine');
  });

  test('are needed by the proxy and the guard API, and not by monitors', async () => {
    await expect(openai(rig.gateway.url, { apiKey: `${KEY}x` }).models.list()).rejects.toMatchObject({ status: 401 });
    for (const path of [
      '/v1/chat/completions',
      '/v2/evaluate/prompt',
      '/evaluate/jailbreak',
      '/hask',
      '/api/data/dehask',
    ]) {
      expect(await errorOf(await rig.gateway.post(path, {}))).toMatchObject({ status: 401, code: 'unauthorized' });
    }
    for (const path of ['/health', '/metrics', '/docs']) expect((await fetch(rig.gateway.url + path)).status).toBe(200);
    expect(rig.upstream.requests).toEqual([]);
  });

  test('each have their own rate limit', async () => {
    const responses = [];
    for (const key of [LIMITED, LIMITED, LIMITED, KEY])
      responses.push(await rig.gateway.chat('Hello', { 'x-wardgate-key': key }));
    expect(responses.map(({ status }) => status)).toEqual([200, 200, 429, 200]);
    expect(Number(responses[2].headers.get('retry-after'))).toBeGreaterThan(1);
  });

  test('own the contexts that they make', async () => {
    const { context_id, output } = await (
      await rig.gateway.post('/hask', { text: ADDRESS }, { 'x-wardgate-key': KEY })
    ).json();
    const dehask = (key) => rig.gateway.post('/dehask', { text: output, context_id }, { 'x-wardgate-key': key });
    expect([(await dehask(OTHER)).status, (await dehask(KEY)).status]).toEqual([404, 200]);
  });
});

describe('a web page', () => {
  const rig = useProxy({ access: { allowed_origins: ['http://localhost:3000'], allowed_hosts: ['gateway.test'] } });
  const send = (headers, method = 'POST') =>
    rawRequest(rig.gateway.url, '/v1/chat/completions', {
      method,
      headers,
      body: method === 'POST' ? JSON.stringify(request) : undefined,
    });

  test.each([
    { origin: 'https://page.example' },
    { origin: 'null' },
    { origin: 'http://localhost:4000', 'sec-fetch-site': 'same-site' },
    { 'sec-fetch-site': 'cross-site' },
    { host: 'rebound.example:8000', origin: 'http://rebound.example:8000', 'sec-fetch-site': 'same-origin' },
  ])('cannot use a local gateway: %o', async (headers) => {
    const response = await send(headers);
    expect([response.status, response.text]).toEqual([403, expect.stringContaining('access.allowed_')]);
    expect(rig.upstream.requests).toEqual([]);
  });

  test("can if it is the gateway's own, or is listed", async () => {
    expect((await send({ origin: rig.gateway.url })).status).toBe(200);
    expect((await send({ host: 'Gateway.test' })).status).toBe(200);
    const listed = { origin: 'http://localhost:3000', 'sec-fetch-site': 'cross-site' };
    expect(await send(listed, 'OPTIONS')).toMatchObject({
      status: 204,
      headers: { 'access-control-allow-origin': listed.origin },
    });
    expect((await send(listed)).status).toBe(200);
  });
});
