import { FRAMINGS, type FramingName } from '../wire/framings.js';
import type { JsonNode } from '../wire/json-nodes.js';
import type { Endpoint, StreamDialect } from './dialect.js';

export type ReplyForm = FramingName | 'whole';

/** What is known of a reply before its first byte. */
export interface Expectation {
  dialect: StreamDialect;
  asked: FramingName | undefined;
  contentType: string | undefined;
}

const OPENING_BRACE = 0x7b;
const SSE_FIELDS = ['data:', 'event:', 'id:', 'retry:', ':'];

/** The framing that a request asks for, which is the one that we would answer it in. */
export function askedFraming(endpoint: Endpoint, request: JsonNode, url: URL): FramingName | undefined {
  const reply = endpoint.stream && endpoint.writeAnswer?.({ id: '', pieces: [] }, request, url);
  return reply && 'framing' in reply ? reply.framing : undefined;
}

/** The form that a reply's content type states. */
function labelledForm(contentType: string | undefined, dialect: StreamDialect): ReplyForm {
  if (/^text\/event-stream/i.test(contentType ?? '')) return 'sse';
  if (/^application\/(?:x-)?(?:ndjson|jsonl)/i.test(contentType ?? '')) return 'ndjson';
  return dialect.jsonArray ? 'array' : 'whole';
}

/**
 * Tells a reply's form from its first bytes, since servers label streams as anything or not at all. Undefined where
 * that takes more of them, unless these are the `last` that can be waited for.
 */
export function recogniseForm(start: Buffer, last: boolean, expected: Expectation): ReplyForm | undefined {
  const { dialect, asked, contentType } = expected;
  const labelled = labelledForm(contentType, dialect);
  if (asked && contentType?.startsWith(FRAMINGS[asked].type) && asked !== 'array') return asked;
  // A frame begins with its length, whose first byte is never a brace.
  if (dialect.binary)
    return start.length === 0 && !last ? undefined : start[0] === OPENING_BRACE ? 'whole' : dialect.binary;
  // The decoder drops a byte order mark, and waits for the rest of a character.
  const text = new TextDecoder().decode(start, { stream: true }).trimStart();
  if (SSE_FIELDS.some((field) => text.startsWith(field))) return 'sse';
  if (!last && SSE_FIELDS.some((field) => field.startsWith(text))) return undefined;
  if (text.startsWith('[')) return dialect.jsonArray ? 'array' : 'whole';
  if (!text.startsWith('{') || labelled === 'ndjson') return labelled;
  if (dialect.jsonArray) return 'array';
  return asked ? formOfObjects(text, last, asked) : 'whole';
}

/** A server may ignore `stream` and send one whole reply, whose only line also ends in a line break. */
function formOfObjects(text: string, last: boolean, asked: FramingName): ReplyForm | undefined {
  const lineEnd = text.indexOf('\n');
  if (lineEnd < 0) return last ? 'whole' : undefined;
  if (!text.slice(0, lineEnd).trimEnd().endsWith('}')) return 'whole';
  const next = text.slice(lineEnd).trimStart();
  if (next !== '') return next.startsWith('{') ? 'ndjson' : 'whole';
  // Where lines are the API's own form, a whole reply reads as a stream of one.
  if (asked === 'ndjson') return 'ndjson';
  return last ? 'whole' : undefined;
}
