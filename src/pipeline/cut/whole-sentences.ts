import { isProse } from '../../detect/wrappers/unwrap.js';
import { JsonDocument } from '../../wire/json-document.js';
import { leavesOf } from '../../wire/json-nodes.js';
import { overlapping, type Range } from '../../wire/ranges.js';

/** How far a cut is moved in search of a sentence's end. */
const REACH = 300;
const SENTENCE_END = /[.!?](?= )|[\n。！？]/g;

/** The sentences that these ranges touch. */
export function sentencesIn(text: string, ranges: readonly Range[]): Range[] {
  return toSentences(text, ranges).flatMap(({ start, end }) => {
    const edges = [...new Set([start, ...sentenceEnds(text, start, end), end])];
    return edges.slice(1).map((edge, index) => ({ start: edges[index] as number, end: edge }));
  });
}

/** The ranges, widened to whole sentences. In JSON they keep to the prose inside strings, so that it still parses. */
export function toSentences(text: string, ranges: readonly Range[]): Range[] {
  const document = JsonDocument.tryParse(text);
  const merged = merge(text, ranges);
  if (!document) return merge(text, cutsWithin(text, { start: 0, end: text.length }, merged, false));
  return merge(
    text,
    proseOf(document).flatMap((prose) => cutsWithin(text, prose, merged, true)),
  );
}

function proseOf(document: JsonDocument): Range[] {
  return leavesOf(document.root).flatMap(({ node }) =>
    node.kind === 'string' && isProse(node.value) ? [{ start: node.start + 1, end: node.end - 1 }] : [],
  );
}

/** With no sentence end in reach, a cut in JSON goes to the string's edge, since it might otherwise split an escape. */
function cutsWithin(text: string, bounds: Range, ranges: readonly Range[], json: boolean): Range[] {
  return overlapping(ranges, bounds).map(({ start, end }) => {
    const from = Math.max(bounds.start, start - REACH);
    const to = Math.min(bounds.end, end + REACH);
    return {
      start: sentenceEnds(text, from, start).at(-1) ?? (json || from === bounds.start ? bounds.start : start),
      end: sentenceEnds(text, end - 1, to)[0] ?? (json || to === bounds.end ? bounds.end : end),
    };
  });
}

/** The positions just after each sentence's end between `from` and `to`. */
function sentenceEnds(text: string, from: number, to: number): number[] {
  // One character more, since a full stop ends a sentence only before a space.
  const ends = Array.from(text.slice(from, to + 1).matchAll(SENTENCE_END), (match) => from + match.index + 1);
  return ends.filter((end) => end <= to);
}

/** In order, and joined where they overlap or only spaces part them. */
export function merge(text: string, ranges: readonly Range[]): Range[] {
  const merged: Range[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && text.slice(last.end, start).trim() === '') last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}
