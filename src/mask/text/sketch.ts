import { fold, isAlphanumeric } from './characters.js';
import { decode } from './escapes.js';

const BITS_FOR_EACH_CHARACTER = 4;
/** Enough to rule out nearly every value that is not there. */
const MOST_PROBES = 12;

/** Folded letters and digits, and 0 for the rest of ASCII, since a value is matched however it is spaced or grouped. */
const KEPT = Uint8Array.from({ length: 0x80 }, (_, code) => (isAlphanumeric(code) ? fold(code) : 0));

/** The last four letters and digits, packed into a small integer, once the character `code` is read. -1 if it is neither. */
function extended(run: number, code: number): number {
  const folded = code < 0x80 ? code : fold(code);
  const byte = folded < 0x80 ? (KEPT[folded] as number) : 0x80 | folded;
  return byte === 0 ? -1 : ((run << 8) | (byte & 0xff)) & 0x3fffffff;
}

const LAST_THREE = 0xffffff;
const hashOf = (run: number) => Math.imul(run, 0x9e3779b1);

/** What to ask a sketch about a value that has no escapes. Empty for one that is too short to be ruled out. */
export function probesOf(value: string): number[] {
  const probes: number[] = [];
  let run = 0;
  let length = 0;
  for (let index = 0; index < value.length && probes.length < MOST_PROBES; index++) {
    const next = extended(run, value.charCodeAt(index));
    if (next < 0) continue;
    run = next;
    if (++length >= 4) probes.push(hashOf(run));
    // A short name has too few runs of four to be ruled out by them alone.
    if (length >= 3) probes.push(hashOf(run & LAST_THREE));
  }
  return probes;
}

/**
 * The runs of three and four letters or digits in a text, as a Bloom filter.
 * It tells that a value is not in the text without reading the text again.
 */
export class Sketch {
  readonly #bits: Int32Array;
  readonly #shift: number;

  constructor(text: string) {
    this.#shift = Math.clz32(Math.max(256, text.length * BITS_FOR_EACH_CHARACTER));
    this.#bits = new Int32Array(2 ** (32 - this.#shift - 5));
    this.#add(text);
    const decoded = decode(text);
    if (decoded.length !== text.length) this.#add(decoded);
  }

  get bytes(): number {
    return this.#bits.byteLength;
  }

  /** May answer yes for a value that the text lacks, but never no for one that it holds. */
  mayHold(probes: readonly number[]): boolean {
    for (let index = 0; index < probes.length; index++) {
      const bit = (probes[index] as number) >>> this.#shift;
      if (((this.#bits[bit >> 5] as number) & (1 << bit)) === 0) return false;
    }
    return true;
  }

  #add(text: string): void {
    const bits = this.#bits;
    const shift = this.#shift;
    let run = 0;
    for (let index = 0; index < text.length; index++) {
      const next = extended(run, text.charCodeAt(index));
      if (next < 0) continue;
      run = next;
      const four = hashOf(run) >>> shift;
      const three = hashOf(run & LAST_THREE) >>> shift;
      bits[four >> 5] = (bits[four >> 5] as number) | (1 << four);
      bits[three >> 5] = (bits[three >> 5] as number) | (1 << three);
    }
  }
}
