import type { Range } from '../wire/ranges.js';

/** Cuts text into pieces of at most `longest` units, before a space where there is one. */
export function splitText(text: string, longest: number): Range[] {
  const ranges: Range[] = [];
  let start = 0;
  while (text.length - start > longest) {
    const end = offSurrogate(text, start + lastBreak(text.slice(start, start + longest + 1)));
    ranges.push({ start, end });
    start = end;
  }
  return [...ranges, { start, end: text.length }];
}

function lastBreak(piece: string): number {
  for (const mark of [' ', '\n', '"', '。']) {
    const at = piece.lastIndexOf(mark);
    if (at > piece.length / 2) return at;
  }
  // An unbroken run may be encoded. Cut it a whole number of base64 groups, hex pairs or escapes from its start.
  const runStart = Math.max(...[' ', '\n', '"', ','].map((mark) => piece.lastIndexOf(mark))) + 1;
  const longest = piece.length - 1;
  return runStart > longest ? longest : longest - ((longest - runStart) % 12);
}

/** Moves an index that would split a surrogate pair to the pair's start. */
export function offSurrogate(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
