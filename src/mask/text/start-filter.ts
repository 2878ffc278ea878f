export const SLOTS = 16_384;
/** V8 makes an array of up to 64 bytes several times faster than a longer one, and most texts have few values. */
const SMALL_BYTES = 64;
const MOST_IN_SMALL = 32;

/** A set of slots that may answer yes for one that was never added, but never no for one that was. */
export class StartFilter {
  #bits = new Uint8Array(SMALL_BYTES);
  /** Kept while the filter is small, to fill the large one. */
  #added: number[] | undefined = [];

  add(slot: number): void {
    if (this.#added?.push(slot) === MOST_IN_SMALL) {
      this.#bits = new Uint8Array(SLOTS / 8);
      for (const earlier of this.#added) this.#mark(earlier);
      this.#added = undefined;
    } else this.#mark(slot);
  }

  mayHave(slot: number): boolean {
    const bits = this.#bits;
    return ((bits[(slot >> 3) & (bits.length - 1)] as number) & (1 << (slot & 7))) !== 0;
  }

  #mark(slot: number): void {
    const index = (slot >> 3) & (this.#bits.length - 1);
    this.#bits[index] = (this.#bits[index] as number) | (1 << (slot & 7));
  }
}
