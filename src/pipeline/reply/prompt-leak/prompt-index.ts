import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { extendHash, Letters, STRETCH } from './letters.js';

/** Words in quotation marks are what the prompt tells the model to say, unless they are a value in JSON. */
const QUOTED =
  /(?<=\S\s{0,8})(?<!["\w]|":\s{0,8}|["[],?\s{0,16})(?:"[^"]{16,600}"|'(?:[^'\n]|\b'\b){16,600}'(?!\w))|“[^“”]{16,600}”|„[^„“”]{16,600}[“”]|«[^«»]{16,600}»|「[^「」]{6,300}」/g;

const CACHE = new LRUCache<string, PromptIndex>({
  maxSize: 64 * 2 ** 20,
  max: 1000,
  sizeCalculation: ({ bytes }) => bytes,
});

function spread(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> 4;
}

/** The stretches of a system prompt, as hashes. It holds none of the text. */
export class PromptIndex {
  /** How many letters are the prompt's own, and not there to be said. */
  readonly letters: number;
  readonly quoted = new Set<number>();
  /** An open-addressed table, since a Set takes several times the memory. */
  private readonly stretches: Int32Array;
  /** One bit for each beginning of a stretch that starts a word. A chance hit only holds a stream a letter longer. */
  private readonly beginnings: Uint8Array;

  private constructor(prompt: string) {
    const letters: number[] = [];
    const wordStarts: number[] = [];
    const hashes: number[] = [];
    const reader = new Letters();
    reader.read(prompt, false, (letter, _at, startsWord) => {
      if (startsWord) wordStarts.push(letters.length);
      if (letters.push(letter) >= STRETCH) hashes.push(reader.hash);
    });
    const size = 2 ** Math.ceil(Math.log2(2 * letters.length + 2));
    this.stretches = new Int32Array(size);
    for (const hash of hashes) this.stretches[this.slotOf(hash)] = hash;
    this.beginnings = new Uint8Array(4 * size);
    for (const start of wordStarts) {
      for (let at = start, hash = 0; at < Math.min(letters.length, start + STRETCH - 1); at++) {
        hash = extendHash(hash, letters[at] as number);
        const bit = spread(hash) % (8 * this.beginnings.length);
        this.beginnings[bit >> 3] = (this.beginnings[bit >> 3] as number) | (1 << (bit & 7));
      }
    }
    let quotedLetters = 0;
    for (const [quotation] of prompt.matchAll(QUOTED)) quotedLetters += this.collect(quotation, this.quoted);
    this.letters = letters.length - quotedLetters;
  }

  /** Built once for a prompt that is sent again and again. */
  static of(prompt: string): PromptIndex {
    const key = createHash('sha256').update(prompt).digest('base64');
    const index = CACHE.get(key) ?? new PromptIndex(prompt);
    CACHE.set(key, index);
    return index;
  }

  get bytes(): number {
    return this.stretches.byteLength + this.beginnings.byteLength + 32 * this.quoted.size;
  }

  has(hash: number): boolean {
    return this.stretches[this.slotOf(hash)] !== 0;
  }

  mayBeginWith(hash: number): boolean {
    const bit = spread(hash) % (8 * this.beginnings.length);
    return ((this.beginnings[bit >> 3] as number) & (1 << (bit & 7))) !== 0;
  }

  /** Adds the stretches that `text` shares with the prompt to `shared`. Returns how many letters the text has. */
  collect(text: string, shared: Set<number>): number {
    const reader = new Letters();
    reader.read(text, false, () => {
      if (reader.count >= STRETCH && this.has(reader.hash)) shared.add(reader.hash);
    });
    return reader.count;
  }

  private slotOf(hash: number): number {
    const last = this.stretches.length - 1;
    let slot = spread(hash) & last;
    while (this.stretches[slot] !== 0 && this.stretches[slot] !== hash) slot = (slot + 1) & last;
    return slot;
  }
}
