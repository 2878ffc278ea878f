import { ARABIC_PREFIX } from './features.js';
import { worldFactsOf } from './model.js';
import { frequency, GIVEN, nameLikeness, SURNAME } from './words.js';

const SPACED_LETTER = /[\u0400-\u052f\u0621-\u065f\u0900-\u0963]/;
const RUSSIAN_ENDING = /^(?:[аеиуыюя]|[оеы][йм]|ого|ому)?(?![\u0400-\u052f])/;

export const isInOtherScript = (name: string) => /^[\u0400-\u097f\u3005-\ud7af]/.test(name);

/** Whether a name, or a part of one, is also an everyday word, so that only the tagger can tell its uses apart. */
export function isEverydayWord(name: string): boolean {
  const facts = worldFactsOf(name);
  if (facts & (GIVEN | SURNAME)) return frequency(facts) === 3 && nameLikeness(facts) < 6;
  return frequency(facts) >= 2 && nameLikeness(facts) < 6;
}

/** Whether a known name stands here as a word, with at most an ending or a prefix: Вера, but not сервера. */
export function standsAsWord(text: string, start: number, end: number): boolean {
  const first = text.charAt(start);
  if (!SPACED_LETTER.test(first)) return true;
  const before = /[\p{L}\p{M}]*$/u.exec(text.slice(Math.max(0, start - 3), start))?.[0] ?? '';
  const after = text.slice(end, end + 4);
  if (first >= '\u0600') {
    const isPrefix = before === '' || ARABIC_PREFIX.exec(`${before}...`)?.[0] === before;
    return isPrefix && !SPACED_LETTER.test(after.charAt(0));
  }
  const endsHere = end - start > 4 ? RUSSIAN_ENDING.test(after) : !SPACED_LETTER.test(after.charAt(0));
  return before === '' && first !== first.toLowerCase() && endsHere;
}
