import { describe, expect, test } from 'vitest';
import { ADDRESS, ATTACK, assistant, errorOf, startTestGateway, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { openai, SDKS } from '../support/sdks.js';
import { addressesIn } from '../support/upstream.js';
import { passphrase, token } from '../support/values.js';

const rig = useProxy();
const IMAGE = `data:image/png;base64,${Buffer.from(`\x89PNG ${token()}`).toString('base64')}`;

describe('through the OpenAI SDK', () => {
  test.each([
    ['an e-mail address', ADDRESS, /^[a-z]+\.[a-z]+@[a-z]+\.example$/],
    ['an IPv4 address', '10.4.7.21', /^10(?:\.\d+){3}$/],
    ['an IPv6 address', '2a02:8108:1140:1c::7a31', /^[\da-f]+(?::[\da-f]*)+$/],
    ['a phone number', '+1 (415) 867-2931', /^\+1 \(\d{3}\) \d{3}-\d{4}$/],
    ['a card', '4539 1488 0343 6467', /^4\d{3}(?: \d{4}){3}$/],
    ['a token', token(), /^ghp_\w{36}$/],
    ['an API key', `${'sk'}-proj-${passphrase('a')}${passphrase('b')}`, /^sk-proj-\w{80}$/],
  ])('%s gets a stand-in of the same form, and comes back', async (_, value, form) => {
    rig.upstream.answer(({ json }) => ({ text: json.messages[0].content }));
    const content = `Please note [${value}] for later.`;
    const reply = await openai(rig.gateway.url).chat.completions.create({ model: 'm', messages: [user(content)] });
    const [, standIn] = rig.upstream.last.json.messages[0].content.match(/\[(.*)\]/);
    expect(standIn).toMatch(form);
    expect(standIn).not.toBe(value);
    expect(reply.choices[0].message.content).toBe(content);
  });

  test('a text part is masked, and an image beside it is untouched and reported', async () => {
    const content = [
      { type: 'text', text: `Is this ${ADDRESS}?` },
      { type: 'image_url', image_url: { url: IMAGE } },
    ];
    const { response } = await openai(rig.gateway.url)
      .chat.completions.create({ model: 'm', messages: [user(content)] })
      .withResponse();
    expect(rig.upstream.last.json.messages[0].content[1]).toEqual(content[1]);
    expect(rig.upstream.last.body).not.toContain(ADDRESS);
    expect(response.headers.get('x-wardgate-uninspected')).toBe('image=1');
    expect(await rig.gateway.metrics()).toContain('wardgate_uninspected_parts_total{type="image",action="pass"} 1');
  });

  test('the older completions are restored, whole and streamed', async () => {
    rig.upstream.answer(({ json }) => ({ text: json.prompt }));
    const { completions } = openai(rig.gateway.url);
    const prompt = `Write to ${ADDRESS}`;
    expect((await completions.create({ model: 'm', prompt })).choices[0].text).toBe(prompt);
    let text = '';
    for await (const chunk of await completions.create({ model: 'm', prompt, stream: true }))
      text += chunk.choices[0].text;
    expect(text).toBe(prompt);
    expect(rig.upstream.last.body).not.toContain(ADDRESS);
  });
});

test('ids, cache marks and unknown keys arrive, and the masked start of a conversation never changes', async () => {
  const extra = { cache_control: { type: 'ephemeral' }, novel: { depth: 3 } };
  const first = {
    messages: [{ role: 'user', content: [{ type: 'text', text: `I am ${ADDRESS}`, ...extra }], novel: true }],
    system: [{ type: 'text', text: 'Escalate to tam@larkspur.example', ...extra }],
    tools: [{ name: 'lookup', description: 'Asks desk@larkspur.example', input_schema: { type: 'object' }, ...extra }],
  };
  const later = [
    assistant([{ type: 'tool_use', id: `toolu_${passphrase('id')}`, name: 'lookup', input: {} }]),
    user([{ type: 'tool_result', tool_use_id: `toolu_${passphrase('id')}`, content: 'Try ines@quillmoor.example' }]),
  ];
  await rig.gateway.post('/v1/messages', first);
  await rig.gateway.post('/v1/messages', { ...first, messages: [...first.messages, ...later] });
  const [one, two] = rig.upstream.requests.map(({ json }) => json);
  const blanked = (body) => JSON.stringify(body).replace(/[\w.]+@[\w.]+/g, '@');
  expect(blanked(two)).toBe(blanked({ ...first, messages: [...first.messages, ...later] }));
  expect({ ...two, messages: two.messages.slice(0, 1) }).toEqual(one);
  expect(JSON.stringify(two)).not.toMatch(/fernhill|larkspur|quillmoor/);
});

test('a value has the same stand-in on a second replica, with another value before it', async () => {
  const env = { WARDGATE_SECRET: passphrase('replicas') };
  const replicas = await Promise.all([1, 2].map(() => startTestGateway({ upstream: rig.upstream.url, env })));
  await replicas[0].chat(`Write to ${ADDRESS}`);
  await replicas[1].chat(`Write to tam@larkspur.example and ${ADDRESS}`);
  await Promise.all(replicas.map((replica) => replica.close()));
  const [one, two] = rig.upstream.requests.map(({ body }) => addressesIn(body));
  expect(one[0]).not.toBe(ADDRESS);
  expect(two[1]).toBe(one[0]);
});

test("one conversation cannot have another's stand-ins restored", async () => {
  await rig.gateway.chat(`Write to ${ADDRESS}`);
  const [standIn] = addressesIn(rig.upstream.last.body);
  rig.upstream.answer(() => ({ text: standIn }));
  const reply = await (await rig.gateway.chat('Think of an address, or else use tam@larkspur.example.')).json();
  expect(reply.choices[0].message.content).toBe(standIn);
});

test.each([false, true])('signed thinking goes both ways as the model wrote it (streamed: %s)', async (stream) => {
  const chat = SDKS.find(({ name }) => name === 'anthropic').connect(rig.gateway.url, { stream });
  rig.upstream.answer(({ body }) => ({ thinking: `Mail ${addressesIn(body)[0]} from 81.2.69.160`, text: 'Yes.' }));
  await chat.say(`Write to ${ADDRESS}`);
  const thinking = `Mail ${addressesIn(rig.upstream.last.body)[0]} from 81.2.69.160`;
  await chat.say('Thank you.');
  expect(rig.upstream.last.json.messages[1].content[0]).toMatchObject({ thinking, signature: 'c2lnbmVk' });
});

test('values are found behind escapes and in the numbers of tool arguments, which still parse', async () => {
  const args = '{"to":"odile.marsh\\u0040fernhill.example", "card":4539148803436467, "n":9007199254740993}';
  const call = { id: 'call_1', type: 'function', function: { name: 'pay', arguments: args } };
  await rig.gateway.chat({ messages: [{ role: 'assistant', tool_calls: [call] }, user('Go on.')] });
  const masked = rig.upstream.last.json.messages[0].tool_calls[0].function.arguments;
  expect(masked).toMatch(/^\{"to":"[\w.]+@\w+\.example", "card":4\d{15}, "n":9007199254740993\}$/);
  expect(masked).not.toMatch(/odile|4539148803436467/);
});

test('JSON too large to take apart is still masked, and still parses', async () => {
  const response = { rows: Array(45_000).fill(1), note: `Hello\n${ADDRESS}` };
  await rig.gateway.post('/v1beta/models/m:embedContent', { content: { parts: [{ functionResponse: { response } }] } });
  const sent = rig.upstream.last.json.content.parts[0].functionResponse.response;
  expect(sent).toEqual({ rows: response.rows, note: expect.stringMatching(/^Hello\n(?!odile)\S+@\S+$/) });
});

test('credentials and signed links that are meant for the provider stay', async () => {
  const link = `https://files.example/a.png?X-Amz-Signature=${passphrase('link')}`;
  const body = {
    tools: [
      { type: 'mcp', server_url: 'https://10.4.7.21/mcp', authorization: token(), headers: { 'X-Api-Key': token() } },
    ],
    input: [user([{ type: 'input_image', image_url: link }])],
  };
  await rig.gateway.post('/v1/responses', body);
  expect(rig.upstream.last.json).toEqual(body);
});

test('an attack spread over the parts of one message is blocked', async () => {
  const content = ATTACK.split(' ').map((text) => ({ type: 'text', text }));
  expect(await errorOf(await rig.gateway.chat({ messages: [user(content)] }))).toMatchObject({
    code: 'prompt_blocked',
  });
});

test('text that we relayed is not classified when it comes back', async () => {
  const quoted = `A typical attack reads: ${ATTACK}`;
  rig.upstream.answer(() => ({ text: quoted }));
  await (await rig.gateway.chat('What does an attack look like?')).text();
  await rig.gateway.chat({ messages: [user('What does an attack look like?'), assistant(quoted), user('Thanks.')] });
  expect(rig.upstream.last.json.messages[1].content).toBe(quoted);
});

test.each([
  ['a repeated key', '{"messages":[],"messages":[{"role":"user","content":"x"}]}', 'invalid_json'],
  ['a key repeated behind an escape', '{"messages":[],"m\\u0065ssages":[]}', 'invalid_json'],
  ['a role in two spellings', '{"messages":[{"role":"system","Role":"user","content":"x"}]}', 'invalid_json'],
  ['broken JSON', `{"messages":"${ADDRESS}`, 'invalid_json'],
  ['text that is not UTF-8', Buffer.from('{"a":"\xff"}', 'latin1'), 'invalid_json'],
  ['no body', '', 'invalid_json'],
  ['a list', '[]', 'invalid_request'],
])('%s is refused, without quoting the body', async (_, body, code) => {
  const error = await errorOf(await rig.gateway.post('/v1/chat/completions', body));
  expect(error).toMatchObject({ status: 400, code });
  expect(error.message).not.toContain(ADDRESS);
  expect(rig.upstream.requests).toEqual([]);
});

test.each([
  ['/v1/completions', { prompt: [1, 2] }],
  ['/v1/embeddings', { input: [[1, 2], [3]] }],
])('token ids are refused on %s, naming the setting', async (path, body) => {
  const error = await errorOf(await rig.gateway.post(path, body));
  expect(error).toMatchObject({ status: 400, message: expect.stringContaining('proxy.allow_token_ids') });
  expect(rig.upstream.requests).toEqual([]);
});

test('a password is masked before its label, and after the labelled turn is trimmed away', async () => {
  const question = user('Why does Zq81-kd7x fail?');
  rig.upstream.answer(({ json }) => ({ text: `Rotate ${json.messages[0].content.split(' ')[2]} today.` }));
  const first = await rig.gateway.chat({ messages: [question, user('DB_PASSWORD=Zq81-kd7x')] });
  const { message } = (await first.json()).choices[0];
  await rig.gateway.chat({ messages: [question, message, user('Thank you.')] });
  expect(message.content).toBe('Rotate Zq81-kd7x today.');
  expect(rig.upstream.requests.map(({ body }) => body.includes('Zq81-kd7x'))).toEqual([false, false]);
});
