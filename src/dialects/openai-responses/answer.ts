import type { JsonNode } from '../../wire/json-nodes.js';
import { asksForStream, modelOf } from '../answer-parts.js';
import type { OwnAnswer, OwnReply } from '../dialect.js';

const USAGE = {
  input_tokens: 0,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 0,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 0,
};

export function writeResponse({ id, pieces }: OwnAnswer, request: JsonNode): OwnReply {
  const item = messageItem(`msg_${id}`, pieces.join(''));
  const response = {
    id: `resp_${id}`,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model: modelOf(request),
    status: 'completed',
    output: [item],
    error: null,
    incomplete_details: null,
    parallel_tool_calls: true,
    tool_choice: 'auto',
    tools: [],
    usage: USAGE,
  };
  if (!asksForStream(request)) return { body: response };
  const events = [
    { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
    ...messageEvents(item.id, 0, pieces),
    { type: 'response.completed', response },
  ];
  return {
    events: events.map((event, index) => ({ name: event.type, data: { ...event, sequence_number: index } })),
    framing: 'sse',
  };
}

export function messageItem(id: string, text: string): { id: string; content: object[] } {
  const content = [{ type: 'output_text', text, annotations: [] }];
  const item = { id, type: 'message', role: 'assistant', status: 'completed', content };
  return item;
}

/** The events of one message, without their sequence numbers. */
export function messageEvents(id: string, output_index: number, pieces: readonly string[]): { type: string }[] {
  const text = pieces.join('');
  const item = messageItem(id, text);
  const [part] = item.content;
  const place = { item_id: id, output_index, content_index: 0 };
  const events = [
    { type: 'response.output_item.added', output_index, item: { ...item, status: 'in_progress', content: [] } },
    { type: 'response.content_part.added', ...place, part: { ...part, text: '' } },
    ...pieces.map((delta) => ({ type: 'response.output_text.delta', ...place, delta, logprobs: [] })),
    { type: 'response.output_text.done', ...place, text, logprobs: [] },
    { type: 'response.content_part.done', ...place, part },
    { type: 'response.output_item.done', output_index, item },
  ];
  return events;
}
