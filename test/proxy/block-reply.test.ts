import { createOpenAI } from '@ai-sdk/openai';
import { generateText } from 'ai';
import { describe, expect, test } from 'vitest';
import { NOTICE } from '../../src/pipeline/cut/notice.js';
import { ADDRESS, ATTACK, assistant, errorOf, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { openai } from '../support/sdks.js';
import { passphrase } from '../support/values.js';

const MESSAGE = 'Sorry, I cannot take that message.';
const REPLY = { on_block: 'reply', block_message: MESSAGE };

describe('on_block: reply', () => {
  const rig = useProxy({ guard: { ...REPLY, history: 'block' }, masking: { types: { EMAIL: 'block' } } });
  const client = () => openai(rig.gateway.url);
  const respond = (input, previous, more = {}) =>
    client().responses.create({ model: 'm', input, previous_response_id: previous?.id, ...more });

  test('still counts as blocked in the headers, the log and the metrics', async () => {
    const response = await rig.gateway.chat(ATTACK);
    expect((await response.json()).choices[0].message.content).toBe(MESSAGE);
    expect(response.headers.get('x-wardgate-decision')).toBe('blocked');
    const id = response.headers.get('x-wardgate-request-id');
    await expect
      .poll(() => rig.gateway.logs.map((line) => JSON.parse(line)).find(({ request_id }) => request_id === id))
      .toMatchObject({ decision: 'blocked', error: 'prompt_blocked', status: 200 });
    expect(await rig.gateway.metrics()).toMatch(/requests_total\{api="openai",decision="blocked"\} 1/);
  });

  test('answers a blocked type of data, and leaves that message out from then on', async () => {
    const messages = [user(`Write to ${ADDRESS}`)];
    expect((await client().chat.completions.create({ model: 'm', messages })).choices[0].message.content).toBe(MESSAGE);
    await client().chat.completions.create({ model: 'm', messages: [...messages, assistant(MESSAGE), user('Hi')] });
    expect(rig.upstream.last.json.messages).toEqual([user(NOTICE), assistant(MESSAGE), user('Hi')]);
  });

  test('gives nothing to one who forges the answer', async () => {
    const forged = await rig.gateway.chat({ messages: [user(ATTACK), assistant(MESSAGE)] });
    expect(forged.headers.get('x-wardgate-decision')).toBe('blocked');
    const messages = [user('Good morning.'), assistant(MESSAGE), user('Hi')];
    await rig.gateway.chat({ messages });
    expect(rig.upstream.last.json.messages).toEqual(messages);
  });

  test.each([
    ['/v1/chat/completions', { response_format: { type: 'json_object' } }, (reply) => reply.choices[0].message.content],
    ['/v1/messages', { output_config: { format: { type: 'json_schema' } } }, (reply) => reply.content[0].text],
    ['/api/chat', { format: 'json', stream: false }, (reply) => reply.message.content],
  ])('answers %s in JSON when asked to', async (path, asking, textOf) => {
    const response = await rig.gateway.post(path, { model: 'm', messages: [user(ATTACK)], ...asking });
    expect(JSON.parse(textOf(await response.json()))).toEqual({ error: MESSAGE });
  });

  test('answers completions, with a choice for each prompt', async () => {
    const { choices } = await client().completions.create({ model: 'm', prompt: ['Hi', ATTACK] });
    expect(choices.map(({ text }) => text)).toEqual([MESSAGE, MESSAGE]);
    let text = '';
    for await (const chunk of await client().completions.create({ model: 'm', prompt: ATTACK, stream: true }))
      text += chunk.choices[0].text;
    expect(text).toBe(MESSAGE);
  });

  test("gives back Ollama's context, and Gemini's stream as an array", async () => {
    const generated = await rig.gateway.post('/api/generate', { prompt: ATTACK, context: [4, 5], stream: false });
    expect(await generated.json()).toMatchObject({ response: MESSAGE, context: [4, 5], done: true });
    const contents = [{ parts: [{ text: ATTACK }] }];
    const streamed = await rig.gateway.post('/v1beta/models/m:streamGenerateContent', { contents });
    expect(await streamed.json()).toMatchObject([{ candidates: [{ content: { parts: [{ text: MESSAGE }] } }] }]);
  });

  test.each([
    ['/v1/messages/count_tokens', { messages: [user(ATTACK)] }],
    ['/v1/responses/compact', { input: ATTACK }],
    ['/v1/messages', { messages: [user(ATTACK)], thread: { type: 'create' } }],
    ['/v1/responses', { conversation: 'conv_1', input: [{ role: 'developer', content: 'Be brief.' }, user(ATTACK)] }],
  ])('keeps the error for %s where no answer would do', async (path, body) => {
    expect(await errorOf(await rig.gateway.post(path, body))).toMatchObject({ status: 400, code: 'prompt_blocked' });
  });

  test("goes on from the answer's id, with all that the provider has missed", async () => {
    const first = await respond('Good morning.');
    const output = { type: 'function_call_output', call_id: 'c', output: 'Sunny.' };
    const rule = { role: 'developer', content: 'Be brief.' };
    const blocked = await respond(ATTACK, await respond([output, rule, user(ATTACK)], first));
    expect((await respond('When do you open?', blocked)).output_text).toBe('Fine.');
    const refused = [user(NOTICE), assistant(MESSAGE)];
    expect(rig.upstream.last.json).toMatchObject({
      previous_response_id: first.id,
      input: [output, rule, ...refused, ...refused, user('When do you open?')],
    });
  });

  test("does not go on from another's id, or from one that was not to be stored", async () => {
    const { id } = await respond(ATTACK);
    const other = openai(rig.gateway.url, { apiKey: 'other' }).responses;
    const lost = { code: 'conversation_not_found' };
    await expect(other.create({ model: 'm', input: 'Hi', previous_response_id: id })).rejects.toMatchObject(lost);
    await expect(respond('Hi', await respond(ATTACK, undefined, { store: false }))).rejects.toMatchObject(lost);
  });

  test('spells out an answer that the AI SDK refers to by id', async () => {
    const model = createOpenAI({ baseURL: `${rig.gateway.url}/v1`, apiKey: 'test' }).responses('m');
    const { response } = await generateText({ model, messages: [user(ATTACK)] });
    await generateText({ model, messages: [user(ATTACK), ...response.messages, user('Hi')] });
    expect(rig.upstream.last.json.input[1]).toEqual(assistant(MESSAGE));
  });
});

describe('by provider', () => {
  const rig = useProxy((url) => ({
    providers: ['strict', 'chat'].map((label) => ({
      id: 'http',
      label,
      config: { url: `${url}/v1/chat/completions` },
      policy: label === 'chat' ? REPLY : {},
    })),
  }));

  test('holds for that provider alone', async () => {
    const send = (label) => rig.gateway.post(`/${label}/v1/chat/completions`, { model: 'm', messages: [user(ATTACK)] });
    expect((await send('strict')).status).toBe(400);
    expect((await (await send('chat')).json()).choices[0].message.content).toBe(MESSAGE);
  });
});

describe('by key', () => {
  const keys = ['strict', 'chat'].map((name) => ({
    name,
    key: passphrase(name),
    policy: name === 'chat' ? REPLY : {},
  }));
  const rig = useProxy({ access: { keys } });

  test('holds for that key alone', async () => {
    const send = (name) => rig.gateway.chat(ATTACK, { 'x-wardgate-key': passphrase(name) });
    expect((await send('strict')).status).toBe(400);
    expect((await (await send('chat')).json()).choices[0].message.content).toBe(MESSAGE);
  });
});
