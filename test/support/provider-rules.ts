// A mock that refuses what the real providers refuse of a conversation with tool calls, and stores what they store.
import { render, renderResponse } from './replies.js';
import { send } from './upstream.js';

const sameIds = (calls, results) => String(calls.toSorted()) === String(results.toSorted());

function chatFault({ messages }) {
  const ids = (list, key) => list.flatMap((one) => one[key] ?? []);
  if (messages.some((one) => one.role === 'assistant' && !one.content && !one.tool_calls?.length))
    return 'An assistant message is empty.';
  return !sameIds(ids(ids(messages, 'tool_calls'), 'id'), ids(messages, 'tool_call_id')) && 'A call has no result.';
}

function messagesFault(messages) {
  const blocks = (message) => (typeof message?.content === 'string' ? [] : (message?.content ?? []));
  const ids = (message, type, key) => blocks(message).flatMap((block) => (block.type === type ? block[key] : []));
  for (const [index, message] of messages.entries()) {
    if (message.content.length === 0 || blocks(message).some(({ text }) => text === '')) return 'Content is empty.';
    if (blocks(message).at(-1)?.type === 'thinking') return 'The last block is thinking.';
    if (!sameIds(ids(message, 'tool_use', 'id'), ids(messages[index + 1], 'tool_result', 'tool_use_id')))
      return 'A tool_use has no tool_result right after it.';
  }
  return false;
}

/** Converse has the rules of Messages, for blocks of another form. */
function asMessages(messages) {
  const blockOf = ({ text, toolUse, toolResult }) => {
    if (toolUse) return { type: 'tool_use', id: toolUse.toolUseId };
    if (toolResult) return { type: 'tool_result', tool_use_id: toolResult.toolUseId };
    return { type: text === undefined ? 'thinking' : 'text', text };
  };
  return messages.map(({ content }) => ({ content: content.map(blockOf) }));
}

function geminiFault({ contents }) {
  const parts = contents.flatMap((content) => content.parts);
  const count = (key) => parts.filter((part) => part[key]).length;
  if (contents.some((content) => content.parts.length === 0)) return 'Parts are empty.';
  if (parts.some((part) => part.functionCall && !part.thoughtSignature)) return 'A call has lost its signature.';
  return count('functionCall') !== count('functionResponse') && 'Calls and responses differ in number.';
}

const keyOf = (item) => item?.call_id ?? item?.id;
const RESULT_KEYS = { mcp_approval_request: ['mcp_approval_response', 'approval_request_id'] };

function itemsFault(items, stored) {
  for (const [index, item] of items.entries()) {
    const known = stored.get(item.id);
    if (item.id && !known) return `Item with id '${item.id}' not found.`;
    if (item.type === 'reasoning' && known && known.next !== keyOf(items[index + 1]))
      return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
    const [type, key] = RESULT_KEYS[item.type] ?? [`${item.type}_output`, 'call_id'];
    const results = items.filter((other) => other.type === type && other[key] === keyOf(item));
    if (/_call$|_request$/.test(item.type) && results.length !== 1)
      return `${results.length} outputs for ${item.type}.`;
    if (item.type?.endsWith('_output') && !items.slice(0, index).some(({ call_id }) => call_id === item.call_id))
      return 'No tool call found for an output.';
  }
  return false;
}

/** `answer(model)` is as the upstream's own. `model` also gets the whole of a stored history. */
export function strictProvider(upstream, { byteByByte = false } = {}) {
  const items = new Map();
  const responses = new Map();
  /** By the id of a response or a conversation. */
  const histories = new Map();
  let model;

  const create = (request) => {
    const { input = [], previous_response_id, conversation, background } = request.json;
    const given = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
    const resolved = given.map((item) => (item.type === 'item_reference' && items.get(item.id)?.item) || item);
    const history = [...(histories.get(previous_response_id ?? conversation) ?? []), ...resolved];
    const fault = itemsFault(history, items);
    if (fault) return fault;
    const reply = render(request, model({ ...request, history }));
    const response = { ...reply.response, background };
    const { id, output } = response;
    for (const [index, item] of output.entries()) items.set(item.id, { item, next: keyOf(output[index + 1]) });
    responses.set(id, response);
    for (const key of conversation ? [id, conversation] : [id]) histories.set(key, [...history, ...output]);
    return background ? renderResponse({ ...response, status: 'in_progress' }, false) : reply;
  };
  const fetchStored = ({ url }) => {
    const [, , kind, id, list, item] = url.split('?')[0].split('/');
    if (kind === 'responses' && !list) return renderResponse(responses.get(id), url.includes('stream=true'));
    return renderResponse(item ? items.get(item).item : { object: 'list', data: histories.get(id) }, false);
  };
  const replyTo = (request) => {
    const [path] = request.url.split('?');
    if (request.method === 'GET') return fetchStored(request);
    if (path.endsWith('/responses')) return create(request);
    const { json } = request;
    let fault = false;
    if (path.endsWith('/completions')) fault = chatFault(json);
    if (path.endsWith('/messages') && !json.thread) fault = messagesFault(json.messages);
    if (path.includes('/invoke')) fault = messagesFault(json.messages);
    if (path.includes('/converse')) fault = messagesFault(asMessages(json.messages));
    if (json.contents) fault = geminiFault(json);
    return fault || render(request, model(request));
  };

  return {
    answer(next) {
      model = next;
      upstream.handle((request, res) => {
        const reply = replyTo(request);
        if (typeof reply !== 'string') return send(res, reply, byteByByte);
        res.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message: reply } }));
      });
    },
  };
}
