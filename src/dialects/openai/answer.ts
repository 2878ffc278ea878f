import { member } from '../../content/shape.js';
import { booleanOf, itemsOf, type JsonNode, numberOf } from '../../wire/json-nodes.js';
import { asksForStream, modelOf } from '../answer-parts.js';
import type { OwnAnswer, OwnReply } from '../dialect.js';

const USAGE = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
/** The API's own limit on `n`. */
const MAX_CHOICES = 128;

export function writeChat({ id, pieces }: OwnAnswer, request: JsonNode): OwnReply {
  const head = headOf(`chatcmpl-${id}`, request);
  const count = numberOf(member(request, 'n')) ?? 1;
  if (!asksForStream(request)) {
    const message = { role: 'assistant', content: pieces.join(''), refusal: null };
    const choices = choicesOf({ message, finish_reason: 'stop' }, count);
    // OpenRouter's client refuses a reply without a fingerprint.
    return { body: { ...head, object: 'chat.completion', system_fingerprint: null, choices, usage: USAGE } };
  }
  const steps = [
    { delta: { role: 'assistant', content: '' } },
    ...pieces.map((content) => ({ delta: { content } })),
    { delta: {}, finish_reason: 'stop' },
  ];
  return streamOf({ ...head, object: 'chat.completion.chunk' }, steps, count, request);
}

export function writeCompletion({ id, pieces }: OwnAnswer, request: JsonNode): OwnReply {
  const head = { ...headOf(`cmpl-${id}`, request), object: 'text_completion' };
  const prompts = itemsOf(member(request, 'prompt')).filter(({ kind }) => kind !== 'number').length || 1;
  const count = prompts * (numberOf(member(request, 'n')) ?? 1);
  if (!asksForStream(request)) {
    const choices = choicesOf({ text: pieces.join(''), finish_reason: 'stop' }, count);
    return { body: { ...head, choices, usage: USAGE } };
  }
  return streamOf(head, [...pieces.map((text) => ({ text })), { text: '', finish_reason: 'stop' }], count, request);
}

function headOf(id: string, request: JsonNode): object {
  return { id, created: Math.floor(Date.now() / 1000), model: modelOf(request) };
}

function choicesOf(choice: object, count: number): object[] {
  const length = Math.max(1, Math.min(count, MAX_CHOICES));
  return Array.from({ length }, (_, index) => ({ index, logprobs: null, finish_reason: null, ...choice }));
}

function streamOf(head: object, steps: readonly object[], count: number, request: JsonNode): OwnReply {
  const chunks: object[] = steps.flatMap((step) => choicesOf(step, count).map((choice) => ({ choices: [choice] })));
  if (booleanOf(member(request, 'stream_options', 'include_usage'))) chunks.push({ choices: [], usage: USAGE });
  return { events: chunks.map((chunk) => ({ data: { ...head, ...chunk } })), framing: 'sse', last: '[DONE]' };
}
