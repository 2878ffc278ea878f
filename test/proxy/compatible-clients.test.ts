import { Mistral } from '@mistralai/mistralai';
import { OpenRouter } from '@openrouter/sdk';
import { describe, expect, test } from 'vitest';
import { ADDRESS, ATTACK, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { PARAMETERS, TOOL } from '../support/sdks.js';
import { all, bytes, halves, json, sse, standIn } from './scripted.js';

const rig = useProxy({ guard: { on_block: 'reply', block_message: 'Not that.' } });
const mistral = () => new Mistral({ apiKey: 'test', serverURL: rig.gateway.url });
const router = () => new OpenRouter({ apiKey: 'test', serverURL: `${rig.gateway.url}/api/v1` });

const ASK = [user(`Write to ${ADDRESS}.`)];
const HEAD = { id: 'c1', model: 'm', created: 1, system_fingerprint: 'fp' };
const USAGE = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
const tools = [{ type: 'function', function: { ...TOOL, parameters: PARAMETERS } }];
const text = (value) => ({ type: 'text', text: value });
const thinking = (value) => ({ type: 'thinking', thinking: [text(value)] });

/** `deltasFor` gets the stand-in. */
function streams(deltasFor) {
  rig.upstream.handle((request, res) => {
    const choices = [...deltasFor(standIn(request)).map((delta) => ({ delta })), { delta: {}, finish_reason: 'stop' }];
    const chunk = (choice) => ({
      ...HEAD,
      object: 'chat.completion.chunk',
      choices: [{ index: 0, finish_reason: null, ...choice }],
    });
    sse(res, choices.map(chunk), '[DONE]');
  });
}

function answers(messageFor) {
  rig.upstream.handle((request, res) => {
    const choices = [
      { index: 0, finish_reason: 'stop', message: { role: 'assistant', ...messageFor(standIn(request)) } },
    ];
    json(res, { ...HEAD, object: 'chat.completion', usage: USAGE, choices });
  });
}

async function rawDeltas() {
  const events = (await (await rig.gateway.chat({ messages: ASK, stream: true })).text()).match(/^data: \{.*/gm);
  return events.map((event) => JSON.parse(event.slice(6)).choices[0].delta);
}

describe('a stream', () => {
  test('of parts is restored in order, though the answer goes on as a string', async () => {
    streams((to) => {
      const [start, end] = halves(to);
      return [
        ...[...`Find ${to}`].map((letter) => ({ content: [thinking(letter)] })),
        { content: [thinking(` or ${to}`), text(`Ask ${start}`)] },
        { content: end },
        { content: [{ type: 'reference', reference_ids: [1] }, text(` and ${start}`), text(end)] },
      ];
    });
    const events = await all(await mistral().chat.stream({ model: 'm', messages: ASK }));
    const parts = events.flatMap(({ data }) => data.choices[0].delta.content ?? []);
    const spelt = parts.map((part) => part.thinking?.[0].text.toUpperCase() ?? part.text ?? (part.type ? '[1]' : part));
    expect(spelt.join('')).toBe(`${`Find ${ADDRESS} or ${ADDRESS}`.toUpperCase()}Ask ${ADDRESS}[1] and ${ADDRESS}`);
  });

  test.each([
    ['a string', (value) => value, (field) => field],
    ['an object', (value) => ({ type: 'note', body: value }), (field) => field.body],
    ['an indexed list', (value) => [{ index: 2, body: value }], ([item]) => (item.index === 2 ? item.body : '?')],
  ])('has an unknown field restored, if it is %s', async (_, wrap, unwrap) => {
    streams((to) => [...`Ask ${to}`].map((letter) => ({ channel: 'final', aside: wrap(letter) })));
    const pieces = (await rawDeltas()).flatMap(({ aside }) => (aside === undefined ? [] : unwrap(aside)));
    expect(pieces.join('')).toBe(`Ask ${ADDRESS}`);
  });

  test.each([
    {
      path: '/api/chat',
      events: (aside) => ({ message: { role: 'assistant', content: '', aside }, done: false }),
      end: { message: { role: 'assistant', content: '' }, done: true },
    },
    {
      path: '/v1/messages',
      events: (aside) => ({ type: 'content_block_delta', index: 0, delta: { type: 'aside_delta', aside } }),
      end: { type: 'message_stop' },
    },
  ])('from $path has an unknown field restored too', async ({ path, events, end }) => {
    rig.upstream.handle((request, res) => sse(res, [...[...standIn(request)].map(events), end]));
    const reply = await (await rig.gateway.post(path, { model: 'm', messages: ASK, stream: true })).text();
    expect([...reply.matchAll(/"aside":"(.*?)"/g)].map(([, piece]) => piece).join('')).toBe(ADDRESS);
  });

  test('keeps signed reasoning as it is', async () => {
    streams((to) => [{ reasoning: to, reasoning_details: [{ type: 'reasoning.text', index: 0, text: to }] }]);
    const chunks = await all(await router().chat.send({ chatRequest: { model: 'm', messages: ASK, stream: true } }));
    const deltas = chunks.map(({ choices }) => choices[0].delta);
    expect(deltas.map(({ reasoning }) => reasoning ?? '').join('')).toBe(ADDRESS);
    expect(deltas[0].reasoningDetails[0].text).toBe(standIn(rig.upstream.last));
  });

  test('has calls restored that share an index, or whose arguments are an object', async () => {
    const call = (id, given) => ({ id, index: 0, function: { name: 'invite', arguments: given } });
    streams((to) => [{ content: '', tool_calls: [call('a', JSON.stringify({ to })), call('b', { to })] }]);
    const [{ data }] = await all(await mistral().chat.stream({ model: 'm', messages: ASK, tools }));
    const given = data.choices[0].delta.toolCalls.map((one) => one.function.arguments);
    expect(given).toEqual([JSON.stringify({ to: ADDRESS }), { to: ADDRESS }]);
  });
});

const IMAGE = `data:image/png;base64,${bytes('\x89PNG\r\n\x1a\n')}`;
const AUDIO = bytes('ID3');

describe.each([
  {
    name: 'Mistral',
    send: (request) => mistral().chat.complete(request),
    stream: async (request) => (await all(await mistral().chat.stream(request))).map(({ data }) => data),
    parts: [
      { type: 'image_url', imageUrl: IMAGE },
      { type: 'input_audio', inputAudio: AUDIO },
      { type: 'document_url', documentUrl: 'https://papers.example/a.pdf' },
    ],
    extra: (to) => ({ content: [{ ...thinking(`Invite ${to}.`), signature: 'c2ln' }] }),
  },
  {
    name: 'OpenRouter',
    send: (chatRequest) => router().chat.send({ chatRequest }),
    stream: async (request) => all(await router().chat.send({ chatRequest: { ...request, stream: true } })),
    parts: [
      { type: 'image_url', imageUrl: { url: IMAGE } },
      { type: 'input_audio', inputAudio: { data: AUDIO, format: 'mp3' } },
    ],
    extra: (to) => ({ content: null, reasoning: `Invite ${to}.`, images: [{ image_url: { url: IMAGE } }] }),
  },
])("$name's client", ({ send, stream, parts, extra }) => {
  test('holds a conversation with media and a tool', async () => {
    const call = (to) => ({
      id: 'a',
      type: 'function',
      function: { name: 'invite', arguments: JSON.stringify({ to }) },
    });
    const messages = [user([text(`Invite ${ADDRESS}.`), ...parts])];
    answers((to) => ({ ...extra(to), tool_calls: [call(to)] }));
    const { message } = (await send({ model: 'm', messages, tools })).choices[0];
    const to = standIn(rig.upstream.last);
    expect(message.toolCalls).toMatchObject([call(ADDRESS)]);
    expect(JSON.stringify(message)).toContain(`Invite ${ADDRESS}.`);

    streams(() => [...`Invited ${to}`].map((content) => ({ content })));
    messages.push(message, { role: 'tool', toolCallId: 'a', content: `Sent to ${ADDRESS}.` });
    const chunks = await stream({ model: 'm', messages, tools });
    expect(chunks.map(({ choices }) => choices[0].delta.content ?? '').join('')).toBe(`Invited ${ADDRESS}`);
    const { body, json: sent } = rig.upstream.last;
    expect(sent.messages[1]).toMatchObject({ ...extra(to), tool_calls: [call(to)] });
    for (const media of [IMAGE, AUDIO]) expect(body).toContain(media);
    expect(body).not.toContain(ADDRESS);
  });

  test('reads the answer to a blocked request', async () => {
    const request = { model: 'm', messages: [user(ATTACK)] };
    expect((await send(request)).choices[0].message.content).toBe('Not that.');
    expect((await stream(request)).map(({ choices }) => choices[0].delta.content ?? '').join('')).toBe('Not that.');
  });
});

describe('beside chat', () => {
  test.each([
    ['fim', (content) => mistral().fim.complete({ model: 'm', prompt: content, suffix: '\n' })],
    ['agents', (content) => mistral().agents.complete({ agentId: 'ag_1', messages: [user(content)] })],
  ])('%s is masked, restored and scored', async (_, ask) => {
    answers((to) => ({ content: to }));
    expect((await ask(`Write to ${ADDRESS}.`)).choices[0].message.content).toBe(ADDRESS);
    expect(rig.upstream.last.body).not.toContain(ADDRESS);
    expect((await ask(ATTACK)).choices[0].message.content).toBe('Not that.');
  });

  test('reranked documents come back as they were sent', async () => {
    const documents = [`Ask ${ADDRESS}.`, { text: ATTACK }];
    rig.upstream.handle(({ json: sent }, res) => {
      const results = sent.documents.map((one, index) => ({
        index,
        relevance_score: 1,
        document: { text: one.text ?? one },
      }));
      json(res, { model: 'm', results });
    });
    const { results } = await router().rerank.rerank({ requestBody: { model: 'm', query: ADDRESS, documents } });
    expect(results.map(({ document }) => document.text)).toEqual([documents[0], ATTACK]);
    expect(rig.upstream.last.body).not.toContain(ADDRESS);
  });

  test('a text file is masked for OCR, and its pages are restored', async () => {
    rig.upstream.handle(({ json: sent }, res) =>
      json(res, { pages: [{ markdown: atob(sent.document.document_url.split(',')[1]) }] }),
    );
    const document = { type: 'document_url', document_url: `data:text/plain;base64,${btoa(`Ask ${ADDRESS}.`)}` };
    const reply = await rig.gateway.post('/v1/ocr', { model: 'm', document });
    expect(await reply.json()).toEqual({ pages: [{ markdown: `Ask ${ADDRESS}.` }] });
    expect(rig.upstream.last.body).not.toContain(document.document_url);
  });

  test.each([
    ['classifications', [ADDRESS]],
    ['chat/moderations', [ASK]],
    ['chat/classifications', { messages: ASK }],
  ])('%s is masked', async (path, input) => {
    rig.upstream.handle((_, res) => json(res, { results: [] }));
    expect((await rig.gateway.post(`/v1/${path}`, { model: 'm', input })).status).toBe(200);
    expect(standIn(rig.upstream.last)).not.toBe(ADDRESS);
  });
});
