import { decodeEscape, JSON_ESCAPE } from '../../mask/text/escapes.js';
import type { Range } from '../../wire/ranges.js';
import { splice } from '../../wire/splice.js';
import type { Removal } from '../cut/carry-over.js';
import { NOTICE } from '../cut/notice.js';

/** How much is compared on each side of a notice. A stream waits for what comes after, so that side is short. */
export const REACH = { before: 1000, after: 200 };

/** A text that was cut, between the texts that the model saw beside its notice. */
export interface Reading {
  before: string;
  text: string;
  after: string;
  /** It is spelt as inside a JSON string. */
  escaped: boolean;
}

/** One cut, as plain JSON. A tool may wrap a file in JSON or number its lines, so there are several readings of it. */
export interface Original {
  /** What was put before the notice. */
  lead: string;
  /** The likeliest first. */
  readings: Reading[];
}

/** Such as `   12\t`, `12→`, `00012| ` and `L12: `. */
export const LINE_NUMBER = /^ *L?\d+(?:\t|→| ?\| ?|: ?)/gm;
const MOST_DECODINGS = 3;

export function decodeJson(source: string): string {
  return source.replace(JSON_ESCAPE, decodeEscape);
}

/** The cuts of one text. `ranges` are those that were asked for; a removal may be wider, to take a whole value. */
export function originalsOf(text: string, ranges: readonly Range[], removals: readonly Removal[]): Original[] {
  const shown = splice(
    text,
    ranges.map((range) => ({ ...range, text: NOTICE })),
  );
  let growth = 0;
  return removals.flatMap(({ removed, notice, before, after }, index) => {
    if (!notice.endsWith(NOTICE)) return [];
    const { start, end } = ranges[index] ?? { start: 0, end: 0 };
    const at = start + growth;
    growth += NOTICE.length - (end - start);
    const inSource = readingOf(shown.slice(0, at), text.slice(start, end), shown.slice(at + NOTICE.length));
    const spellings = spellingsOf(inSource, removed) ?? [readingOf(before, removed, after)];
    const readings = spellings.flatMap((reading) => [...withoutLineNumbers(reading), reading]);
    // A slice would keep the whole request in memory for as long as the reply lasts.
    return structuredClone({ lead: notice.slice(0, -NOTICE.length), readings });
  });
}

function readingOf(before: string, text: string, after: string): Reading {
  return { before: before.slice(-REACH.before), text, after: after.slice(0, REACH.after), escaped: false };
}

/** The reading with JSON's escapes undone once, twice and so on, if `removed` is among the results. */
function spellingsOf(inSource: Reading, removed: string): Reading[] | undefined {
  const levels = [inSource];
  for (let last = inSource; levels.length <= MOST_DECODINGS; levels.push(last)) {
    const { before, text, after } = last;
    last = readingOf(decodeJson(before), decodeJson(text), decodeJson(after));
    if (last.before === before && last.text === text && last.after === after) break;
  }
  const depth = levels.findIndex(({ text }) => text === removed);
  if (depth < 0) return undefined;
  const escaped = levels.slice(0, depth).map((level) => ({ ...level, escaped: true }));
  return [...levels.slice(depth), ...escaped.reverse()];
}

/** Nothing, unless each line of the cut text has a number. */
function withoutLineNumbers(reading: Reading): Reading[] {
  const { before, text, after } = reading;
  const whole = before + text + after;
  const [start, end] = [before.length, before.length + text.length];
  const numbers = Array.from(whole.matchAll(LINE_NUMBER), ({ index, 0: number }) => ({
    start: index,
    end: index + number.length,
  }));
  const lineStart = before.lastIndexOf('\n') + 1;
  const own = numbers.filter((number) => number.start >= lineStart && number.start <= end);
  if (own.length < text.split('\n').length) return [];
  const moved = (at: number): number =>
    numbers.reduce((left, number) => left - Math.max(0, Math.min(at, number.end) - number.start), at);
  const plain = whole.replace(LINE_NUMBER, '');
  const [from, to] = [moved(start), moved(end)];
  return [{ ...reading, before: plain.slice(0, from), text: plain.slice(from, to), after: plain.slice(to) }];
}
