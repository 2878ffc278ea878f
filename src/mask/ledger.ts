import { type Recurrence, recurrenceOf } from './recurrence.js';
import { pairsOf, Reservations } from './reservations.js';
import { nameFormsOf } from './restore/name-forms.js';
import { type MappingTerm, termOf } from './restore/terms.js';
import { formType, publicType } from './span-types.js';
import { candidateFor } from './stand-ins/candidate.js';
import { type Draft, PICKY_ATTEMPTS } from './stand-ins/form.js';
import { KeyedRandom } from './stand-ins/keyed-random.js';
import { Matcher } from './text/matcher.js';
import { SeenWords } from './text/seen-words.js';
import type { Mapping } from './types.js';

export interface WatchedTerm extends MappingTerm {
  recurrence: Recurrence;
}

/** A shorter one is too often a word or an abbreviation. */
const SHORTEST_LOGIN = 6;

interface Entry {
  original: WatchedTerm;
  standIn: MappingTerm;
  /** Made when the entry is first recorded. */
  forms?: { standIns: readonly MappingTerm[]; logins: readonly WatchedTerm[] };
}

/** A new mapping, or a credential that is no longer known to the system prompt alone. It can be shared by ledgers. */
export type LedgerChange = Entry | { systemOnly: Mapping } | { released: string };

export function watchedTerm(mapping: Mapping): WatchedTerm {
  const { key, spaced, boundary } = termOf(mapping, 'original');
  return { mapping, key, spaced, boundary, recurrence: recurrenceOf(mapping.type, key) };
}

function entryOf(mapping: Mapping): Entry {
  const original = watchedTerm(mapping);
  return { original, standIn: termOf(mapping, 'standIn', original.spaced) };
}

/** A login that was restored comes back in the output of the command that used it, so it is watched for too. */
function formsOf(name: Mapping): NonNullable<Entry['forms']> {
  const standIns = nameFormsOf(name);
  const logins = standIns
    .filter(({ isLogin, mapping }) => isLogin && mapping.original.length >= SHORTEST_LOGIN)
    .map(({ mapping, spaced, boundary, derivedFrom }): WatchedTerm => {
      return { mapping, key: mapping.original.toLowerCase(), spaced, boundary, derivedFrom, recurrence: 'always' };
    });
  return { standIns, logins };
}

function mappingOf(type: string, original: string, standIn: string, system: boolean): Mapping {
  return type === 'SECRET' && system ? { type, original, standIn, systemOnly: true } : { type, original, standIn };
}

/** The mappings of one conversation. It never changes an assignment, and never gives two values one stand-in. */
export class Ledger {
  readonly seen = new SeenWords();
  readonly standIns = new Matcher<MappingTerm>();
  /** The values that are masked wherever they recur. */
  readonly originals = new Matcher<WatchedTerm>();
  /** All that those two have been given, in order. */
  readonly terms: MappingTerm[] = [];
  readonly changed = new Set<Mapping>();
  readonly journal: LedgerChange[] = [];
  /** How often a reservation has changed the fate of a candidate. */
  overruled = 0;
  readonly #byOriginal = new Map<string, Mapping>();
  readonly #issued = new Map<string, Mapping>();
  readonly #reserved = new Reservations();
  /** From a stand-in's match key to its value's: other spellings of a stand-in are kept for the same value. */
  readonly #owners = new Map<string, string>();
  readonly #fixedBytes = new Map<string, string>();
  readonly #keyOfScope: () => string;
  #key: string | undefined;

  constructor(keyOfScope: () => string, known: readonly Mapping[]) {
    this.#keyOfScope = keyOfScope;
    for (const mapping of known) {
      const earlier = this.#byOriginal.get(mapping.original);
      if (earlier?.standIn !== mapping.standIn) this.#record(entryOf({ ...mapping }));
      else if (!mapping.systemOnly) delete earlier.systemOnly;
    }
  }

  /** The mapping of `original`, made now if it is new. */
  assign(type: string, original: string, system: boolean): Mapping {
    // A copy, since a slice of a string keeps the whole of it in memory.
    const mapping = this.#byOriginal.get(original) ?? this.#create(type, structuredClone(original), system);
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

  /** Keeps a mapping of an earlier request for its value, unless one of its sides is in use. */
  reserve(mapping: Mapping): void {
    if (!this.#byOriginal.has(mapping.original)) this.#reserved.add(mapping, (key) => this.#owners.get(key));
  }

  /** Like `reserve` before any value was assigned. False, with nothing done, where that could have changed one. */
  reserveLate(mapping: Mapping): boolean {
    const agrees = pairsOf(mapping).every(({ pair: { original, standIn }, key, owner }) => {
      const issued = this.#byOriginal.get(original)?.standIn ?? standIn;
      const reserved = this.#reserved.standInFor(original) ?? standIn;
      const isFree = (this.#owners.get(key) ?? owner) === owner && !this.#reserved.withholds(key, owner);
      return issued === standIn && reserved === standIn && isFree;
    });
    if (!agrees || !this.holds(mapping)) return false;
    this.#reserved.add(mapping, () => undefined);
    return true;
  }

  /** Takes over the value of an earlier mapping, with that stand-in if it was reserved. */
  adopt({ type, original, systemOnly = false }: Mapping): void {
    if (!this.#byOriginal.has(original)) this.#create(type, original, systemOnly);
  }

  /** Gives a value this very stand-in, if both are free. */
  offer(type: string, original: string, standIn: string, system: boolean): void {
    if (!this.#byOriginal.has(original))
      this.#claim(mappingOf(publicType(type), structuredClone(original), structuredClone(standIn), system), false);
  }

  holds({ original, standIn }: Mapping): boolean {
    return this.#issued.get(standIn)?.original === original;
  }

  isSystemOnly(standIn: string): boolean {
    return this.#issued.get(standIn)?.systemOnly ?? false;
  }

  /** Whether a change that was made without regard to the reservations keeps to them. */
  allows(change: LedgerChange): boolean {
    if (this.#reserved.empty || 'released' in change) return true;
    return this.#keepsReservations('systemOnly' in change ? entryOf(change.systemOnly) : change);
  }

  /** From now on the value is masked where it recurs, unless it is an ordinary word. */
  watchFor(original: WatchedTerm): void {
    if (original.recurrence === 'never') return;
    this.originals.add(original);
    this.terms.push(original);
  }

  #create(spanType: string, original: string, system: boolean): Mapping {
    const reserved = this.#reserved.standInFor(original);
    const type = publicType(spanType);
    const form = formType(spanType, reserved);
    // A reserved stand-in is derived again where it can be, since its parts come with the derivation.
    for (let attempt = 0; ; attempt++) {
      if (attempt === PICKY_ATTEMPTS && reserved !== undefined) {
        this.overruled++;
        if (this.#claim(mappingOf(type, original, reserved, system), false)) break;
        this.#reserved.giveUp(original);
      }
      const implied: Mapping[] = [];
      const draft: Draft = {
        attempt,
        random: (seed) => this.#random(`${type}\0${attempt}\0${seed}`),
        fixed: (seed) => this.#fixed(seed),
        part: (partType, value) => this.assign(partType, value, system).standIn,
        imply: (value, standIn) => implied.push({ type, original: value, standIn }),
      };
      const mapping = mappingOf(type, original, candidateFor(form, original, draft), system);
      if (!this.#claim(mapping, attempt < PICKY_ATTEMPTS)) continue;
      for (const extra of implied) if (!this.#byOriginal.has(extra.original)) this.#claim(extra, true);
      break;
    }
    return this.#byOriginal.get(original) as Mapping;
  }

  #claim(mapping: Mapping, picky: boolean): boolean {
    if (this.#issued.has(mapping.standIn)) return false;
    const entry = entryOf(mapping);
    const { original, standIn } = entry;
    const owner = this.#owners.get(standIn.key);
    if (standIn.key === original.key || (owner !== undefined && owner !== original.key)) return false;
    const standsInText = owner === undefined && picky && this.seen.hasAllWordsOf(mapping.standIn);
    const isFree = this.#reserved.standInFor(mapping.original) === mapping.standIn || !standsInText;
    const isClaimed = isFree && this.#keepsReservations(entry);
    if (isClaimed === standsInText) this.overruled++;
    if (isClaimed) this.apply(mapping.systemOnly ? { systemOnly: mapping } : entry);
    return isClaimed;
  }

  #keepsReservations({ original, standIn }: Entry): boolean {
    if (this.#reserved.withholds(standIn.key, original.key)) return false;
    const { mapping } = original;
    return (this.#reserved.standInFor(mapping.original) ?? mapping.standIn) === mapping.standIn;
  }

  #record(entry: Entry): void {
    const { original, standIn } = entry;
    const { mapping } = original;
    if (!this.#byOriginal.has(mapping.original)) this.#byOriginal.set(mapping.original, mapping);
    this.#issued.set(mapping.standIn, mapping);
    this.#owners.set(standIn.key, original.key);
    this.#watchForStandIn(standIn);
    this.watchFor(original);
    if (mapping.type !== 'PERSON' || !mapping.original.includes(' ')) return;
    entry.forms ??= formsOf(mapping);
    for (const form of entry.forms.standIns) this.#watchForStandIn(form);
    for (const login of entry.forms.logins) this.watchFor(login);
  }

  #watchForStandIn(standIn: MappingTerm): void {
    this.standIns.add(standIn);
    this.terms.push(standIn);
  }

  #fixed(seed: string): string {
    const bytes = this.#fixedBytes.get(seed) ?? this.#random(`\0${seed}`).head;
    this.#fixedBytes.set(seed, bytes);
    return bytes;
  }

  #random(label: string): KeyedRandom {
    this.#key ??= this.#keyOfScope();
    return new KeyedRandom(this.#key, label);
  }
}
