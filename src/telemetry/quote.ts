import type { Passage, Span } from '../pipeline/passage.js';

/** A flagged stretch of a text, with a little of what stands on each side. */
export interface Quote {
  before: string;
  flagged: string;
  after: string;
}

const LONGEST_FLAGGED = 600;
const CONTEXT = 80;
const LANDMARK_LENGTH = 16;
/** How far from an edge a landmark is looked for, where a value stands right at the edge. */
const LANDMARK_DISTANCES = [0, 16, 32, 64];

/** Quotes `shown`, which is the passage's text or its masked form, where the span stands. No word is the original's. */
export function quote(passage: Passage, span: Span, shown: string): Quote {
  const start = indexInShown(passage.text, indexInPassage(passage, span, span.start), shown);
  const end = Math.max(start, indexInShown(passage.text, indexInPassage(passage, span, span.end), shown));
  if (end - start > LONGEST_FLAGGED) {
    return { before: leadUp(shown, start), flagged: `${slice(shown, start, start + LONGEST_FLAGGED)}…`, after: '' };
  }
  const after = slice(shown, end, end + CONTEXT) + (end + CONTEXT < shown.length ? '…' : '');
  return { before: leadUp(shown, start), flagged: slice(shown, start, end), after };
}

function leadUp(text: string, end: number): string {
  return end > CONTEXT ? `…${slice(text, end - CONTEXT, end)}` : slice(text, 0, end);
}

/** Drops half a surrogate pair at either end. */
function slice(text: string, start: number, end: number): string {
  return text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, '');
}

function indexInPassage({ spans }: Passage, { field }: Span, index: number): number {
  const part = spans.findLast((one) => one.field === field && one.start <= index);
  return part ? part.at + Math.min(index, part.end) - part.start : 0;
}

/** Stand-ins move the text after them, so a place is found again by the words beside it. */
function indexInShown(original: string, index: number, shown: string): number {
  const expected = Math.round((index * shown.length) / original.length);
  if (index === 0 || index === original.length || original === shown) return expected;
  for (const distance of LANDMARK_DISTANCES) {
    for (const offset of [distance, -distance - LANDMARK_LENGTH]) {
      const from = index + offset;
      if (from < 0 || from + LANDMARK_LENGTH > original.length) continue;
      const found = nearest(original.slice(from, from + LANDMARK_LENGTH), shown, expected + offset);
      if (found !== undefined) return Math.max(0, found - offset);
    }
  }
  return expected;
}

function nearest(landmark: string, text: string, index: number): number | undefined {
  const found = [text.lastIndexOf(landmark, index), text.indexOf(landmark, index)].filter((at) => at >= 0);
  return found.sort((a, b) => Math.abs(a - index) - Math.abs(b - index))[0];
}
