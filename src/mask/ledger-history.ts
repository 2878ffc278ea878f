import type { Ledger, LedgerChange } from './ledger.js';
import { nameFormsOf } from './restore/name-forms.js';
import { termOf } from './restore/terms.js';
import { Matcher, type Term } from './text/matcher.js';

/** Past either of these, to mask a piece again is as quick as to check it. */
const MOST_CHANGES = 512;
const MOST_STATES_ASKED = 4;
const MOST_NEAR_MISSES = 64;
/** How much text on either side decides whether a term stands as a value. */
const MARGIN = 64;

/** The named states that a ledger went through. A piece masked in one of them is good until a later value touches it. */
export class LedgerHistory {
  readonly #ledger: Ledger;
  readonly #journal: readonly LedgerChange[];
  readonly #lengths = new Map<string, number>();
  readonly #since = new Map<number, { terms: Matcher<Term>; length: number }>();
  #latest: string | undefined;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
    this.#journal = ledger.journal;
  }

  get latest(): string | undefined {
    return this.#latest;
  }

  /** Names the ledger as it is now. */
  mark(state: string | undefined): void {
    this.#latest = state;
    if (state !== undefined) this.#lengths.set(state, this.#journal.length);
  }

  /** For a change that the journal does not show. */
  forget(): void {
    this.#lengths.clear();
  }

  /** Whether the ledger was once in `state`, and no value or stand-in added since then stands in any of the texts. */
  leftAlone(state: string, texts: readonly string[]): boolean {
    const length = this.#lengths.get(state);
    if (length === undefined || this.#journal.length - length > MOST_CHANGES) return false;
    if (length === this.#journal.length) return true;
    const terms = this.#termsSince(length);
    return terms !== undefined && texts.every((text) => !this.#standsIn(text, terms));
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

  #termsSince(length: number): Matcher<Term> | undefined {
    if (!this.#since.has(length) && this.#since.size === MOST_STATES_ASKED) return undefined;
    const since = this.#since.get(length) ?? { terms: new Matcher(), length };
    this.#since.set(length, since);
    for (const change of this.#journal.slice(since.length)) {
      if ('released' in change) continue;
      const mapping = 'systemOnly' in change ? change.systemOnly : change.original.mapping;
      for (const pair of [mapping, ...nameFormsOf(mapping).map((form) => form.mapping)]) {
        // Without boundaries, since a neighbour that is masked makes one.
        for (const side of ['original', 'standIn'] as const)
          since.terms.add({ ...termOf(pair, side), boundary: 'none' });
      }
    }
    since.length = this.#journal.length;
    return since.terms;
  }
}
