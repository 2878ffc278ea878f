import { describe, expect, test } from 'vitest';
import { configFrom } from '../../src/config/load.js';
import { upstreamsOf } from '../../src/config/serving.js';
import { YamlFile } from '../../src/config/yaml-file.js';
import { upstreamTarget } from '../../src/proxy/headers.js';
import { resolvePath } from '../../src/proxy/request/resolve-path.js';
import { chooseUpstream } from '../../src/upstreams/choose.js';
import { ADDRESS, ATTACK, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { groq } from '../support/sdks.js';
import { addressesIn } from '../support/upstream.js';

const messages = [user(`Write to ${ADDRESS}`)];
const compatible = (base_url, more = {}) => ({ api: 'openai', base_url, ...more });

describe('an openai provider', () => {
  const rig = useProxy((url) => ({
    providers: [compatible(`${url}/openai/v1`, { label: 'groq' })],
  }));

  test.each(['', '/groq'])("serves Groq's client under the prefix '%s'", async (prefix) => {
    const client = groq(rig.gateway.url + prefix);
    rig.upstream.answer(({ body }) => ({ text: addressesIn(body)[0] }));
    const whole = await client.chat.completions.create({ model: 'm', messages });
    let streamed = '';
    for await (const { choices } of await client.chat.completions.create({ model: 'm', messages, stream: true }))
      streamed += choices[0]?.delta.content ?? '';
    await client.models.list();
    expect([whole.choices[0].message.content, streamed]).toEqual([ADDRESS, ADDRESS]);
    expect(rig.upstream.requests.map(({ url }) => url)).toEqual(
      ['chat/completions', 'chat/completions', 'models'].map((path) => `/openai/v1/${path}`),
    );
    expect(rig.upstream.requests.map(({ body }) => body).join()).not.toContain('fernhill');
    await expect(client.chat.completions.create({ model: 'm', messages: [user(ATTACK)] })).rejects.toMatchObject({
      status: 400,
      error: { error: { code: 'prompt_blocked' } },
    });
  });

  test.each(['', '/api/v1', '/v1beta/openai', '/inference/v1', '/api/paas/v4'])('guards "%s/chat/…"', async (mount) => {
    const path = `${mount}/chat/completions`;
    rig.upstream.answer(({ body }) => ({ text: addressesIn(body)[0] }));
    expect(await (await rig.gateway.post(path, { model: 'm', messages })).text()).toContain(ADDRESS);
    expect(rig.upstream.last.body).not.toContain('fernhill');
    expect((await rig.gateway.post(path, { model: 'm', messages: [user(ATTACK)] })).status).toBe(400);
  });

  test('does not take a mistyped label for a mount', async () => {
    expect((await rig.gateway.post('/grok/v1/chat/completions', { model: 'm', messages })).status).toBe(403);
  });
});

describe('among several providers', () => {
  const rig = useProxy((url) => ({
    providers: [compatible(`${url}/first/v1`), compatible(`${url}/api/v1`, { label: 'router' })],
  }));

  test.each(['chat/completions', 'vector_stores/vs_1/files'])('the mount chooses where %s goes', async (path) => {
    await rig.gateway.post(`/api/v1/${path}`, { messages });
    expect(rig.upstream.last.url).toBe(`/api/v1/${path}`);
  });
});

describe('a compatible path that allow_paths lists', () => {
  const rig = useProxy({ proxy: { allow_paths: ['/api/v1/*'] } });

  test('passes unread, to the same path', async () => {
    await rig.gateway.post('/api/v1/chat/completions', { messages });
    expect(rig.upstream.last).toMatchObject({ url: '/api/v1/chat/completions', json: { messages } });
  });
});

/** Where a chat request would go. No gateway is started, so the official hosts can be named. */
function destination(providers, mount, { headers = {}, model = 'm' } = {}) {
  const config = configFrom(new YamlFile('test.yaml', JSON.stringify({ providers })), {}, {});
  const request = { path: `${mount}/chat/completions`, query: '', headers };
  const resolved = resolvePath('POST', request, { upstreams: upstreamsOf(config), settings: config.settings });
  if (resolved.upstreams.length === 0) return 'nowhere';
  const upstream = chooseUpstream({ ...resolved, model }, resolved.upstreams);
  const target = upstreamTarget({ ...resolved, query: '', upstream, context: { caller: { keySlots: [] } } });
  return upstream.origin + target.replace('/chat/completions', '');
}

describe('the destination', () => {
  const OFFICIAL = compatible('https://api.openai.com/v1', { label: 'openai' });
  const AZURE = { api: 'azure', base_url: 'https://azure.test' };
  const GROQ = compatible('https://groq.test/openai/v1');
  const fromGroq = { headers: { 'user-agent': 'Groq/JS 1.6.0' } };

  test.each([
    ['', '/openai/v1', '/openai/v1'],
    ['/openai', '/openai/v1', '/openai/v1'],
    ['/openai/v1', '/openai/v1', '/openai/v1'],
    ['/v1', '/openai/v1', '/v1'],
    ['/api', '/api/v1', '/api/v1'],
    ['/team/api/v1', '/api/v1', '/team/api/v1'],
    ['/team', '/api/v1', '/team/api/v1'],
    ['/v1beta', '/v1beta/openai', '/v1beta/openai'],
    ['/v1beta/openai/', '/v1beta/openai', '/v1beta/openai'],
    ['', '', ''],
    ['/api/v1', '', '/api/v1'],
    ['/accounts/a/ai/v1', '/ai/v1', '/accounts/a/ai/v1'],
  ])('with the base "%s" and the mount "%s" is "%s"', (base, mount, expected) => {
    expect(destination([compatible(`https://a.test${base}`)], mount)).toBe(`https://a.test${expected}`);
  });

  test("is never OpenAI's own host with another vendor's key", () => {
    for (const mount of ['', '/api/v1', '/openai/v1']) {
      expect(destination([], mount)).toBe('nowhere');
      expect(destination([OFFICIAL], mount, fromGroq)).toBe('nowhere');
    }
    expect(destination([], '/v1beta/openai')).toBe('https://generativelanguage.googleapis.com/v1beta/openai');
    const held = { ...OFFICIAL, config: { headers: { authorization: 'Bearer held' } } };
    expect(destination([held], '/api/v1')).toBe('https://api.openai.com/v1');
  });

  test('is the provider whose base URL has the mount, unless another lists the model', () => {
    const providers = [
      GROQ,
      compatible('https://router.test/api/v1'),
      compatible('http://b.test/v1', { models: ['b'] }),
    ];
    expect(destination(providers, '/api/v1')).toBe('https://router.test/api/v1');
    expect(destination(providers, '/api/v1', { model: 'b' })).toBe('http://b.test/v1');
  });

  test("is Azure, unless the client is plainly another vendor's", () => {
    expect(destination([GROQ, AZURE], '/openai/v1')).toBe('https://azure.test/openai/v1');
    expect(destination([AZURE, GROQ], '/openai/v1', fromGroq)).toBe('https://groq.test/openai/v1');
    expect(() => destination([GROQ], '/openai/v1', { headers: { 'api-key': 'a' } })).toThrow('azure API');
  });
});
