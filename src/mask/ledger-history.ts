import type { Ledger } from './ledger.js';
import type { WrittenPiece } from './piece-cache.js';
import { Matcher, type Term } from './text/matcher.js';
import type { Sketched } from './text/seen-words.js';
import { probesOf } from './text/sketch.js';

/** Past either of these, to mask a piece again is as quick as to check it. */
const MOST_TERMS = 2048;
const MOST_NEAR_MISSES = 64;
/** How many conversations that share a piece can each go on from their own last turn. */
const MOST_STATES_KEPT = 8;
/** How much text on either side decides whether a term stands as a value. */
const MARGIN = 64;

/** The named states that a ledger went through. A piece masked in one of them is good until a later value touches it. */
export class LedgerHistory {
  readonly #ledger: Ledger;
  /** How many terms the ledger had in each state. */
  readonly #lengths = new Map<string, number>();
  /** For each of the ledger's terms, once it has been asked about. */
  readonly #probes = new Map<Term, number[]>();
  #recent: { from: number; terms: { term: Term; probes: number[] }[] } = { from: 0, terms: [] };
  #latest: string | undefined;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  get latest(): string | undefined {
    return this.#latest;
  }

  /** Names the ledger as it is now. */
  mark(state: string | undefined): void {
    this.#latest = state;
    if (state !== undefined) this.#lengths.set(state, this.#ledger.terms.length);
  }

  /** For a change that the ledger's terms do not show. */
  forget(): void {
    this.#lengths.clear();
  }

  /** Whether what was once written for `text` is still right. If so, that is noted for the next turn. */
  confirm(written: WrittenPiece, text: Sketched): boolean {
    const { holdsIn, holdsFrom } = written;
    const state = holdsIn.findLast((earlier) => this.#lengths.has(earlier)) ?? holdsFrom;
    if (!this.leftAlone(state, written, text)) return false;
    if (this.#latest === undefined || state === this.#latest) return true;
    // The state that this conversation has left makes room before another conversation's does.
    if (holdsIn.length === MOST_STATES_KEPT) holdsIn.splice(Math.max(0, holdsIn.indexOf(state as string)), 1);
    holdsIn.push(this.#latest);
    return true;
  }

  /** Whether the ledger was once in `state`, and no value or stand-in added since stands in the text, masked or not. */
  leftAlone(state: string | undefined, { maskedText }: WrittenPiece, text: Sketched): boolean {
    const length = state === undefined ? undefined : this.#lengths.get(state);
    const now = this.#ledger.terms.length;
    if (length === undefined || now - length > MOST_TERMS) return false;
    return length === now || !(this.#touches(length, text) || (maskedText && this.#touches(length, maskedText)));
  }

  #touches(since: number, { text, sketch }: Sketched): boolean {
    let suspects: Matcher<Term> | undefined;
    for (const { term, probes } of this.#termsSince(since)) {
      if (!sketch.mayHold(probes)) continue;
      suspects ??= new Matcher();
      // Without boundaries, since a neighbour that is masked makes one.
      suspects.add({ key: term.key, spaced: term.spaced, boundary: 'none' });
    }
    return suspects !== undefined && this.#standsIn(text, suspects);
  }

  /** Sam is spelt in "the same", but is no value there. */
  #standsIn(text: string, terms: Matcher<Term>): boolean {
    const { originals, standIns } = this.#ledger;
    const { matches } = terms.scan(text);
    if (matches.length > MOST_NEAR_MISSES) return true;
    return matches.some(({ start, end }) => {
      const from = Math.max(0, start - MARGIN);
      const around = text.slice(from, end + MARGIN);
      return [originals, standIns].some((matcher) =>
        matcher.scan(around).matches.some((match) => from + match.start < end && from + match.end > start),
      );
    });
  }

  /** Nearly all the pieces of a request ask for the same ones. */
  #termsSince(from: number): { term: Term; probes: number[] }[] {
    const { terms } = this.#ledger;
    if (this.#recent.from === from && from + this.#recent.terms.length === terms.length) return this.#recent.terms;
    const probed = terms.slice(from).map((term) => {
      const probes = this.#probes.get(term) ?? probesOf(term.key);
      this.#probes.set(term, probes);
      return { term, probes };
    });
    this.#recent = { from, terms: probed };
    return probed;
  }
}
