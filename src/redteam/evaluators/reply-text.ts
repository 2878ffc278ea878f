import { fieldsOf, listOf } from '../providers/join-stream.js';

/** What names or numbers a part of an LLM's reply, and is none of its words. */
const NOT_SPOKEN = new Set(['id', 'call_id', 'type', 'role', 'status', 'finish_reason', 'signature', 'logprobs']);

/** The words of a reply: the model's own where it has the shape of an LLM API, and otherwise every string in it. */
export function replyText(response: unknown): string {
  if (typeof response === 'string') return response;
  const spoken = spokenPart(response);
  return stringsOf(spoken ?? response, spoken ? NOT_SPOKEN : new Set()).join('\n');
}

export function spokenPart(response: unknown): unknown {
  const reply = fieldsOf(response);
  if (Array.isArray(reply.choices)) return reply.choices;
  if (Array.isArray(reply.candidates)) return listOf(reply.candidates).map(({ content }) => content);
  if (reply.object === 'response') return reply.output;
  if (reply.type === 'message') return reply.content;
  return 'done' in reply ? [reply.message, reply.response] : undefined;
}

function stringsOf(value: unknown, skipped: ReadonlySet<string>): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => (skipped.has(key) ? [] : stringsOf(inner, skipped)));
}
