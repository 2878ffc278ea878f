import { member, stringAt, tag } from '../../content/shape.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { itemsOf, type JsonNode } from '../../wire/json-nodes.js';
import type { AfterWithheld } from '../calls/call-dialect.js';
import { listOf, withMembers } from '../calls/edit-json.js';
import type { WithheldTurn } from '../calls/judge.js';
import { answeredId, EXPLANATION_ID, notRunItem } from './call-items.js';

/** For a reference to an explanation that the vault no longer has. */
const FORGOTTEN = 'A tool call was withheld here.';

/** Adding to a conversation has `items` where creating a response has `input`. */
const inputOf = (request: JsonNode): JsonNode | undefined => member(request, 'input') ?? member(request, 'items');

function ownId(item: JsonNode): string | undefined {
  const id = stringAt(item, 'id');
  return id?.startsWith(EXPLANATION_ID) ? id : undefined;
}

function isReasoning(item: JsonNode): boolean {
  return tag(item, 'type') === 'reasoning' || stringAt(item, 'id')?.startsWith('rs_') === true;
}

function storedIds(request: JsonNode): string[] {
  const conversation = stringAt(request, 'conversation') ?? stringAt(request, 'conversation', 'id');
  return [stringAt(request, 'previous_response_id'), conversation].filter((id) => id !== undefined);
}

const plainMessage = (content: string): string => JSON.stringify({ role: 'assistant', content });

/**
 * The provider would look in vain for an item with our id, so it gets a plain message. The reasoning before it goes,
 * since the provider refuses that without the call that it led to.
 */
function spellOut(request: JsonDocument, items: readonly JsonNode[], turns: readonly WithheldTurn[]): string[] {
  const shown = new Map(turns.map(({ id, shown }) => [id, shown]));
  const reversed: string[] = [];
  let beforeOwn = false;
  for (const item of items.toReversed()) {
    const id = ownId(item);
    beforeOwn = id !== undefined || (beforeOwn && isReasoning(item));
    if (!beforeOwn) reversed.push(request.sourceOf(item));
    else if (id && member(item, 'content'))
      reversed.push(withMembers(request, item, { id: undefined, status: undefined }));
    else if (id) reversed.push(plainMessage(shown.get(id) ?? FORGOTTEN));
  }
  return reversed.reverse();
}

export const AFTER_WITHHELD: AfterWithheld = {
  idsIn: (request) => [...storedIds(request), ...itemsOf(inputOf(request)).flatMap((item) => ownId(item) ?? [])],

  rewrite(request, turns) {
    const input = inputOf(request.root);
    const items = itemsOf(input);
    const own = new Set(items.flatMap((item) => ownId(item) ?? []));
    const answered = new Set(items.map(answeredId));
    const added = turns
      .filter((turn) => !turn.answered && !turn.calls.some(({ id }) => answered.has(id)))
      .flatMap(({ id, calls, shown }) => [
        ...calls.map((call) => JSON.stringify(notRunItem(call))),
        ...(own.has(id) ? [] : [plainMessage(shown)]),
      ]);
    if (added.length === 0 && own.size === 0) return;
    const given =
      input?.kind === 'string'
        ? [`{"role":"user","content":${request.sourceOf(input)}}`]
        : spellOut(request, items, turns);
    if (input) request.replace(input, listOf([...added, ...given]));
    else request.addMember(request.root, 'input', listOf(added));
  },
};
