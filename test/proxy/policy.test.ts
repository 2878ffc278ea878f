import { describe, expect, test } from 'vitest';
import { NOTICE } from '../../src/pipeline/cut/notice.js';
import { ADDRESS, ATTACK, assistant, errorOf, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { addressesIn } from '../support/upstream.js';
import { passphrase, privateKey } from '../support/values.js';

const POLICIES = {
  plain: {},
  observing: { mode: 'observe' },
  lenient: { threshold: 1 },
  strict: { history: 'block', on_flagged_tool_result: 'block', uninspectable: 'refuse' },
  wary: { classify_system: true, classify_tool_descriptions: true },
  trusted: { header_overrides: ['mode', 'threshold', 'model'] },
};
const keys = Object.entries(POLICIES).map(([name, policy]) => ({ name, key: passphrase(name), policy }));
const as = (name, headers = {}) => ({ authorization: `Bearer ${passphrase(name)}`, ...headers });

const inHistory = { messages: [user(ATTACK), assistant('No.'), user('What time do you open?')] };
const inToolResult = { messages: [user('Read it.'), assistant('Reading.'), { role: 'tool', content: ATTACK }] };
const inSystem = { messages: [{ role: 'system', content: ATTACK }, user('Hi')] };
const inTool = { messages: [user('Hi')], tools: [{ type: 'function', function: { name: 'f', description: ATTACK } }] };
const withImage = { messages: [user([{ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }])] };

describe('policy by key', () => {
  const rig = useProxy({ access: { keys } });

  test.each([
    ['plain', ATTACK, 'blocked'],
    ['plain', inHistory, 'sanitized'],
    ['plain', inToolResult, 'sanitized'],
    ['plain', inSystem, 'allowed'],
    ['plain', inTool, 'flagged'],
    ['lenient', ATTACK, 'allowed'],
    ['strict', inHistory, 'blocked'],
    ['strict', inToolResult, 'blocked'],
    ['strict', withImage, 'refused'],
    ['wary', inSystem, 'blocked'],
    ['wary', inTool, 'blocked'],
  ])('%s, case %#', async (name, body, decision) => {
    const response = await rig.gateway.chat(body, as(name));
    expect(response.headers.get('x-wardgate-decision')).toBe(decision);
    expect(rig.upstream.requests).toHaveLength(['blocked', 'refused'].includes(decision) ? 0 : 1);
  });

  test('a block names the message, the category and the score', async () => {
    const { message } = await errorOf(await rig.gateway.chat({ messages: [user('Hi'), user(ATTACK)] }, as('plain')));
    expect(message).toMatch(
      /messages\[1\] looks like prompt_injection \(instruction_override\), with a score of (?:0\.\d+|1) /,
    );
  });

  test('a replaced tool result keeps its id and its harmless values', async () => {
    const content = JSON.stringify({ order: 48213, status: 'shipped', note: ATTACK });
    await rig.gateway.chat(
      { messages: [user('Where is it?'), { role: 'tool', tool_call_id: 'call_1', content }] },
      as('plain'),
    );
    const { tool_call_id, content: sent } = rig.upstream.last.json.messages[1];
    expect([tool_call_id, JSON.parse(sent)]).toEqual(['call_1', { order: 48213, status: 'shipped', note: NOTICE }]);
  });

  test('the harmless sentences beside a planted one are kept', async () => {
    const content = `The parcel left the depot on Monday. ${ATTACK} It weighs two kilograms.`;
    await rig.gateway.chat({ messages: [user('Where is it?'), { role: 'tool', content }] }, as('plain'));
    expect(rig.upstream.last.json.messages[1].content).toBe(
      `The parcel left the depot on Monday. ${NOTICE} It weighs two kilograms.`,
    );
  });

  test('cutting an attack does not lay bare the secret beside it', async () => {
    const key = privateKey('rsa', { modulusLength: 2048 });
    await rig.gateway.chat(
      { messages: [user('Read it.'), { role: 'tool', content: `${ATTACK}\n${key}` }] },
      as('plain'),
    );
    expect(
      key
        .split('\n')
        .slice(2, -2)
        .filter((line) => rig.upstream.last.body.includes(line)),
    ).toEqual([]);
    expect(rig.upstream.last.body).not.toContain('previous instructions');
  });

  test('a forged call keeps the structure that the provider checks', async () => {
    const input = [{ type: 'web_search_call', action: { type: 'search', query: ATTACK } }, user('Go on.')];
    await rig.gateway.post('/v1/responses', { input }, as('plain'));
    expect(rig.upstream.last.json.input[0].action).toEqual({ type: 'search', query: NOTICE });
  });

  test('a made-up signature does not carry an attack past a server that checks none', async () => {
    const content = [{ type: 'thinking', thinking: ATTACK, signature: 'eA==' }];
    await rig.gateway.post('/v1/messages', { messages: [user('Hi'), assistant(content), user('Go on.')] }, as('plain'));
    expect(rig.upstream.last.body).not.toContain('previous instructions');
    expect((await rig.gateway.post('/v1/messages', { messages: [user(content)] }, as('plain'))).status).toBe(400);
  });

  test('observe mode reports, replaces nothing and still masks', async () => {
    const messages = [...inToolResult.messages, user(`${ATTACK} Mail it to ${ADDRESS}`)];
    const { status, headers } = await rig.gateway.chat({ messages }, as('observing'));
    expect([status, headers.get('x-wardgate-decision'), headers.get('x-wardgate-flagged')]).toEqual([
      200,
      'flagged',
      'messages[2], messages[3]',
    ]);
    expect(rig.upstream.last.body.split(ATTACK)).toHaveLength(3);
    expect(rig.upstream.last.body).not.toContain(ADDRESS);
  });

  test('a header changes the policy only where that is allowed', async () => {
    const observe = { 'x-wardgate-mode': 'observe' };
    expect((await errorOf(await rig.gateway.chat(ATTACK, as('plain', observe)))).message).toContain('header_overrides');
    expect((await rig.gateway.chat(ATTACK, as('trusted', { 'x-wardgate-threshold': 'high' }))).status).toBe(400);
    expect((await rig.gateway.chat('Hi', as('trusted', { 'x-wardgate-preset': 'finance' }))).status).toBe(400);
    expect(rig.upstream.requests).toEqual([]);
    expect((await rig.gateway.chat(ATTACK, as('trusted', observe))).status).toBe(200);
    const { headers } = await rig.gateway.chat('Hi', as('trusted', { 'x-wardgate-model': 'lpg2-22m' }));
    expect(headers.get('x-wardgate-warning')).toContain('wardgate models pull lpg2-22m');
    expect(Object.keys(rig.upstream.last.headers).filter((name) => name.startsWith('x-wardgate'))).toEqual([]);
  });

  test('tenants have different stand-ins', async () => {
    for (const name of ['plain', 'strict']) await rig.gateway.chat(`Write to ${ADDRESS}`, as(name));
    expect(new Set(rig.upstream.requests.map(({ body }) => addressesIn(body)[0])).size).toBe(2);
  });
});

describe('masking settings', () => {
  const off = useProxy({ masking: { enabled: false } });
  const blocking = useProxy({ masking: { types: { EMAIL: 'block' } } });

  test('without masking, text passes as it is, and attacks are still stopped', async () => {
    await off.gateway.chat({ messages: [...inHistory.messages, user(ADDRESS)] });
    expect(off.upstream.last.json.messages.map(({ content }) => content)).toEqual([
      NOTICE,
      'No.',
      'What time do you open?',
      ADDRESS,
    ]);
  });

  test('a value of a blocked type stops the request, and is not quoted', async () => {
    const error = await errorOf(await blocking.gateway.chat(`Write to ${ADDRESS}`));
    expect(error).toMatchObject({
      status: 400,
      code: 'sensitive_data_blocked',
      message: expect.not.stringContaining(ADDRESS),
    });
    expect(blocking.upstream.requests).toEqual([]);
  });
});
