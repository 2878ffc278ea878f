import type { Range } from '../wire/ranges.js';

const MARKS = [' ', '\n', '"', '。'];
/** How many characters after a mark decide whether it makes a border. */
const CONTEXT = 12;

/** Picks one of the places where `mark` stands in `piece`. Only one in its second half is taken. */
type PickBorder = (piece: string, mark: string) => number;

export const lastMark: PickBorder = (piece, mark) => piece.lastIndexOf(mark);

/** The mark whose next characters hash highest. It is picked again when a change has shifted the text around it. */
export const markByContent: PickBorder = (piece, mark) => {
  let [best, highest] = [-1, Number.NEGATIVE_INFINITY];
  for (let at = piece.indexOf(mark, (piece.length >> 1) + 1); at >= 0; at = piece.indexOf(mark, at + 1)) {
    let hash = 0;
    for (let next = at + 1; next <= at + CONTEXT; next++) hash = Math.imul(hash ^ piece.charCodeAt(next), 0x9e3779b1);
    if (hash >= highest) [best, highest] = [at, hash];
  }
  return best;
};

/** Cuts text into pieces of at most `longest` units, before a space where there is one. */
export function* splitText(text: string, longest: number, pick: PickBorder): Generator<Range> {
  let start = 0;
  while (text.length - start > longest) {
    const end = offSurrogate(text, start + borderIn(text.slice(start, start + longest + 1), pick));
    yield { start, end };
    start = end;
  }
  yield { start, end: text.length };
}

function borderIn(piece: string, pick: PickBorder): number {
  for (const mark of MARKS) {
    const at = pick(piece, mark);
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
