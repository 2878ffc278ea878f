import type { Field } from '../content/content.js';
import { isProse } from '../detect/wrappers/unwrap.js';
import { codePointCounter } from '../wire/code-points.js';
import { type Range, union } from '../wire/ranges.js';
import { findCuts, type Rescore } from './cut/find-cuts.js';
import { insideStrings, isJson, type MayCut } from './cut/inside-strings.js';
import { excerptWithout, type Passage, type Span, spansAt, wholeField } from './passage.js';
import { flaggedRanges, type Verdict } from './verdict.js';

/** Where a flagged stretch stands in the request as it came. `start` and `end` (excluded) count code points. */
export interface Location extends Range {
  path: string;
}

const LONGEST_PATH = 120;
/** Keys, ids and tags are spared where that is enough, since the provider checks them. */
const NARROWINGS: MayCut[] = [isProse, (string, isValue) => isValue || isProse(string)];

export function flaggedSpans(passage: Passage, verdict: Verdict): Span[] {
  return trimmed(spansAt(passage, flaggedRanges(verdict)));
}

/** The least that must go for a flagged passage to be safe. It depends on that passage alone, so every turn agrees. */
export async function spansToCut(passage: Passage, verdict: Verdict, rescore: Rescore): Promise<Span[]> {
  const cuts = await findCuts(passage.text, verdict, rescore);
  if (cuts) {
    const found = trimmed(spansAt(passage, cuts));
    if (![...byField(found).keys()].some((field) => field.key !== undefined || isJson(field))) return found;
    for (const mayCut of NARROWINGS) {
      const narrowed = [...byField(found)].flatMap(([field, ranges]) => narrow(field, ranges, mayCut));
      if (narrowed.length === 0) continue;
      if ((await rescore(excerptWithout(passage, byField(narrowed)).text)).isSafe) return narrowed;
    }
  }
  return allOf(passage);
}

/** The spans that take a passage out whole. */
export function allOf(passage: Passage): Span[] {
  const all = [...byField(passage.spans)].flatMap(([field, ranges]) =>
    isJson(field) ? [wholeField(field)] : trimmed(ranges.map((range) => ({ field, ...range }))),
  );
  // Beside a message's text stand links and tags that the provider needs.
  const prose = all.filter(({ field }) => field.key === undefined || isProse(field.text));
  return prose.length > 0 ? prose : all;
}

function narrow(field: Field, ranges: readonly Range[], mayCut: MayCut): Span[] {
  const spared = field.key !== undefined && !mayCut(field.text, true);
  const inside = insideStrings(field.text, ranges, mayCut) ?? (spared || field.json ? [] : ranges);
  return inside.map((range) => ({ field, ...range }));
}

function trimmed(spans: readonly Span[]): Span[] {
  return spans.flatMap(({ field, start, end }) => {
    const text = field.text.slice(start, end);
    const from = end - text.trimStart().length;
    return from < end ? [{ field, start: from, end: start + text.trimEnd().length }] : [];
  });
}

export function byField(spans: readonly Span[]): Map<Field, Range[]> {
  const lists = new Map<Field, Range[]>();
  for (const { field, ...range } of spans) {
    if (!lists.has(field)) lists.set(field, []);
    lists.get(field)?.push(range);
  }
  return new Map([...lists].map(([field, ranges]) => [field, union(ranges)]));
}

export function locationsOf(spans: readonly Span[]): Location[] {
  return [...byField(spans)].flatMap(([{ text, exactPath }, ranges]) => {
    const count = codePointCounter(text);
    const path = exactPath.length > LONGEST_PATH ? `${exactPath.slice(0, LONGEST_PATH)}...` : exactPath;
    return ranges.map(({ start, end }) => ({ path, start: count(start), end: count(end) }));
  });
}

/** Such as `messages[2].content:37-99`. */
export function formatLocation({ path, start, end }: Location): string {
  return `${path}:${start}-${end}`;
}
