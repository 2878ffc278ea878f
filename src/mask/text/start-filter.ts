/** V8 makes an array of up to 64 bytes several times faster than a longer one, and most texts have few values. */
const SMALL_WORDS = 16;
const LARGE_WORDS = 512;
const MOST_IN_SMALL = 32;

const wordOf = (hash: number, words: Int32Array) => (hash >>> 13) & (words.length - 1);
const bitsOf = (hash: number) => (1 << (hash >>> 27)) | (1 << (hash >>> 22));

/** A set of numbers that may answer yes for one that was never added, but never no for one that was. */
export class StartFilter {
  /** For `mayHave`. A loop over a text fetches them once. */
  words = new Int32Array(SMALL_WORDS);
  /** Kept while the filter is small, to fill the large one. */
  #added: number[] | undefined = [];

  add(start: number): void {
    if (this.#added?.push(start) === MOST_IN_SMALL) {
      this.words = new Int32Array(LARGE_WORDS);
      for (const earlier of this.#added) this.#mark(earlier);
      this.#added = undefined;
    } else this.#mark(start);
  }

  #mark(start: number): void {
    const hash = Math.imul(start, 0x9e3779b1);
    const index = wordOf(hash, this.words);
    this.words[index] = (this.words[index] as number) | bitsOf(hash);
  }
}

export function mayHave(words: Int32Array, start: number): boolean {
  const hash = Math.imul(start, 0x9e3779b1);
  const bits = bitsOf(hash);
  return ((words[wordOf(hash, words)] as number) & bits) === bits;
}
