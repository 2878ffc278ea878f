import type { Reference } from '../../pipeline/chains.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, itemsOf, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import { moveOffsets } from '../offsets.js';
import { ANSWER_PART, itemShape, RESPONSE } from './shapes.js';

function moveAnnotations(document: JsonDocument, parts: readonly (JsonNode | undefined)[], reply: ReplyGuard): void {
  for (const part of parts) {
    const text = stringOf(at(part, 'text')) ?? '';
    for (const annotation of itemsOf(at(part, 'annotations'))) moveOffsets(document, annotation, text, reply);
  }
}

/** A compaction item stands for the turns before it, which the client then drops. */
export function summaryOf(item: JsonNode): Reference[] {
  const id = stringOf(at(item, 'type')) === 'compaction' && stringOf(at(item, 'encrypted_content'));
  return id ? [{ id, kind: 'summary' }] : [];
}

export function restorePart(document: JsonDocument, part: JsonNode | undefined, reply: ReplyGuard): void {
  reply.restore(document, part, ANSWER_PART);
  moveAnnotations(document, [part], reply);
}

export function restoreItem(document: JsonDocument, item: JsonNode | undefined, reply: ReplyGuard): void {
  reply.restore(document, item, itemShape);
  moveAnnotations(document, itemsOf(at(item, 'content')), reply);
}

/** Restores a response, a conversation or a list of their items. */
export function restoreResponse(document: JsonDocument, response: JsonNode | undefined, reply: ReplyGuard): void {
  reply.restore(document, response, RESPONSE);
  for (const item of [...itemsOf(at(response, 'output')), ...itemsOf(at(response, 'data'))]) {
    moveAnnotations(document, itemsOf(at(item, 'content')), reply);
    const itemId = stringOf(at(item, 'id'));
    if (itemId) reply.link({ id: itemId, kind: 'optional' });
    for (const summary of summaryOf(item)) reply.link(summary);
  }
  const id = stringOf(at(response, 'id'));
  if (id) reply.link({ id, kind: stringOf(at(response, 'object')) === 'conversation' ? 'conversation' : 'reply' });
}
