import { decodeEscape } from '../../../mask/text/escapes.js';

/** Texts are compared by stretches of this many letters: about three words. */
export const STRETCH = 16;

const MULTIPLIER = 0x01000193;
const OLDEST_FACTOR = Array.from({ length: STRETCH }).reduce<number>((power) => Math.imul(power, MULTIPLIER), 1);
const ESCAPE = /\\(?:u[\da-f]{4}|["\\/bfnrt])/iy;
const UNFINISHED_ESCAPE = /\\(?:u[\da-f]{0,3})?$/iy;
/** Accents and variation selectors are left out. Other marks are the vowels of their scripts. */
const LETTER = /(?![\u0300-\u036f]|\p{Variation_Selector})[\p{L}\p{M}]/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** One of these characters says as much as several letters do. */
const WEIGHTS: [RegExp, number][] = [
  [/\p{sc=Han}/u, 3],
  [/[\p{sc=Hiragana}\p{sc=Katakana}]/u, 2],
];

interface Reading {
  letters: number[];
  startsWord: boolean;
}

const MOST_READINGS = 20_000;
const READINGS = new Map<number, Reading>();

function readingOf(code: number): Reading {
  let reading = READINGS.get(code);
  if (reading) return reading;
  const plain = String.fromCodePoint(code).normalize('NFKD').toUpperCase().toLowerCase();
  const weight = WEIGHTS.find(([script]) => script.test(plain))?.[1] ?? 1;
  const letters = (plain.repeat(weight).match(LETTER) ?? []).map((letter) => letter.codePointAt(0) as number);
  reading = { letters, startsWord: UNSPACED.test(plain) };
  if (READINGS.size >= MOST_READINGS) READINGS.clear();
  READINGS.set(code, reading);
  return reading;
}

export function extendHash(hash: number, letter: number): number {
  return (Math.imul(hash, MULTIPLIER) + letter) | 0;
}

/** Reads the letters of a text, whatever their case, accents and escapes, and whatever stands between them. */
export class Letters {
  /** How many have been read. */
  count = 0;
  /** The hash of the last `STRETCH` of them. */
  hash = 0;
  private readonly recent = new Int32Array(STRETCH);
  private inWord = false;

  /**
   * `visit` gets each letter with the index of its character, and returns true to stop. Returns how far the text was
   * read: if more may follow, an unfinished character at its end is left.
   */
  read(text: string, open: boolean, visit: (letter: number, at: number, startsWord: boolean) => unknown): number {
    for (let at = 0, length = 1; at < text.length; at += length) {
      let code = text.codePointAt(at) as number;
      length = code > 0xffff ? 2 : 1;
      if (code === 0x5c) {
        ESCAPE.lastIndex = UNFINISHED_ESCAPE.lastIndex = at;
        if (open && UNFINISHED_ESCAPE.test(text)) return at;
        const escaped = ESCAPE.exec(text)?.[0];
        if (escaped) [code, length] = [decodeEscape(escaped).charCodeAt(0), escaped.length];
      } else if (open && at === text.length - 1 && code >= 0xd800 && code < 0xdc00) return at;
      const { letters, startsWord } = readingOf(code);
      if (startsWord || letters.length === 0) this.inWord = false;
      for (const letter of letters) {
        const slot = this.count++ % STRETCH;
        this.hash = (extendHash(this.hash, letter) - Math.imul(this.recent[slot] as number, OLDEST_FACTOR)) | 0;
        this.recent[slot] = letter;
        if (visit(letter, at, !this.inWord)) return at;
        this.inWord = true;
      }
    }
    return text.length;
  }
}
