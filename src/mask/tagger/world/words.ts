/** What is known of a word is packed into 18 bits, by training/tagger/world/lexicon.py. */
export const GIVEN = 1;
export const SURNAME = 2;
const PLACE = 4;
export const ON_ANY_LIST = GIVEN | SURNAME | PLACE;
/** From 0 (rare) to 3 (everyday). */
export const frequency = (facts: number) => (facts >> 3) & 3;
/** Where a word in Latin letters is far more frequent than elsewhere. For Han, which dictionary has it and as what. */
export const home = (facts: number) => (facts >> 5) & 3;
export const Home = { shared: 0, english: 1, german: 2, romance: 3 } as const;
/** From 1 to 7, how much its embedding is like a name's. */
export const nameLikeness = (facts: number) => (facts >> 7) & 7;
export const cluster = (facts: number) => facts >> 10;
/** The lists that have the word, its frequency and its home. */
export const listing = (facts: number) => facts & 0x7f;

const FACT_BITS = 18;
const SLOTS = 1 << 20;

export function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function hashOf(key: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < key.length; index++) hash = mix(hash, key.charCodeAt(index));
  return hash;
}

/** A hash table that is used as it lies in its file. Each slot holds 14 check bits and a word's facts. */
export class WordTable {
  readonly slots: Int32Array;

  constructor(slots = new Int32Array(SLOTS)) {
    this.slots = slots;
  }

  /** 0 for a word that is not listed. */
  facts(hash: number): number {
    return (this.slots[this.#slotOf(hash)] as number) & ((1 << FACT_BITS) - 1);
  }

  add(hash: number, facts: number): void {
    this.slots[this.#slotOf(hash)] = ((hash >>> FACT_BITS) << FACT_BITS) | facts;
  }

  #slotOf(hash: number): number {
    const last = this.slots.length - 1;
    for (let slot = mix(hash, 1) & last; ; slot = (slot + 1) & last) {
      const entry = this.slots[slot] as number;
      if (entry === 0 || entry >>> FACT_BITS === hash >>> FACT_BITS) return slot;
    }
  }
}
