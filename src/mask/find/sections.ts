import type { Piece } from '../types.js';
import type { Span } from './span.js';
import type { Row } from './structure/tables.js';

/** How much text is searched in one step. */
export const SECTION = 64_000;
/** How much more a step sees on either side, for labels, cues and the ends of values. */
const MARGIN = 8000;
/** No key or token holds one of these, so a step that ends at one has seen all of it. */
const BREAK = /[\s,"。]|$/g;

/** Searches a piece, and says which row stands at the index `resumeAt`. */
export type SearchSection = (piece: Piece, resumeAt: number) => Promise<{ spans: Span[]; row?: Row }>;

/** The spans of a long text, a section at a time. */
export async function* spansBySection({ text, key }: Piece, search: SearchSection): AsyncGenerator<Span[]> {
  let settled = 0;
  let start = 0;
  /** The header of a table that began before `start`. */
  let header = '';
  for (let length = SECTION; settled < text.length; ) {
    const end = nextBreak(text, settled + length + MARGIN);
    const border = end === text.length ? end : end - MARGIN;
    const shift = start - header.length;
    const piece = { text: header + text.slice(start, end), key: start === 0 ? key : undefined };
    const { spans, row } = await search(piece, border - MARGIN - shift);
    const own = spans
      .map((span) => ({ type: span.type, start: Math.max(settled, span.start + shift), end: span.end + shift }))
      .filter((span) => span.start < span.end);
    // An enormous value comes as spans that touch, and they are settled together.
    let reached = border;
    const taken = own.filter((span) => {
      if (span.start > reached) return false;
      reached = Math.max(reached, span.end);
      return true;
    });
    // A value that comes near the end of the view may go on beyond it.
    if (end < text.length && reached > border + MARGIN / 2) {
      length *= 2;
      continue;
    }
    yield taken;
    [settled, length] = [reached, SECTION];
    const resumed = row && border - (row.start + shift) < SECTION / 2 ? row : undefined;
    start = resumed ? resumed.start + shift : Math.min(border, nextBreak(text, border - MARGIN));
    header = resumed?.header === undefined ? '' : `${resumed.header}\n`;
  }
}

function nextBreak(text: string, from: number): number {
  BREAK.lastIndex = from;
  return BREAK.exec(text)?.index ?? text.length;
}
