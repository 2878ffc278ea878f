import { type Boundary, joinsLeft, joinsRight, rightIsOpen } from './boundaries.js';
import { fold, isAlphanumeric, isDigit } from './characters.js';
import {
  decode,
  decodeEscape,
  escapeAt,
  isUnfinishedEscape,
  startsEscape,
  startsWithStrayBackslash,
} from './escapes.js';
import { mayHave, StartFilter } from './start-filter.js';
import { TrieNode } from './trie.js';

export interface Term {
  /** The result of `matchKey`, or of `spacedKey` when `spaced`. */
  key: string;
  boundary: Boundary;
  /** A number that may be grouped in any way. It is matched from its first letter or digit to its last. */
  spaced: boolean;
}

export interface Match<T> {
  start: number;
  end: number;
  /** The terms that read the same once case, escapes and spacing are set aside, oldest first. */
  terms: T[];
}

export interface ScanOptions {
  from?: number;
  /** No match starts here or later. */
  to?: number;
  /** More text may follow. */
  open?: boolean;
  /** A match ended at `from`, which makes it a boundary. */
  afterMatch?: boolean;
}

const UNDECIDED = Symbol('undecided');
type Outcome<T> = Match<T> | typeof UNDECIDED | undefined;

const SPACE = 0x20;
const GROUP_SEPARATORS = new Set([...' .-()/'].map((char) => char.charCodeAt(0)));
const MAX_GROUP_GAP = 3;
const MAX_SPACE_RUN = 80;
/** Shared until the first term comes, as most conversations never have one. */
const EMPTY_FILTER = new StartFilter();

/** Printable ASCII without a character that may start an escape. */
const PLAIN_WORDS = /^[ -$'-[\]-~]*$/;

export function matchKey(value: string): string {
  if (PLAIN_WORDS.test(value) && !value.includes('  ')) return value.toLowerCase();
  const plain = decode(value);
  const folded = plain.replace(/[^!-@a-z]/g, (char) => String.fromCharCode(fold(char.charCodeAt(0))));
  return folded.replace(/ {2,}/g, ' ');
}

export function spacedKey(value: string): string {
  return decode(value)
    .replace(/[^A-Za-z0-9]/g, '')
    .toLowerCase();
}

/** The filter knows a term by so many of its first characters, each as seven bits. */
const START_LENGTH = 4;
const START_MASK = 2 ** (7 * START_LENGTH) - 1;
/** Stands for the start of an escape. */
const UNKNOWN = -1;
const PLAIN_ASCII = Int8Array.from({ length: 0x80 }, (_, code) => (startsEscape(code) ? UNKNOWN : fold(code)));

const BACKSLASH = 0x5c;
const TWO_CHARACTERS = 0x3fff;
const TWO_SPACES = (SPACE << 7) | SPACE;

function extended(start: number, code: number): number {
  return ((start << 7) | (code & 0x7f)) & START_MASK;
}

/** One of 32 bits, chosen by the first two characters. */
function pairBit(start: number): number {
  return 1 << (Math.imul(start >> (7 * (START_LENGTH - 2)), 0x9e3779b1) >>> 27);
}

/** Finds many terms in one pass, whatever their case, escapes or spacing, in whole texts and in unfinished ones. */
export class Matcher<T extends Term> {
  readonly #plain = new TrieNode<T>('');
  readonly #spaced = new TrieNode<T>('');
  /** Marks how plain terms begin, which rules out most places in a text without a walk down the tree. */
  #filter = EMPTY_FILTER;
  /** A bit for each length of term that is less than `START_LENGTH`. */
  #shortLengths = 0;
  /** The `pairBit` of each way in which those terms may begin. */
  #shortPairs = 0;
  #spacedMayStartWithLetter = false;

  get empty(): boolean {
    return !this.#plain.firstChild && !this.#spaced.firstChild;
  }

  add(term: T): void {
    const { key } = term;
    if (this.#filter === EMPTY_FILTER) this.#filter = new StartFilter();
    (term.spaced ? this.#spaced : this.#plain).insert(key, term);
    if (term.spaced) this.#spacedMayStartWithLetter ||= !isDigit(key.charCodeAt(0));
    else {
      let start = 0;
      for (let index = 0; index < Math.min(key.length, START_LENGTH); index++)
        start = extended(start, key.charCodeAt(index));
      this.#filter.add(start);
      if (key.length >= START_LENGTH) return;
      this.#shortLengths |= 1 << key.length;
      this.#shortPairs |= key.length < 2 ? -1 : pairBit(start << (7 * (START_LENGTH - key.length)));
    }
  }

  /** The leftmost, longest matches. `stop` is where to go on: before the end only if the rest is undecided. */
  scan(text: string, options: ScanOptions = {}): { matches: Match<T>[]; stop: number } {
    const { from = 0, to = text.length, open = false } = options;
    const matches: Match<T>[] = [];
    let lastEnd = options.afterMatch ? from : -1;
    let index = from;
    while (index < to) {
      index = this.#nextStart(text, index, to, open);
      if (index === to) break;
      const outcome = this.#matchAt(text, index, open, index === lastEnd);
      if (outcome === UNDECIDED) break;
      if (outcome) {
        matches.push(outcome);
        lastEnd = outcome.end;
      }
      index = outcome ? outcome.end : index + 1;
    }
    return { matches, stop: index };
  }

  /** The first place from `from` where a term might start, or else `to`. */
  #nextStart(text: string, from: number, to: number, open: boolean): number {
    const { words } = this.#filter;
    const shortPairs = this.#shortPairs;
    const spaced = this.#spaced.firstChild && this.#spaced;
    const spacedMayStartWithLetter = this.#spacedMayStartWithLetter;
    const { length } = text;
    // What has not arrived is as unknown as what an escape stands for.
    const pastEnd = open ? BACKSLASH : 0;
    let start = 0;
    /** Up to here, an escape or a run of spaces keeps the next characters from telling how a term would begin. */
    let unsureUntil = -1;
    for (let ahead = from; ahead < to + START_LENGTH - 1; ahead++) {
      const written = ahead < length ? text.charCodeAt(ahead) : pastEnd;
      const code = written < 0x80 ? (PLAIN_ASCII[written] as number) : fold(written);
      start = extended(start, code);
      if (code === UNKNOWN || (start & TWO_CHARACTERS) === TWO_SPACES) unsureUntil = ahead;
      const index = ahead - START_LENGTH + 1;
      if (index < from) continue;
      if (index <= unsureUntil) {
        if (this.#mayStartWith(text.charCodeAt(index))) return index;
      } else if (mayHave(words, start) || ((shortPairs & pairBit(start)) !== 0 && this.#mayStartShortTerm(start)))
        return index;
      const first = start >> (7 * (START_LENGTH - 1));
      if (spaced && (spacedMayStartWithLetter || isDigit(first)) && spaced.child(first)) return index;
    }
    return to;
  }

  #mayStartWith(written: number): boolean {
    return startsEscape(written) || this.#plain.child(fold(written)) !== undefined;
  }

  #mayStartShortTerm(start: number): boolean {
    for (let length = 1; length < START_LENGTH; length++) {
      if (this.#shortLengths & (1 << length) && mayHave(this.#filter.words, start >> (7 * (START_LENGTH - length))))
        return true;
    }
    return false;
  }

  #matchAt(text: string, start: number, open: boolean, afterMatch: boolean): Outcome<T> {
    const { found, undecided } = this.#candidates(text, start, open);
    if (undecided) return UNDECIDED;
    if (found.length > 1) found.sort((a, b) => b.end - a.end);
    for (const match of found) {
      const { boundary } = match.terms[0] as T;
      if (!afterMatch && joinsLeft(boundary, text, start)) continue;
      if (open && rightIsOpen(boundary, text, match.end)) return UNDECIDED;
      if (!joinsRight(boundary, text, match.end)) return match;
      // Two terms that touch are each other's boundary.
      const next = this.#candidates(text, match.end, open);
      if (next.found.length > 0) return match;
      if (next.undecided) return UNDECIDED;
    }
    return undefined;
  }

  #candidates(text: string, start: number, open: boolean): { found: Match<T>[]; undecided: boolean } {
    const found: Match<T>[] = [];
    const plainRanOut = walk(this.#plain, text, start, open, false, found);
    const spacedRanOut = walk(this.#spaced, text, start, open, true, found);
    return { found, undecided: open && (plainRanOut || spacedRanOut) };
  }
}

/** Adds every term that the text spells from `start` to `found`. True when the text ran out before the tree did. */
function walk<T>(root: TrieNode<T>, text: string, start: number, open: boolean, spaced: boolean, found: Match<T>[]) {
  let node = root;
  let offset = 0;
  let skipped = 0;
  let previous = 0;
  for (let index = start; offset < node.label.length || node.firstChild; ) {
    if (index >= text.length) return true;
    let code = text.charCodeAt(index);
    const written = startsEscape(code) ? escapeAt(text, index) : undefined;
    if (written && index === start && startsWithStrayBackslash(written)) return false;
    if (written) code = decodeEscape(written).charCodeAt(0);
    else if (open && startsEscape(code) && isUnfinishedEscape(text, index)) return true;
    index += written?.length ?? 1;
    code = fold(code);

    if (spaced ? node !== root && !isAlphanumeric(code) : code === SPACE && previous === SPACE) {
      if (++skipped > (spaced ? MAX_GROUP_GAP : MAX_SPACE_RUN) || !GROUP_SEPARATORS.has(code)) return false;
      continue;
    }
    skipped = 0;
    previous = code;

    if (offset === node.label.length) {
      const child = node.child(code);
      if (!child) return false;
      node = child;
      offset = 0;
    } else if (node.label.charCodeAt(offset) !== code) return false;
    if (++offset === node.label.length && node.values) found.push({ start, end: index, terms: node.values });
  }
  return false;
}
