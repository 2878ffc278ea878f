import type { JsonNode } from '../../wire/json-nodes.js';
import { asksForStream, modelOf } from '../answer-parts.js';
import type { OwnAnswer, OwnReply } from '../dialect.js';

export function writeMessage({ id, pieces }: OwnAnswer, request: JsonNode): OwnReply {
  const text = pieces.join('');
  const usage = { input_tokens: 0, output_tokens: 0 };
  const head = { id: `msg_${id}`, type: 'message', role: 'assistant', model: modelOf(request), usage };
  const ending = { stop_reason: 'end_turn', stop_sequence: null };
  if (!asksForStream(request)) return { body: { ...head, content: [{ type: 'text', text }], ...ending } };
  const events = [
    { type: 'message_start', message: { ...head, content: [], stop_reason: null, stop_sequence: null } },
    ...textEvents(0, pieces),
    { type: 'message_delta', delta: ending, usage },
    { type: 'message_stop' },
  ];
  return { events: events.map((data) => ({ name: data.type, data })), framing: 'sse' };
}

/** The events of one text block. */
export function textEvents(index: number, pieces: readonly string[]): { type: string }[] {
  const events = [
    { type: 'content_block_start', index, content_block: { type: 'text', text: '' } },
    ...pieces.map((text) => ({ type: 'content_block_delta', index, delta: { type: 'text_delta', text } })),
    { type: 'content_block_stop', index },
  ];
  return events;
}
