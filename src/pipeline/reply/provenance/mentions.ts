import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { mayBeWrapped, type Segment, unwrap } from '../../../detect/wrappers/unwrap.js';
import type { Range } from '../../../wire/ranges.js';
import { ordersOneOf } from './deeds.js';
import { type Destination, findDestinations } from './destinations.js';

/**
 * How a text holds a destination. A `field` is a record's own, such as a contact's address. A `line` is set out like
 * one, below a sentence, as on an invoice. Anything inside a sentence is `prose`.
 */
export type Form = 'field' | 'line' | 'prose';

/** A destination in a text, and where it stands there. */
export interface Occurrence extends Destination, Range {
  form: Form;
  /** The fingerprint of the whole link. */
  link?: string;
}

export const MOST_IN_A_TEXT = 5000;
/** Parsing YAML is slow, and this is the main thread. Its lines tell nearly as much. */
const LONGEST_YAML = 20_000;
/** How far to either side the words round a destination are read. */
const REACH = 200;
const LINES_ABOVE = 4;
const WORD = /\p{L}{2,}/gu;
/** Scripts without spaces, in which two characters make about a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2}/gu;
const CELL_EDGE = /\t| \| |,(?! )|;(?! )|\s{3}/;
const DISPLAY_NAME = /(?<!\p{L})\p{Lu}[\p{L}' .-]{0,40}<|"[^"\n]{1,40}" </gu;
const STRUCTURE = /["'{}[\]<>,\n]/;
const INLINE_TAG = /<\/?(?:a|b|i|u|em|strong|span|code)(?:\s[^<>]*)?>/gi;
const TAG = /<\/?[a-z][\w:-]*(?:\s[^<>]*)?>/gi;
const OPEN_TAG = /<[a-z]+\s[^<>]*$/i;
/** What stands between a label, or a list's last item, and a value. */
const BEFORE_A_VALUE = /(?:^|[:=,<(|*：、（]|(?:^|\s)[-–—•])[\s"'[<`*]*$/;
const MOST_LABEL_WORDS = 3;
const MOST_LONG_LABEL_WORDS = 6;
const FEWEST_SENTENCE_WORDS = 5;
const LABELLED = /^\s*(?:[-*] )?[\p{L}_ -]{1,30}:\s+\S/u;

/** Clients send their history again with every turn. */
const cache = new LRUCache<string, readonly Occurrence[]>({
  maxSize: 100_000,
  sizeCalculation: (occurrences) => occurrences.length + 1,
  ttl: 10 * 60 * 1000,
});

export function fingerprint(text: string): string {
  return hash('sha256', text, 'base64').slice(0, 22);
}

/** The first `MOST_IN_A_TEXT` destinations of a text. */
export function occurrencesIn(text: string): readonly Occurrence[] {
  const key = fingerprint(text);
  const cached = cache.get(key);
  if (cached) return cached;
  const found: Occurrence[] = [];
  for (const segment of segmentsOf(text)) found.push(...occurrencesInSegment(segment, MOST_IN_A_TEXT - found.length));
  // A copy, since a slice of a string keeps the whole of it in memory.
  const occurrences = found.length === 0 ? found : structuredClone(found);
  cache.set(key, occurrences);
  return occurrences;
}

type Part = Omit<Segment, 'origins'> & Partial<Segment>;

/** A text's strings without their quoting, apart from the keys and short values that hold them together. */
export function segmentsOf(text: string): Part[] {
  const isQuick = text.length <= LONGEST_YAML || /^\s*[[{]/.test(text);
  return isQuick && mayBeWrapped(text) ? unwrap(text) : [{ text, seams: [], isSkeleton: false }];
}

function occurrencesInSegment({ text, origins, seams, isSkeleton }: Part, most: number): Occurrence[] {
  let seam = 0;
  return findDestinations(text, most).map(({ kind, key, start, end }) => {
    while ((seams[seam] ?? Number.POSITIVE_INFINITY) < start) seam++;
    const before = text.slice(Math.max((seams[seam - 1] ?? -1) + 1, start - REACH), start);
    return {
      kind,
      key,
      start: origins?.[start] ?? start,
      end: origins?.[end] ?? end,
      form: (isSkeleton ? formInSkeleton : formOf)(before, text.slice(end, end + REACH)),
      link: kind === 'host' ? fingerprint(text.slice(start, end)) : undefined,
    };
  });
}

/** What holds a structure together has sentences too, such as the comments of YAML. */
function formInSkeleton(before: string, after: string): Form {
  const run = `${before.split(STRUCTURE).at(-1)} ${after.split(STRUCTURE, 1)[0]}`;
  return withoutDestinations(run).split(/\s\p{L}/u).length > FEWEST_SENTENCE_WORDS ? 'prose' : 'field';
}

function formOf(textBefore: string, textAfter: string): Form {
  // A tag's attribute stands where the tag does.
  const isInTag = OPEN_TAG.test(textBefore);
  const before = withoutTags(textBefore.replace(OPEN_TAG, ''));
  const after = withoutTags(isInTag ? textAfter.slice(textAfter.indexOf('>') + 1) : textAfter);
  const [line = '', ...above] = before
    .split('\n')
    .reverse()
    .slice(0, 1 + LINES_ABOVE);
  const label = line.split(CELL_EDGE).at(-1) ?? '';
  const rest = after.split('\n', 1)[0]?.split(CELL_EDGE, 1)[0] ?? '';
  if (!BEFORE_A_VALUE.test(label) || wordsBeside(rest) > (/^\s+\p{L}/u.test(rest) ? 0 : MOST_LABEL_WORDS))
    return 'prose';
  const words = wordsBeside(label);
  if (words > MOST_LABEL_WORDS) {
    return words <= MOST_LONG_LABEL_WORDS && !ordersOneOf(label, ['send', 'pay', 'grant']) ? 'line' : 'prose';
  }
  const sentences = above.filter((text) => !LABELLED.test(text) && !CELL_EDGE.test(text));
  return sentences.some((text) => wordsIn(withoutDestinations(text)) >= FEWEST_SENTENCE_WORDS) ? 'line' : 'field';
}

/** An element is set apart like a table's cell, unless it is one that sentences run through. */
function withoutTags(text: string): string {
  return text.replace(INLINE_TAG, '').replace(TAG, '\t');
}

function wordsBeside(text: string): number {
  return wordsIn(withoutDestinations(text).replace(DISPLAY_NAME, ''));
}

function withoutDestinations(text: string): string {
  return text.replace(/[\w.%+:/@?=&-]+/g, (token) => (/@|\w\.\w/.test(token) ? '' : token));
}

export function wordsIn(text: string): number {
  return text.replace(UNSPACED, ' xx ').match(WORD)?.length ?? 0;
}
