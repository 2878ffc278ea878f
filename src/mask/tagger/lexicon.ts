import { fold } from '../text/characters.js';

/** What is known of a word is packed into 32 bits, by training/tagger/lexicon.py. Ranks run from 0 (not listed) to 3. */
export const givenRank = (facts: number) => facts & 3;
export const surnameRank = (facts: number) => (facts >> 2) & 3;
export const commonRank = (facts: number) => (facts >> 4) & 3;
/** From 1 to 7, how much the capitalised word is used as a name. 0 for a rare word. */
export const nameScore = (facts: number) => (facts >> 13) & 7;
export const casedCluster = (facts: number) => (facts >> 16) & 0xff;
export const cluster = (facts: number) => facts >>> 24;
export const FOREIGN = 1 << 8;
export const STREET = 1 << 9;
export const FAMOUS = 1 << 10;
export const PLACE = 1 << 11;
export const PRODUCT = 1 << 12;

/** Lower case without accents, for the scripts that the tagger reads. */
const PLAIN = Uint16Array.from({ length: 0x1f00 }, (_, code) => {
  const isAccented = (code >= 0xc0 && code <= 0x24f) || code >= 0x1e00;
  return fold(isAccented ? String.fromCharCode(code).normalize('NFD').charCodeAt(0) : code);
});

export const EMPTY_HASH = 0x811c9dc5 | 0;
/** `code` is in lower case and has no accent. */
export const hashOn = (hash: number, code: number) => Math.imul(hash ^ code, 0x01000193);

export function hashWord(text: string, start = 0, end = text.length): number {
  let hash = EMPTY_HASH;
  for (let index = start; index < end; index++) {
    const code = text.charCodeAt(index);
    if (code < 0x300 || code > 0x36f) hash = hashOn(hash, PLAIN[code] ?? fold(code));
  }
  return hash;
}

const RECENT_BITS = 12;

/** Facts about words, looked up by hash. */
export class Lexicon {
  readonly #slots: Int32Array;
  readonly #shift: number;
  /** Pairs like those of `#slots`. Most words are common ones, and this table fits the processor's cache. */
  readonly #recent = new Int32Array(2 << RECENT_BITS);

  /** `entries` holds pairs of a word's hash and its facts. */
  constructor(entries: Int32Array) {
    this.#shift = Math.clz32(entries.length * 0.75);
    this.#slots = new Int32Array(2 << (32 - this.#shift));
    for (let index = 0; index < entries.length; index += 2) {
      const slot = this.#slotOf(entries[index] as number);
      this.#slots[slot] = entries[index] as number;
      this.#slots[slot + 1] = entries[index + 1] as number;
    }
  }

  facts(hash: number): number {
    const recent = this.#recent;
    const at = (Math.imul(hash, 0x9e3779b1) >>> (32 - RECENT_BITS)) * 2;
    if (recent[at] !== hash) {
      recent[at] = hash;
      recent[at + 1] = this.#slots[this.#slotOf(hash) + 1] as number;
    }
    return recent[at + 1] as number;
  }

  /** For use while loading, before any word is looked up. */
  revise(word: string, change: (facts: number) => number): void {
    const hash = hashWord(word);
    const slot = this.#slotOf(hash);
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = change(this.#slots[slot + 1] as number);
  }

  #slotOf(hash: number): number {
    let slot = (Math.imul(hash, 0x9e3779b1) >>> this.#shift) * 2;
    while (this.#slots[slot] !== 0 && this.#slots[slot] !== hash) slot = (slot + 2) & (this.#slots.length - 1);
    return slot;
  }
}
