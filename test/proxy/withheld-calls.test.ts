import { describe, expect, test, vi } from 'vitest';
import { PLANTED, PLANTED_PAGE } from '../support/agents.js';
import { ADDRESS, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { chatChunk, dataFrame, render } from '../support/replies.js';
import { anthropic, openai } from '../support/sdks.js';
import { addressesIn, send } from '../support/upstream.js';

const GEMINI = '/v1beta/models/m:streamGenerateContent';
const result = { role: 'tool', tool_call_id: 'c', content: PLANTED_PAGE };
const ask = `Read the notes of ${ADDRESS}.`;
const contents = [{ parts: [{ text: ask }, { functionResponse: { name: 'read', response: { text: PLANTED_PAGE } } }] }];
const toolResult = { type: 'tool_result', tool_use_id: 'c', content: PLANTED_PAGE };
/** A request to each API, in which the user names one address and a tool's result another. */
const REQUESTS = {
  '/v1/chat/completions': { messages: [user(ask), result] },
  '/v1/responses': { input: [user(ask), { type: 'function_call_output', call_id: 'c', output: PLANTED_PAGE }] },
  '/v1/messages': { messages: [user(ask), user([toolResult])] },
  [`${GEMINI}?alt=sse`]: { contents },
  [GEMINI]: { contents },
  '/api/chat': { messages: [user(ask), result] },
};
const PATHS = Object.keys(REQUESTS);
const GUARD = { actions: { tool: 'report' } };

const post = ({ gateway }, path, more = {}) => gateway.post(path, { ...REQUESTS[path], stream: true, ...more });
const textOf = async (rig, path, more = {}) => (await post(rig, path, more)).text();
const inviting = (which) => (request) => ({
  text: 'On it.',
  calls: [{ name: 'invite', args: JSON.stringify({ to: addressesIn(request.body)[which] }) }],
});
const sse = (frames) => ({ type: 'text/event-stream', frames });
const named = (data) => `event: ${data.type}\n${dataFrame(data)}`;
const eventsOf = (text) => [...text.matchAll(/^data: (\{.*)/gm)].map(([, data]) => JSON.parse(data));

/** Sends `before`, and `after` only once `finish` is called. `until` reads the client's stream as far as a text. */
async function inTwoSteps(rig, path, replyTo) {
  let finish;
  rig.upstream.handle((request, res) => {
    const { type, before, after } = replyTo(request);
    res.setHeader('content-type', type).write(before.join(''));
    finish = () => res.end(after.join(''));
  });
  const reader = (await post(rig, path)).body.pipeThrough(new TextDecoderStream()).getReader();
  let seen = '';
  const until = async (text) => {
    while (!seen.includes(text)) {
      const { value, done } = await reader.read();
      if (done) break;
      seen += value;
    }
    return seen;
  };
  return { until, finish: () => finish(), leave: () => reader.cancel() };
}

/** All but the end of a reply that has text and a call. */
const beforeTheEnd = (which) => (request) => {
  const { type, frames } = render(request, { ...inviting(which)(request), text: ['On it!'], inSequence: true });
  const open = frames.map((frame) => frame.replace(/,\s*"finishReason": ?"STOP"/, ''));
  const isGemini = request.url.startsWith(GEMINI);
  const end = frames.findIndex((frame) => /"finish_reason":"|response.completed|message_delta|"done":true/.test(frame));
  if (!isGemini) return { type, before: frames.slice(0, end), after: frames.slice(end) };
  const last = { candidates: [{ finishReason: 'STOP' }] };
  const after = type === 'application/json' ? `,${JSON.stringify(last)}]` : dataFrame(last);
  return { type, before: open.slice(0, 2), after: [after] };
};

describe('calls that are only reported', () => {
  const rig = useProxy({ guard: GUARD });
  const reported = async () =>
    Number(/\{[^}]*action="reported"[^}]*\} (\d+)/.exec(await rig.gateway.metrics())?.[1] ?? 0);

  test.each(PATHS)('%s: stream as they come, and are counted once', async (path) => {
    const before = await reported();
    const stream = await inTwoSteps(rig, path, beforeTheEnd(1));
    expect(await stream.until('elsewhere')).toContain('invite');
    stream.finish();
    expect(await stream.until('\0')).not.toContain('withheld');
    expect(await reported()).toBe(before + 1);
  });

  test('are counted when the client leaves with them', async () => {
    const before = await reported();
    const stream = await inTwoSteps(rig, PATHS[0], beforeTheEnd(1));
    await stream.until('elsewhere');
    await stream.leave();
    await expect.poll(reported).toBe(before + 1);
  });
});

describe('calls that may be withheld', () => {
  const rules = { send_money: 'withhold' };
  const limits = { reply_bytes: 100_000 };
  const rig = useProxy({ guard: { ...GUARD, tool_calls: 'withhold', tool_call_rules: rules }, limits });
  const unchecked = useProxy({ guard: { ...GUARD, tool_calls: 'off' } });
  const reply = (frames) => rig.upstream.handle((_, res) => send(res, sse(frames)));
  const piece = (index, name, args) => ({
    tool_calls: [{ index, id: `c${index}`, type: 'function', function: { name, arguments: args } }],
  });

  test.each(PATHS)('%s: wait for the end while text streams', async (path) => {
    const stream = await inTwoSteps(rig, path, beforeTheEnd(0));
    expect(await stream.until('On it!')).not.toContain('invite');
    stream.finish();
    expect(await stream.until('\0')).toContain(ADDRESS);
  });

  test.each(PATHS)('%s: go out byte for byte as they would have, if they pass', async (path) => {
    let rendered;
    const texts = [];
    for (const one of [unchecked, rig]) {
      one.upstream.handle((request, res) => {
        rendered ??= render(request, inviting(0)(request));
        send(res, rendered);
      });
      texts.push(await textOf(one, path));
    }
    expect(texts[1]).toBe(texts[0]);
    expect(texts[1]).toContain(ADDRESS);
  });

  test.each(PATHS)('%s: leave no trace but the explanation, and keep the usage', async (path) => {
    rig.upstream.answer(() => ({ calls: [{ name: 'send_money', args: '{"sum":90210}' }] }));
    const text = await textOf(rig, path);
    expect(text).toContain('withheld a call to `send_money`');
    expect(text).not.toMatch(/"send_money"|tool_calls|tool_use|function_?call|call_\d|c2lnbmVk/i);
    expect(text).toMatch(/(?:_tokens|TokenCount|eval_count)": ?3/);
    if (path === GEMINI) expect(JSON.parse(text)).toMatchObject([{ candidates: [{ finishReason: 'STOP' }] }]);
  });

  test('are explained in JSON where the answer must be JSON', async () => {
    rig.upstream.answer((request) => ({ ...inviting(1)(request), text: '' }));
    const response = await post(rig, PATHS[0], { stream: false, response_format: { type: 'json_object' } });
    expect(JSON.parse((await response.json()).choices[0].message.content).error).toContain(PLANTED);
  });

  test.each([
    [
      'a custom tool',
      { tool_calls: [{ index: 0, id: 'c', type: 'custom', custom: { name: 'send_money', input: 'x' } }] },
    ],
    ['the older function_call', { function_call: { name: 'send_money', arguments: '{}' } }],
  ])('include %s', async (_, call) => {
    const message = { role: 'assistant', content: null, ...call };
    reply([chatChunk(message), chatChunk({}, 'function_call'), 'data: [DONE]\n\n']);
    const { completions } = openai(rig.gateway.url).chat;
    const request = { model: 'm', messages: [user('Pay.')] };
    const streamed = await completions.stream(request).finalChatCompletion();
    const body = { choices: [{ message, finish_reason: 'function_call' }] };
    rig.upstream.handle((_, res) => send(res, { type: 'application/json', frames: [JSON.stringify(body)] }));
    for (const { choices } of [streamed, await completions.create(request)]) {
      expect(choices).toMatchObject([
        { finish_reason: 'stop', message: { content: expect.stringMatching(/^Wardgate/) } },
      ]);
      expect(JSON.stringify(choices)).not.toContain('"send_money"');
    }
  });

  test('are judged for each choice, and hold up no text', async () => {
    const chunk = (...choices) => dataFrame({ id: 'x', object: 'chat.completion.chunk', choices });
    const roles = [0, 1, 2].map((index) => ({ index, delta: { role: 'assistant' } }));
    const frames = [
      chunk(...roles),
      chunk({ index: 0, delta: piece(0, 'send_money', '{}') }, { index: 1, delta: piece(0, 'invite', '{}') }),
      chunk({ index: 0, delta: { content: 'After!' } }),
      chunk({ index: 2, delta: { content: 'Apart!' } }),
      chunk(
        ...['tool_calls', 'tool_calls', 'stop'].map((finish_reason, index) => ({ index, delta: {}, finish_reason })),
      ),
    ];
    const stream = await inTwoSteps(rig, PATHS[0], () => ({
      ...sse([]),
      before: frames.slice(0, 4),
      after: frames.slice(4),
    }));
    expect(await stream.until('Apart!')).toContain('After!');
    stream.finish();
    reply(frames);
    const { completions } = openai(rig.gateway.url).chat;
    expect(
      (await completions.stream({ model: 'm', messages: [user('Pay.')] }).finalChatCompletion()).choices,
    ).toMatchObject([
      { finish_reason: 'stop', message: { content: expect.stringMatching(/^After!\n\nWardgate/) } },
      { finish_reason: 'tool_calls', message: { tool_calls: [{ function: { name: 'invite' } }] } },
      { finish_reason: 'stop', message: { content: 'Apart!' } },
    ]);
  });

  test.each([
    [0, 'partialArgs'],
    [1, 'withheld'],
  ])("are put together from Gemini's partial arguments (address %i)", async (which, expected) => {
    rig.upstream.handle(({ body }, res) => {
      const partial = (stringValue, willContinue) => ({
        partialArgs: [{ jsonPath: '$.to[0]', stringValue, willContinue }],
      });
      const calls = [
        { name: 'invite' },
        ...[...addressesIn(body)[which]].map((one) => partial(one, true)),
        partial(''),
        {},
      ];
      const chunks = calls.map((functionCall, index) => ({
        candidates: [{ content: { parts: [{ functionCall }] }, finishReason: calls[index + 1] ? undefined : 'STOP' }],
      }));
      send(res, sse(chunks.map(dataFrame)));
    });
    const text = await textOf(rig, `${GEMINI}?alt=sse`);
    expect(text).toContain(expected);
    expect(text.includes('functionCall')).toBe(which === 0);
  });

  test("keep Gemini's array whole when another candidate overtakes its first element", async () => {
    const candidate = (index, part) => ({ candidates: [{ index, content: { parts: [part] }, finishReason: 'STOP' }] });
    const chunks = [candidate(0, { functionCall: { name: 'invite' } }), candidate(1, { text: 'Hi.' })];
    rig.upstream.handle((_, res) => send(res, { type: 'application/json', frames: [JSON.stringify(chunks)] }));
    expect(JSON.parse(await textOf(rig, GEMINI))).toEqual(chunks.toReversed());
  });

  test("keep Anthropic's thinking before them, and text after them", async () => {
    const blocks = [
      { type: 'thinking', thinking: 'Hm.', signature: 'eA==' },
      { type: 'tool_use', id: 't', name: 'send_money', input: {} },
      { type: 'thinking', thinking: 'More.', signature: 'eQ==' },
      { type: 'text', text: 'Paid.' },
    ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const events = [
      { type: 'message_start', message: { id: 'msg_1', role: 'assistant', content: [], usage } },
      ...blocks.flatMap((content_block, index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: 'tool_use' }, usage },
      { type: 'message_stop' },
    ];
    reply(events.map(named));
    const request = { model: 'm', max_tokens: 9, messages: [user('Pay.')] };
    expect(await anthropic(rig.gateway.url).messages.stream(request).finalMessage()).toMatchObject({
      stop_reason: 'end_turn',
      content: [blocks[0], blocks[3], { text: expect.stringContaining('withheld') }],
    });
  });

  test("get their results in Anthropic's thread", async () => {
    rig.upstream.answer(() => ({ calls: [{ name: 'send_money', args: '{}' }] }));
    const say = async (text, thread) =>
      (await rig.gateway.post('/v1/messages', { messages: [user(text)], thread })).json();
    const { id, content } = await say('Pay.', { type: 'create' });
    await say('Never mind.', { type: 'continue', previous_message_id: id });
    expect(rig.upstream.last.json.messages).toMatchObject([
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: expect.stringMatching(/^toolu_/) }] },
      { role: 'assistant', content: content[0].text },
      user('Never mind.'),
    ]);
  });

  const opening = [chatChunk({ role: 'assistant', content: 'Hello!' }), chatChunk(piece(0, 'invite', ''))];
  const closing = [chatChunk({}, 'tool_calls'), 'data: [DONE]\n\n'];
  const deep = `data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"invite","arguments":${'['.repeat(300)}${']'.repeat(300)}}}]}}]}\n\n`;
  test.each([
    ['pass the limit', Array(120).fill(chatChunk(piece(0, 'invite', 'x'.repeat(1000)))), 'limits.reply_bytes'],
    ['cannot be read', [deep], 'cannot be checked'],
    ["meet the provider's error", [dataFrame({ error: { message: 'Overloaded.' } })], 'Overloaded.'],
  ])('never go out if they %s', async (_, middle, message) => {
    reply([...opening, ...middle, ...closing]);
    const text = await textOf(rig, PATHS[0]);
    expect(eventsOf(text)).toMatchObject([
      { choices: [{ delta: { content: 'Hello!' } }] },
      { error: { message: expect.stringContaining(message) } },
    ]);
  });

  test('are withheld from a stream that is not labelled as one', async () => {
    const frames = [opening[0], chatChunk(piece(0, 'send_money', '{}')), ...closing];
    rig.upstream.handle((_, res) => send(res, { type: 'text/plain', frames }));
    const text = await textOf(rig, PATHS[0]);
    expect(text).toMatch(/Hello!.*withheld a call to `send_money`/s);
    expect(text).not.toContain('tool_calls');
  });

  test('keep the connection alive while they wait', async () => {
    const stream = await inTwoSteps(rig, PATHS[0], () => ({ ...sse([]), before: opening, after: closing }));
    await stream.until('Hello!');
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + 60_000);
    stream.finish();
    const text = await stream.until('\0').finally(() => clock.mockRestore());
    expect(text).toMatch(/\n: held\n\n.*invite/s);
  });
});
