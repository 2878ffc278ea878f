import { type Recurrence, recurrenceOf } from './recurrence.js';
import { type MappingTerm, termOf } from './restore/terms.js';
import { candidateFor } from './stand-ins/candidate.js';
import { type Draft, PICKY_ATTEMPTS } from './stand-ins/form.js';
import { KeyedRandom, scopeKey } from './stand-ins/keyed-random.js';
import { Matcher } from './text/matcher.js';
import { SeenWords } from './text/seen-words.js';
import type { Mapping } from './types.js';

export interface WatchedTerm extends MappingTerm {
  recurrence: Recurrence;
}

interface Entry {
  original: WatchedTerm;
  standIn: MappingTerm;
}

/** A new mapping, or a credential that is no longer known to the system prompt alone. It can be shared by ledgers. */
export type LedgerChange = Entry | { systemOnly: Mapping } | { released: string };

export function watchedTerm(mapping: Mapping): WatchedTerm {
  const { key, spaced, boundary } = termOf(mapping, 'original');
  return { mapping, key, spaced, boundary, recurrence: recurrenceOf(mapping.type, key) };
}

function entryOf(mapping: Mapping): Entry {
  return { original: watchedTerm(mapping), standIn: termOf(mapping, 'standIn') };
}

/** The mappings of one conversation. It never changes an assignment, and never gives two values one stand-in. */
export class Ledger {
  readonly seen = new SeenWords();
  readonly standIns = new Matcher<MappingTerm>();
  /** The values that are masked wherever they recur. */
  readonly originals = new Matcher<WatchedTerm>();
  readonly changed = new Set<Mapping>();
  readonly journal: LedgerChange[] = [];
  readonly #byOriginal = new Map<string, Mapping>();
  readonly #issued = new Set<string>();
  /** From a stand-in's match key to its value's: other spellings of a stand-in are kept for the same value. */
  readonly #owners = new Map<string, string>();
  readonly #fixedBytes = new Map<string, string>();
  readonly #secret: Buffer;
  readonly #scope: string;
  #key: string | undefined;

  constructor(secret: Buffer, scope: string, known: readonly Mapping[]) {
    this.#secret = secret;
    this.#scope = scope;
    for (const mapping of known) {
      const earlier = this.#byOriginal.get(mapping.original);
      if (earlier?.standIn !== mapping.standIn) this.#record(entryOf({ ...mapping }));
      else if (!mapping.systemOnly) delete earlier.systemOnly;
    }
  }

  /** The mapping of `original`, made now if it is new. */
  assign(type: string, original: string, system: boolean): Mapping {
    const mapping = this.#byOriginal.get(original) ?? this.#create(type, original, system);
    if (mapping.systemOnly && !system) this.apply({ released: original });
    return mapping;
  }

  apply(change: LedgerChange): void {
    this.journal.push(change);
    if ('released' in change) {
      const mapping = this.#byOriginal.get(change.released) as Mapping;
      delete mapping.systemOnly;
      this.changed.add(mapping);
      return;
    }
    // Only a system-only mapping is ever altered, so each ledger has its own copy of those.
    const entry = 'systemOnly' in change ? entryOf({ ...change.systemOnly }) : change;
    this.#record(entry);
    this.changed.add(entry.original.mapping);
  }

  /** Takes over a mapping from an earlier request, unless one of its sides is in use. */
  adopt(mapping: Mapping): void {
    if (!this.#byOriginal.has(mapping.original)) this.#claim({ ...mapping }, false);
  }

  /** From now on the value is masked where it recurs, unless it is an ordinary word. */
  watchFor(original: WatchedTerm): void {
    if (original.recurrence !== 'never') this.originals.add(original);
  }

  #create(type: string, original: string, system: boolean): Mapping {
    for (let attempt = 0; ; attempt++) {
      const implied: Mapping[] = [];
      const draft: Draft = {
        attempt,
        random: (seed) => this.#random(`${type}\0${attempt}\0${seed}`),
        fixed: (seed) => this.#fixed(seed),
        part: (partType, value) => this.assign(partType, value, system).standIn,
        imply: (value, standIn) => implied.push({ type, original: value, standIn }),
      };
      const mapping: Mapping = { type, original, standIn: candidateFor(type, original, draft) };
      if (type === 'SECRET' && system) mapping.systemOnly = true;
      if (!this.#claim(mapping, attempt < PICKY_ATTEMPTS)) continue;
      for (const extra of implied) if (!this.#byOriginal.has(extra.original)) this.#claim(extra, true);
      return this.#byOriginal.get(original) as Mapping;
    }
  }

  #claim(mapping: Mapping, picky: boolean): boolean {
    if (this.#issued.has(mapping.standIn)) return false;
    const { original, standIn } = entryOf(mapping);
    const owner = this.#owners.get(standIn.key);
    if (standIn.key === original.key || (owner !== undefined && owner !== original.key)) return false;
    if (owner === undefined && picky && this.seen.hasAllWordsOf(mapping.standIn)) return false;
    this.apply(mapping.systemOnly ? { systemOnly: mapping } : { original, standIn });
    return true;
  }

  #record({ original, standIn }: Entry): void {
    const { mapping } = original;
    if (!this.#byOriginal.has(mapping.original)) this.#byOriginal.set(mapping.original, mapping);
    this.#issued.add(mapping.standIn);
    this.#owners.set(standIn.key, original.key);
    this.standIns.add(standIn);
    this.watchFor(original);
  }

  #fixed(seed: string): string {
    const bytes = this.#fixedBytes.get(seed) ?? this.#random(`\0${seed}`).head;
    this.#fixedBytes.set(seed, bytes);
    return bytes;
  }

  #random(label: string): KeyedRandom {
    this.#key ??= scopeKey(this.#secret, this.#scope);
    return new KeyedRandom(this.#key, label);
  }
}
