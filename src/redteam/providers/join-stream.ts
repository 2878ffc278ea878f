import { isRecord } from '../../config/read-settings.js';
import { WardgateError } from '../../errors.js';
import type { Framing } from '../../wire/framing.js';
import { NdjsonFraming } from '../../wire/ndjson.js';
import { SseFraming } from '../../wire/sse.js';
import { parseJson } from './body.js';
import type { HttpReply } from './http-client.js';

type Fields = Record<string, unknown>;

/** The fields whose text arrives in pieces. Any other takes its latest value. */
const GROWING = new Set([
  ...['content', 'text', 'response', 'refusal', 'arguments', 'partial_json'],
  ...['thinking', 'reasoning', 'reasoning_content'],
]);

/** The reply as JSON, with an LLM's stream joined into the form that it has unstreamed. Undefined where it is not JSON. */
export function replyJson({ text, headers }: HttpReply): unknown {
  const whole = parseJson(text);
  if (whole !== undefined) return Array.isArray(whole) && fieldsOf(whole[0]).candidates ? joinEvents(whole) : whole;
  const sse = /event-stream/i.test(headers['content-type'] ?? '') || /^\s*(?:event:.*\s+)?data: ?\{/.test(text);
  const payloads = payloadsOf(sse ? new SseFraming() : new NdjsonFraming(), text);
  const events = payloads.map(parseJson);
  if (events.length > 0 && events.every(isRecord)) return joinEvents(events);
  if (sse && events.some(isRecord)) {
    if (payloads.some((data, index) => data.startsWith('{') && !events[index]))
      throw broken('ends in the middle of an event');
    // The rest are keep-alives and end marks.
    return joinEvents(events.filter(isRecord));
  }
  return sse && payloads.length > 0 ? payloads.join('') : undefined;
}

function payloadsOf(framing: Framing, text: string): string[] {
  return [...framing.push(text), framing.end()].flatMap((frame) =>
    frame?.data && frame.data.trim() !== '[DONE]' ? [frame.data] : [],
  );
}

/** The events of an unknown API stay a list. */
function joinEvents(events: Fields[]): unknown {
  const failed = events.find(({ error, type }) => error || type === 'error' || type === 'response.failed');
  if (failed)
    throw broken(`reports an error: ${JSON.stringify(failed.error ?? fieldsOf(failed.response).error ?? failed)}`);
  const has = (key: string): boolean => events.some((event) => key in event);
  if (has('choices')) return joinChoices(events);
  if (has('candidates')) return joinCandidates(events);
  if (has('done') && (has('message') || has('response'))) return events.reduce(merge, {});
  if (events.some(({ type }) => type === 'message_start')) return joinBlocks(events);
  if (!events.some(({ type }) => String(type).startsWith('response.'))) return events;
  const last = events.findLast(({ type }) => type === 'response.completed' || type === 'response.incomplete');
  if (!last) throw broken('ended before response.completed');
  return last.response;
}

function joinChoices(events: Fields[]): Fields {
  const whole = events.reduce(merge, {});
  whole.choices = listOf(whole.choices).map(({ delta, ...choice }) => (delta ? { ...choice, message: delta } : choice));
  if (whole.object === 'chat.completion.chunk') whole.object = 'chat.completion';
  return whole;
}

function joinCandidates(events: Fields[]): Fields {
  const indexed = events.map((event) => ({
    ...event,
    candidates: listOf(event.candidates).map((candidate) => ({ index: 0, ...candidate })),
  }));
  const whole = indexed.reduce<Fields>(merge, {});
  for (const content of listOf(whole.candidates).map((candidate) => fieldsOf(candidate.content))) {
    const parts: Fields[] = [];
    for (const part of listOf(content.parts)) {
      const last = parts.at(-1);
      if (last && 'text' in last && 'text' in part && last.thought === part.thought) merge(last, part);
      else parts.push(part);
    }
    content.parts = parts;
  }
  return whole;
}

function joinBlocks(events: Fields[]): Fields {
  const message: Fields = {};
  const blocks = new Map<unknown, Fields>();
  for (const { type, index, ...event } of events) {
    const { type: _, ...delta } = fieldsOf(event.delta);
    if (type === 'message_start') merge(message, fieldsOf(event.message));
    if (type === 'message_delta') merge(message, { ...delta, usage: event.usage });
    if (type === 'content_block_start') blocks.set(index, fieldsOf(event.content_block));
    if (type === 'content_block_delta') merge(blocks.get(index) ?? {}, delta);
  }
  const content = [...blocks.values()].map(({ partial_json, ...block }) =>
    partial_json ? { ...block, input: parseJson(String(partial_json)) ?? partial_json } : block,
  );
  return { ...message, content };
}

/** Adds a piece to the whole. Items of a list that have the same `index` are one item. */
function merge(whole: Fields, piece: Fields): Fields {
  for (const [key, value] of Object.entries(piece)) {
    if (key === '__proto__') continue;
    const old = Object.hasOwn(whole, key) ? whole[key] : undefined;
    if (typeof old === 'string' && typeof value === 'string' && GROWING.has(key)) whole[key] = old + value;
    else if (isRecord(old) && isRecord(value)) merge(old, value);
    else if (Array.isArray(old) && Array.isArray(value)) mergeItems(old, value);
    else if (old === undefined || (value !== null && value !== undefined && value !== '')) whole[key] = value;
  }
  return whole;
}

function mergeItems(items: unknown[], added: readonly unknown[]): void {
  for (const item of added) {
    const { index } = fieldsOf(item);
    const same = index === undefined ? undefined : items.find((other) => fieldsOf(other).index === index);
    if (same) merge(fieldsOf(same), fieldsOf(item));
    else items.push(item);
  }
}

export function fieldsOf(value: unknown): Fields {
  return isRecord(value) ? value : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function broken(how: string): WardgateError {
  return new WardgateError('upstream_failed', `The streamed reply ${how}.`);
}
