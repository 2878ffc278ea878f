import type { Field } from '../../content/content.js';
import { offSurrogate } from '../../detect/sections.js';
import { DEEPEST_NESTING, JsonDocument } from '../../wire/json-document.js';
import { leavesOf } from '../../wire/json-nodes.js';
import { rangesInValue, sourceOffsets } from '../../wire/json-text.js';
import { type Range, union } from '../../wire/ranges.js';

/** `isValue` is false for the keys of an object. */
export type MayCut = (string: string, isValue: boolean) => boolean;

export function isJson({ json, text }: Field): boolean {
  return json || JsonDocument.tryParse(text) !== undefined;
}

/** Narrows ranges of a JSON text to the insides of its strings, also where a string holds JSON again. */
export function insideStrings(
  text: string,
  ranges: readonly Range[],
  mayCut: MayCut,
  nesting = 0,
): Range[] | undefined {
  const document = nesting < DEEPEST_NESTING ? JsonDocument.tryParse(text) : undefined;
  if (!document) return undefined;
  return leavesOf(document.root, '').flatMap(({ node, key }) => {
    if (node.kind !== 'string') return [];
    const { value } = node;
    const covered = rangesInValue(text, node, ranges);
    if (covered.length === 0) return [];
    const inner =
      insideStrings(value, covered, mayCut, nesting + 1) ?? (mayCut(value, key !== undefined) ? covered : []);
    const offsets = sourceOffsets(text, node);
    const inSource = (at: number): number => offsets[offSurrogate(value, at)] as number;
    return union(inner.map(({ start, end }) => ({ start: inSource(start), end: inSource(end) })));
  });
}
