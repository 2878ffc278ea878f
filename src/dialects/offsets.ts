import type { ReplyGuard } from '../pipeline/reply-guard.js';
import type { JsonDocument } from '../wire/json-document.js';
import { at, type JsonNode, numberOf } from '../wire/json-nodes.js';

const UNIT_BY_KEY = {
  index: 'character',
  start_index: 'character',
  end_index: 'character',
  startIndex: 'byte',
  endIndex: 'byte',
} as const;

/** Moves a citation's offsets in the answer `text`, as a value and its stand-in may differ in length. */
export function moveOffsets(
  document: JsonDocument,
  citation: JsonNode | undefined,
  text: string,
  reply: ReplyGuard,
): void {
  for (const [key, unit] of Object.entries(UNIT_BY_KEY)) {
    const node = at(citation, key);
    const offset = numberOf(node);
    if (node && offset !== undefined) document.setText(node, String(reply.offset(text, offset, unit)));
  }
}
