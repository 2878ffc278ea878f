import type { JsonNode } from '../../wire/json-nodes.js';
import { asksForStream, modelOf } from '../answer-parts.js';
import type { OwnAnswer, OwnReply } from '../dialect.js';

const USAGE = { total_input_tokens: 0, total_output_tokens: 0, total_tokens: 0 };

export function outputStep(text: string): object {
  return { type: 'model_output', content: [{ type: 'text', text }] };
}

/** The events of one step of text. */
export function outputEvents(index: number, pieces: readonly string[]): { event_type: string }[] {
  const events = [
    { event_type: 'step.start', index, step: { type: 'model_output' } },
    ...pieces.map((text) => ({ event_type: 'step.delta', index, delta: { type: 'text', text } })),
    { event_type: 'step.stop', index },
  ];
  return events;
}

export function writeInteraction({ id, pieces }: OwnAnswer, request: JsonNode): OwnReply {
  const now = new Date().toISOString();
  const head = { id, object: 'interaction', model: modelOf(request), created: now, updated: now };
  const completed = { ...head, status: 'completed', usage: USAGE };
  if (!asksForStream(request)) return { body: { ...completed, steps: [outputStep(pieces.join(''))] } };
  const events = [
    { event_type: 'interaction.created', interaction: { ...head, status: 'in_progress' } },
    ...outputEvents(0, pieces),
    { event_type: 'interaction.completed', interaction: completed },
  ];
  return { events: events.map((data) => ({ name: data.event_type, data })), framing: 'sse', last: '[DONE]' };
}
