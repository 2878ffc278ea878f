import { eachMatch, textBefore } from '../span.js';
import { columnLabels, isTelling, type LabelledValue } from './labels.js';
import { quotedAt, type Scalar } from './scalars.js';

const HAS_ROWS = /\[[[(]|\[\r?\n|\bVALUES\b|\) ?values/;
const OPENING = /[[(]/g;
const GAP = /\s{0,200}/y;
const BARE_ITEM = /[\w.+-]{1,100}(?:\(\))?/y;
const HEADING = /^\p{L}[\p{L}\d _.#/'-]{0,39}$/u;
/** What comes before a list of columns: its key, an SQL table's name, or the opening of a list of rows. */
const BEFORE_HEADINGS = /(?:(?:col(?:umn)?s|headers?|fields|names)["']?\s?[:=]|\binto\s\S{1,80}|\[)\s{0,40}$/i;
/** How much text may lie between two rows. */
const REACH = 300;

function pastGap(text: string, index: number): number {
  GAP.lastIndex = index;
  GAP.test(text);
  return GAP.lastIndex;
}

function itemAt(text: string, start: number): Scalar | undefined {
  BARE_ITEM.lastIndex = start;
  return BARE_ITEM.test(text) ? { start, end: BARE_ITEM.lastIndex, next: BARE_ITEM.lastIndex } : quotedAt(text, start);
}

/** The scalars that follow an opening bracket, and whether they are all that it holds. */
function listAt(text: string, from: number): { items: Scalar[]; end: number; whole: boolean } {
  const items: Scalar[] = [];
  let end = pastGap(text, from);
  for (let item = itemAt(text, end); item; item = itemAt(text, end)) {
    items.push(item);
    end = pastGap(text, item.next);
    if (text[end] !== ',') break;
    end = pastGap(text, end + 1);
  }
  return { items, end, whole: text[end] === ']' || text[end] === ')' };
}

export function hasLists(text: string): boolean {
  return HAS_ROWS.test(text);
}

/** The cells of a table that is written as lists: a query's columns and rows, or an SQL INSERT. */
export function listedCells(text: string): LabelledValue[] {
  const found: LabelledValue[] = [];
  let labels: string[] = [];
  let lastEnd = 0;
  eachMatch(OPENING, text, ({ index }, from) => {
    const { items, end, whole } = listAt(text, from);
    OPENING.lastIndex = end;
    if (!whole || items.length === 0) return;
    const between = index - lastEnd < REACH ? text.slice(lastEnd, index) : '';
    if (items.length === labels.length && /^[\])]\s*,\s*$|(?:\bvalues|[:=]\s*\[)\s*$/i.test(between)) {
      for (const [column, item] of items.entries()) {
        const label = labels[column] as string;
        if (item.end > item.start && isTelling(label)) found.push({ label, start: item.start, end: item.end });
      }
      lastEnd = end;
      return;
    }
    const before = textBefore(text, index, 100);
    const headings = items.map((item) => text.slice(item.start, item.end));
    if (!headings.every((heading) => HEADING.test(heading)) || !BEFORE_HEADINGS.test(before)) return;
    // In code, a list of lists is more often a map, whose first entry names no columns.
    const isEntry =
      /\[\s*$/.test(before) && (items.length === 1 || text[index] === '(' || /(?:Map|Entries)\(\s*\[\s*$/.test(before));
    labels = isEntry ? [] : columnLabels(headings);
    lastEnd = end;
  });
  return found;
}
