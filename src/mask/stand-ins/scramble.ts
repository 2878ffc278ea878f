import { capitalise, caseLike, isAlphanumeric } from '../text/characters.js';
import type { Draft } from './form.js';
import type { KeyedRandom } from './keyed-random.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';
const CONSONANTS = 'bdfgklmnprstvz';
const VOWELS = 'aeiou';

/** Replaces each letter and digit by one of its kind. Hexadecimal stays hexadecimal, and punctuation stays. */
export function scramble(value: string, random: KeyedRandom): string {
  const letters = value.length >= 12 && /^[\da-f:._-]+$/i.test(value) ? 'abcdef' : LETTERS;
  return value.replace(/[\p{L}\p{N}\p{M}\p{So}]/gu, (char, index: number) => {
    if (char > '9') return char >= 'A' && char <= 'Z' ? capitalise(random.pick(letters)) : random.pick(letters);
    // A number must neither gain nor lose a leading zero: JSON forbids one, and spreadsheets drop it.
    if (index === 0) return char === '0' ? char : String(1 + random.below(9));
    return String(random.below(10));
  });
}

/** Like `scramble`, but a short value grows, as its stand-in could otherwise turn up in a reply by chance. */
export function scrambleDistinctly(value: string, { attempt }: Draft, random: KeyedRandom): string {
  const numeric = !/[^\d\s.-]/.test(value);
  const wanted = (numeric ? 6 : 7) + Math.floor(attempt / 16);
  const missing = Math.max(0, wanted - value.replace(/[^\p{L}\p{N}]/gu, '').length);
  const filler = numeric || /\d$/.test(value) ? '1' : 'x';
  return scramble(value + filler.repeat(missing), random);
}

/** A word that can be spoken and is in no language. */
export function inventWord(random: KeyedRandom, syllables: number): string {
  let word = '';
  for (let index = 0; index < syllables; index++) word += random.pick(CONSONANTS) + random.pick(VOWELS);
  return word + random.pick('lnrx');
}

/** Writes `characters` in the places, and the case, of the letters and digits of `model`. */
export function layOut(model: string, characters: string): string {
  let written = '';
  for (let index = 0, next = 0; index < model.length; index++) {
    const char = model.charAt(index);
    const code = model.charCodeAt(index);
    written += code < 0x80 && isAlphanumeric(code) ? caseLike(char, characters.charAt(next++)) : char;
  }
  return written;
}

export function bare(value: string): string {
  return value.replace(/[^A-Za-z0-9]/g, '').toUpperCase();
}
