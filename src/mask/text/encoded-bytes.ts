import { indexAtOrAfter, type Range } from '../../wire/ranges.js';
import { alphabetOf, eachLongRun } from './long-runs.js';
import type { View } from './view.js';

const SHORTEST_RUN = 200;
/** The widths at which base64 is wrapped. */
const [NARROWEST, WIDEST] = [60, 128];
const IN_LINE = alphabetOf(/[\w+/\\%-]/);
/** A plus or a slash, as JSON and URLs may write it. */
const ESCAPED_SIGN = /\\{1,4}(?:\/|u002[BbFf])|%2[BbFf]/g;
const PART_OF_LINE = new RegExp(String.raw`(?:[\w+/-]+|${ESCAPED_SIGN.source}){1,1000}`, 'y');
const LINE_BREAK = /(?:\s|\\{1,4}[nr]|&#(?:1[03]|x[AD]);){1,40}/y;
const OTHER_ESCAPE = /[\\%]+[nr]?/y;
const SAMPLE_LENGTH = 2048;
const FEWEST_LETTERS = 64;
/** In base64 about a tenth of the characters stand in such stretches. In paths, identifiers and lists most do. */
const WORD_OR_NUMBER = /[a-z]{4,}|\d{4,}/g;
const MOST_IN_WORDS = 0.35;
/** Enough of each end of a run for a recogniser to tell whether it is a key. */
const KEPT_AT_EACH_END = 256;

/** Where a match at `index` ends, or `index` if there is none. */
function after(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.test(text) ? pattern.lastIndex : index;
}

function lineAt(text: string, start: number): { end: number; plain: string } {
  let end = start;
  for (let next = after(PART_OF_LINE, text, end); next > end; next = after(PART_OF_LINE, text, end)) end = next;
  return { end, plain: text.slice(start, Math.min(end, start + SAMPLE_LENGTH)).replace(ESCAPED_SIGN, '/') };
}

/** The end of the line at `start` or, where it is wrapped, of the lines of its width and a shorter last one. */
function endOfRun(text: string, start: number): number {
  let { end, plain } = lineAt(text, start);
  const width = plain.length;
  // Keys in a column have these signs, and wrapped base64 does not.
  const isFull = (line: string) => line.length === width && !/[_-]/.test(line);
  while (width >= NARROWEST && width <= WIDEST && isFull(plain)) {
    const next = lineAt(text, after(LINE_BREAK, text, end));
    plain = next.plain;
    const isLast = plain.length < width && !/[_-]/.test(plain) && (text[next.end] === '=' || holdsBytes(plain, 16));
    if (isFull(plain) || isLast) end = next.end;
  }
  return end;
}

function holdsBytes(run: string, fewestLetters: number): boolean {
  const sample = run.slice(0, SAMPLE_LENGTH);
  const letters = sample.replace(/[^A-Za-z\d]+/g, '').length;
  const inWords = sample.length - sample.replace(WORD_OR_NUMBER, '').length;
  // Numbers, hexadecimal keys and codes in capitals have none of these letters.
  return letters >= fewestLetters && inWords < letters * MOST_IN_WORDS && /[g-z]/.test(sample);
}

/** The long runs of base64 in a text, in order: pictures and other files, but perhaps also keys. */
export function encodedRuns(text: string): Range[] {
  const runs: Range[] = [];
  if (text.length < SHORTEST_RUN) return runs;
  let start = 0;
  eachLongRun(text, IN_LINE, NARROWEST, (from, to) => {
    for (start = Math.max(start, from); start + NARROWEST <= to; ) {
      const end = endOfRun(text, start);
      if (end - start >= SHORTEST_RUN && holdsBytes(text.slice(start, end), FEWEST_LETTERS)) runs.push({ start, end });
      start = after(OTHER_ESCAPE, text, end);
    }
  });
  return runs;
}

/** Makes a search for the last of `runs` that a place overlaps. */
export function runFinder(runs: readonly Range[]): (place: Range) => Range | undefined {
  const starts = runs.map(({ start }) => start);
  return ({ start, end }) => {
    const run = runs[indexAtOrAfter(starts, end) - 1];
    return run && run.end > start ? run : undefined;
  };
}

/** The first place from `index` that is inside no escape. */
function cutNear(text: string, index: number): number {
  return index + text.slice(index, index + KEPT_AT_EACH_END / 4).search(/(?<=[A-Za-z\d]{7})[A-Za-z\d]|$/);
}

/** The text without the middle of each run. */
export function withShortRuns(raw: string, runs: readonly Range[]): View {
  const cuts: number[] = [];
  const shifts: number[] = [];
  let text = '';
  let copied = 0;
  for (const { start, end } of runs) {
    if (end - start < 3 * KEPT_AT_EACH_END) continue;
    text += raw.slice(copied, cutNear(raw, start + KEPT_AT_EACH_END));
    copied = cutNear(raw, end - KEPT_AT_EACH_END);
    cuts.push(text.length);
    shifts.push(copied - text.length);
  }
  return {
    text: text + raw.slice(copied),
    rawOffset: (offset) => offset + (shifts[indexAtOrAfter(cuts, offset) - 1] ?? 0),
  };
}
