import { usageOfCapitalised, worldFactsOf } from './model.js';
import { amongGivenNames, amongSurnames, GERMAN_NOUN, isMostlyLowerCase } from './usage.js';
import { frequency, GIVEN, Home, home, nameLikeness, SURNAME } from './words.js';

const LIKE_A_NAME = 5;
const FEW_SURNAMES = 2;

export const isListedName = (word: string) => (worldFactsOf(word) & (GIVEN | SURNAME)) !== 0;
export const isGermanNoun = (word: string) => (usageOfCapitalised(word) & GERMAN_NOUN) !== 0;

/** Whether this is an ordinary German or Romance word that is seldom a name, whatever its context. */
export function isPlainWord(word: string): boolean {
  const usage = usageOfCapitalised(word);
  if (amongSurnames(usage) > FEW_SURNAMES || amongGivenNames(usage) > 0) return false;
  if (isMostlyLowerCase(usage) || isGermanNoun(word)) return true;
  const facts = worldFactsOf(word);
  return !isListedName(word) && frequency(facts) >= 2 && (home(facts) === Home.german || home(facts) === Home.romance);
}

/** Whether a word is likely a name even when it is typed without its capital. */
export function isNameInLowerCase(word: string): boolean {
  if (!isListedName(word) || nameLikeness(worldFactsOf(word)) < LIKE_A_NAME) return false;
  return !isMostlyLowerCase(usageOfCapitalised(word)) && !isPlainWord(word);
}
