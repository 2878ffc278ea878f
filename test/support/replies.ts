// Replies as each API writes them. A turn is `{text, calls, thinking}`: a text is a string, streamed one character
// an event, or a list of deltas; a call is `{name, args}` with `args` as JSON text.
// Responses also takes `items`, which follow the others as they are, and interleaves its items unless `inSequence`.

import { awsChunk, awsEvent } from './aws.js';

let serial = 0;
const nextId = (prefix) => `${prefix}${++serial}`;
const deltasOf = (text = '') => (Array.isArray(text) ? text : [...text]);
const joined = (text) => deltasOf(text).join('');
const json = (body) => ({ type: 'application/json', frames: [typeof body === 'string' ? body : JSON.stringify(body)] });
const sse = (frames) => ({ type: 'text/event-stream', frames });
export const dataFrame = (data) => `data: ${JSON.stringify(data)}\n\n`;
const namedFrame = (data) => `event: ${data.type}\n${dataFrame(data)}`;

/** Stands for `args` inside an object until `stringify`, so that its digits survive. */
const raw = (args) => `<raw>${Buffer.from(args).toString('hex')}`;
const stringify = (value, indent = 0) =>
  JSON.stringify(value, null, indent).replace(/"<raw>(\w*)"/g, (_, hex) => Buffer.from(hex, 'hex').toString());

/** The pieces of several calls, one of each in turn. */
function interleave(lists) {
  const longest = Math.max(0, ...lists.map((list) => list.length));
  return Array.from({ length: longest }, (_, position) =>
    lists.flatMap((list) => list.slice(position, position + 1)),
  ).flat();
}

export const chatChunk = (delta, finish_reason = null, id = 'chatcmpl-0') =>
  dataFrame({
    id,
    object: 'chat.completion.chunk',
    created: 1,
    model: 'm',
    choices: [{ index: 0, delta, finish_reason }],
  });

/** Mistral's client wants a name in every piece of a call. */
function chat({ text, calls = [] }, stream, isMistral) {
  const id = nextId('chatcmpl-');
  const tool_calls = calls.map(({ name, args }) => ({
    id: nextId('call_'),
    type: 'function',
    function: { name, arguments: args },
  }));
  const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
  const usage = { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 };
  if (!stream) {
    const message = {
      role: 'assistant',
      content: joined(text) || null,
      tool_calls: calls.length > 0 ? tool_calls : undefined,
    };
    return json({
      id,
      object: 'chat.completion',
      created: 1,
      model: 'm',
      system_fingerprint: 'fp',
      choices: [{ index: 0, message, finish_reason }],
      usage,
    });
  }
  const deltas = [
    { role: 'assistant', content: '' },
    ...deltasOf(text).map((content) => ({ content })),
    ...tool_calls.map((call, index) => ({
      tool_calls: [{ ...call, index, function: { ...call.function, arguments: '' } }],
    })),
    ...interleave(
      calls.map(({ args }, index) =>
        [...args].map((piece) => ({
          tool_calls: [{ index, function: { name: isMistral ? '' : undefined, arguments: piece } }],
        })),
      ),
    ),
  ];
  const ending = [
    chatChunk({}, finish_reason, id),
    dataFrame({ id, object: 'chat.completion.chunk', created: 1, model: 'm', choices: [], usage }),
  ];
  return sse([...deltas.map((delta) => chatChunk(delta, null, id)), ...ending, 'data: [DONE]\n\n']);
}

function completions({ text }, stream) {
  const body = (text, finish_reason) => ({
    id: 'cmpl-1',
    object: 'text_completion',
    choices: [{ index: 0, text, finish_reason }],
  });
  if (!stream) return json(body(joined(text), 'stop'));
  return sse([
    ...deltasOf(text).map((piece) => dataFrame(body(piece, null))),
    dataFrame(body('', 'stop')),
    'data: [DONE]\n\n',
  ]);
}

export function responses({ text, calls = [], thinking, items = [], inSequence, id = nextId('resp_') }, stream) {
  const part = { type: 'output_text', text: joined(text), annotations: [] };
  const output = [
    ...(thinking ? [{ id: `rs_${id}`, type: 'reasoning', summary: [], encrypted_content: 'c2VhbGVk' }] : []),
    ...(text ? [{ id: `msg_${id}`, type: 'message', role: 'assistant', status: 'completed', content: [part] }] : []),
    ...calls.map(({ name, args }) => ({
      id: nextId('fc_'),
      type: 'function_call',
      status: 'completed',
      call_id: nextId('call_'),
      name,
      arguments: args,
    })),
    ...items,
  ];
  const usage = { input_tokens: 7, output_tokens: 3, total_tokens: 10 };
  const response = { id, object: 'response', created_at: 1, model: 'm', status: 'completed', output, usage };
  return { ...renderResponse(response, stream, { text, inSequence }), response };
}

/** `text` gives the deltas of its message, where they are not single characters. */
export function renderResponse(response, stream, { text, inSequence } = {}) {
  if (!stream) return json(response);
  const eventsOf = (item, output_index) => {
    const call = item.type === 'function_call';
    if (!call && item.type !== 'message')
      return ['added', 'done'].map((step) => ({ type: `output_item.${step}`, output_index, item }));
    const [part] = item.content ?? [];
    const place = { item_id: item.id, output_index, content_index: call ? undefined : 0 };
    const middle = call
      ? [
          ...[...item.arguments].map((delta) => ({ type: 'function_call_arguments.delta', ...place, delta })),
          { type: 'function_call_arguments.done', ...place, name: item.name, arguments: item.arguments },
        ]
      : [
          { type: 'content_part.added', ...place, part: { ...part, text: '' } },
          ...deltasOf(text ?? part.text).map((delta) => ({ type: 'output_text.delta', ...place, delta, logprobs: [] })),
          { type: 'output_text.done', ...place, text: part.text },
          { type: 'content_part.done', ...place, part },
        ];
    const begun = { ...item, status: 'in_progress', ...(call ? { arguments: '' } : { content: [] }) };
    return [
      { type: 'output_item.added', output_index, item: begun },
      ...middle,
      { type: 'output_item.done', output_index, item },
    ];
  };
  const events = [
    { type: 'created', response: { ...response, status: 'in_progress', output: [] } },
    ...(inSequence ? response.output.flatMap(eventsOf) : interleave(response.output.map(eventsOf))),
    { type: 'completed', response },
  ];
  return sse(
    events.map((event, sequence_number) => namedFrame({ ...event, type: `response.${event.type}`, sequence_number })),
  );
}

function messages({ text, calls = [], thinking }, stream) {
  const blocks = [
    ...(thinking ? [{ type: 'thinking', thinking, signature: 'c2lnbmVk' }] : []),
    ...(text ? [{ type: 'text', text: joined(text) }] : []),
    ...calls.map(({ name, args }) => ({ type: 'tool_use', id: nextId('toolu_'), name, input: args })),
  ];
  const usage = { input_tokens: 7, output_tokens: 3 };
  const message = { id: nextId('msg_'), type: 'message', role: 'assistant', model: 'm', usage };
  const ending = { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn', stop_sequence: null };
  if (!stream)
    return json(
      stringify({
        ...message,
        content: blocks.map((one) => (one.input ? { ...one, input: raw(one.input) } : one)),
        ...ending,
      }),
    );
  const piecesOf = (block) => {
    if (block.type === 'text') return [{ text: '' }, deltasOf(text).map((text) => ({ type: 'text_delta', text }))];
    if (block.type === 'tool_use')
      return [{ input: {} }, [...block.input].map((partial_json) => ({ type: 'input_json_delta', partial_json }))];
    const deltas = [...thinking].map((thinking) => ({ type: 'thinking_delta', thinking }));
    return [{ thinking: '', signature: '' }, [...deltas, { type: 'signature_delta', signature: block.signature }]];
  };
  const events = blocks.flatMap((block, index) => {
    const [empty, deltas] = piecesOf(block);
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  const start = { type: 'message_start', message: { ...message, content: [], stop_reason: null } };
  return sse(
    [start, { type: 'ping' }, ...events, { type: 'message_delta', delta: ending, usage }, { type: 'message_stop' }].map(
      namedFrame,
    ),
  );
}

function gemini({ text, calls = [] }, url) {
  const callParts = calls.map(({ name, args }) => ({
    functionCall: { name, args: raw(args) },
    thoughtSignature: 'c2lnbmVk',
  }));
  const usageMetadata = { promptTokenCount: 7, candidatesTokenCount: 3, totalTokenCount: 10 };
  const chunk = (parts, last) => ({
    candidates: [{ content: { role: 'model', parts }, finishReason: last ? 'STOP' : undefined }],
    usageMetadata,
  });
  if (!url.includes(':stream'))
    return json(stringify(chunk([...(text ? [{ text: joined(text) }] : []), ...callParts], true)));
  const lists = [...deltasOf(text).map((text) => [{ text }]), ...(calls.length > 0 ? [callParts] : [])];
  const chunks = lists.map((parts, index) => chunk(parts, index === lists.length - 1));
  if (url.includes('alt=sse')) return sse(chunks.map((one) => `data: ${stringify(one)}\r\n\r\n`));
  return {
    type: 'application/json',
    frames: [...chunks.map((one, index) => (index ? '\n,\r\n' : '[') + stringify(one, 2)), '\n]'],
  };
}

function interaction({ text, calls = [] }, stream) {
  const steps = [
    ...(text ? [{ type: 'model_output', content: [{ type: 'text', text: joined(text) }] }] : []),
    ...calls.map(({ name, args }) => ({ type: 'function_call', id: nextId('call_'), name, arguments: args })),
  ];
  const head = { id: nextId('int_'), status: calls.length > 0 ? 'requires_action' : 'completed' };
  if (!stream)
    return json(
      stringify({ ...head, steps: steps.map((one) => (one.name ? { ...one, arguments: raw(one.arguments) } : one)) }),
    );
  const events = steps.flatMap((step, index) => {
    const deltas = step.name
      ? [...step.arguments].map((piece) => ({ type: 'arguments_delta', arguments: piece }))
      : deltasOf(text).map((text) => ({ type: 'text', text }));
    return [
      { event_type: 'step.start', index, step: step.name ? { ...step, arguments: {} } : { type: step.type } },
      ...deltas.map((delta) => ({ event_type: 'step.delta', index, delta })),
      { event_type: 'step.stop', index },
    ];
  });
  const created = { event_type: 'interaction.created', interaction: { ...head, status: 'in_progress' } };
  return sse([created, ...events, { event_type: 'interaction.completed', interaction: head }].map(dataFrame));
}

function ollama({ text, calls = [] }, stream, url) {
  const tool_calls =
    calls.length > 0 ? calls.map(({ name, args }) => ({ function: { name, arguments: raw(args) } })) : undefined;
  const line = (content, done, tool_calls = undefined) =>
    stringify({
      model: 'm',
      ...(url.endsWith('/chat')
        ? { message: { role: 'assistant', content, tool_calls } }
        : { response: content, context: done ? [1, 2, serial] : undefined }),
      done,
      ...(done ? { prompt_eval_count: 7, eval_count: 3 } : {}),
    });
  serial++;
  if (stream === false) return json(line(joined(text), true, tool_calls));
  const lines = [
    ...deltasOf(text).map((piece) => line(piece, false)),
    ...(tool_calls ? [line('', false, tool_calls)] : []),
    line('', true),
  ];
  return { type: 'application/x-ndjson', frames: lines.map((one) => `${one}\n`) };
}

const eventStream = (frames) => ({ type: 'application/vnd.amazon.eventstream', frames });

function converse({ text, calls = [], thinking }, stream) {
  const signature = 'c2lnbmVk';
  const blocks = [
    ...(thinking ? [{ reasoningContent: { reasoningText: { text: thinking, signature } } }] : []),
    ...(text ? [{ text: joined(text) }] : []),
    ...calls.map(({ name, args }) => ({ toolUse: { toolUseId: nextId('tooluse_'), name, input: args } })),
  ];
  const stop = { stopReason: calls.length > 0 ? 'tool_use' : 'end_turn' };
  const usage = { inputTokens: 7, outputTokens: 3, totalTokens: 10 };
  if (!stream) {
    const content = blocks.map((one) =>
      one.toolUse ? { toolUse: { ...one.toolUse, input: raw(one.toolUse.input) } } : one,
    );
    return json(stringify({ output: { message: { role: 'assistant', content } }, ...stop, usage }));
  }
  const events = blocks.flatMap(({ toolUse, reasoningContent }, contentBlockIndex) => {
    let deltas = deltasOf(text).map((text) => ({ text }));
    if (toolUse) deltas = [...toolUse.input].map((input) => ({ toolUse: { input } }));
    if (reasoningContent) deltas = [{ text: thinking }, { signature }].map((one) => ({ reasoningContent: one }));
    const start = { toolUse: { ...toolUse, input: undefined } };
    return [
      ...(toolUse ? [awsEvent('contentBlockStart', { contentBlockIndex, start })] : []),
      ...deltas.map((delta, index) =>
        awsEvent('contentBlockDelta', { contentBlockIndex, delta, p: 'abc'.slice(index % 3) }),
      ),
      awsEvent('contentBlockStop', { contentBlockIndex }),
    ];
  });
  const start = awsEvent('messageStart', { role: 'assistant' });
  return eventStream([start, ...events, awsEvent('messageStop', stop), awsEvent('metadata', { usage })]);
}

/** The content type and frames of the reply to `request`. */
export function render({ url, body, headers = {} }, turn) {
  const stream = /"stream":\s*true/.test(body) || (/"stream":\s*false/.test(body) ? false : undefined);
  const [path] = url.split('?');
  if (path.endsWith('/chat/completions')) return chat(turn, stream, /mistral/i.test(headers['user-agent'] ?? ''));
  if (path.endsWith('/completions')) return completions(turn, stream);
  if (path.endsWith('/responses')) return responses(turn, stream);
  if (path.endsWith('/messages')) return messages(turn, stream);
  if (/\/converse(?:-stream)?$/.test(path)) return converse(turn, path.endsWith('stream'));
  if (path.endsWith('/invoke')) return messages(turn, false);
  if (path.endsWith('/invoke-with-response-stream'))
    return eventStream(messages(turn, true).frames.map((frame) => awsChunk(frame.slice(frame.indexOf('{')).trim())));
  if (path.endsWith('/interactions')) return interaction(turn, stream);
  if (/generateContent$/i.test(path)) return gemini(turn, url);
  if (/\/api\/(?:chat|generate)$/.test(path)) return ollama(turn, stream, path);
  return json({});
}
