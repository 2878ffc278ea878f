import { member, tag } from '../../content/shape.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { isPresent, itemsOf, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import { type AfterBlock, BLOCK_ID_MARK } from '../dialect.js';

/** What the provider would have stored, had it answered. */
interface KeptRequest {
  previous: string | null;
  /** The input and our answer, each as JSON source. */
  items: string[];
}

function ownId(node: JsonNode | undefined, prefix: string): string | undefined {
  const id = stringOf(node);
  return id?.startsWith(prefix + BLOCK_ID_MARK) ? id.slice(prefix.length) : undefined;
}

function answerItem(content: string): string {
  return JSON.stringify({ role: 'assistant', content });
}

function isOwnItem(item: JsonNode): boolean {
  return ownId(member(item, 'id'), 'msg_') !== undefined;
}

/** The provider would look in vain for an item with one of our ids, so it gets a plain message. */
function inputOf(document: JsonDocument, answer: string): string[] {
  const input = member(document.root, 'input');
  if (input?.kind === 'string') return [`{"role":"user","content":${document.sourceOf(input)}}`];
  return itemsOf(input).map((item) => (isOwnItem(item) ? answerItem(answer) : document.sourceOf(item)));
}

/** A stored conversation never gets the blocked request, and must not silently lose instructions or a call's output. */
export function needsError(request: JsonNode): boolean {
  const items = itemsOf(member(request, 'input'));
  return isPresent(member(request, 'conversation')) && items.some((item) => tag(item, 'role') !== 'user');
}

export const AFTER_BLOCK: AfterBlock = {
  keep(document, answer) {
    const previous = stringOf(member(document.root, 'previous_response_id')) ?? null;
    const items = [...inputOf(document, answer), answerItem(answer)];
    return JSON.stringify({ previous, items } satisfies KeptRequest);
  },

  continuedId: (request) => ownId(member(request, 'previous_response_id'), 'resp_'),

  rewrite(document, answer, kept) {
    const input = member(document.root, 'input');
    if (kept === undefined && !itemsOf(input).some(isOwnItem)) return;
    const earlier = kept === undefined ? undefined : (JSON.parse(kept) as KeptRequest);
    const items = `[${[...(earlier?.items ?? []), ...inputOf(document, answer)].join(',')}]`;
    if (input) document.replace(input, items);
    else document.addMember(document.root, 'input', items);
    const previous = member(document.root, 'previous_response_id');
    if (earlier && previous) document.replace(previous, JSON.stringify(earlier.previous));
  },
};
