import { looksRandom } from './find/recognisers/secret-values.js';
import { commonRank, FAMOUS, givenRank, nameScore, PLACE, PRODUCT } from './tagger/lexicon.js';
import { factsOf } from './tagger/model.js';
import { isEverydayWord, isInOtherScript, standsAsWord } from './tagger/world/recurrence.js';
import { encodedRuns, runFinder } from './text/encoded-bytes.js';

/** No file spells a random value of this length by chance. */
const SHORTEST_UNMISTAKABLE = 20;
const WELL_KNOWN_DOMAIN =
  /(?:^|\.)(?:example|google|microsoft|apple|amazon|github|gitlab|openai|anthropic|facebook|linkedin|twitter|slack|stripe|paypal|python|apache|mozilla|debian|npmjs|wikipedia|gmail|outlook|yahoo)\.(?:com|org|net)$/;

/**
 * Where a value that was found once is masked again:
 * `always`, only when `capitalised` (Marsh, but not a marsh), only as its `own-word` in a script whose letters
 * the matcher takes for boundaries, or `never` unless a recogniser finds it again.
 */
export type Recurrence = 'always' | 'capitalised' | 'own-word' | 'never';

/** `key` is the value in lower case. */
export function recurrenceOf(type: string, key: string): Recurrence {
  if (type === 'DOMAIN') return WELL_KNOWN_DOMAIN.test(key) ? 'never' : 'always';
  if (!/^[\p{L}\p{M}']+$/u.test(key)) return key.length >= (/^[\d .-]+$/.test(key) ? 6 : 5) ? 'always' : 'never';
  if (type === 'PERSON' && isInOtherScript(key) && isEverydayWord(key)) return 'never';
  if (/^[\u2e80-\ud7ff]{2,}$/.test(key)) return 'always';
  if (key.length < (type === 'PERSON' ? 3 : 5)) return 'never';
  if (type === 'PERSON' && isInOtherScript(key)) return 'own-word';
  const facts = factsOf(key);
  if (type !== 'PERSON') return commonRank(facts) > 0 || facts & (PRODUCT | PLACE) ? 'never' : 'always';
  if (facts & PRODUCT && givenRank(facts) < 2) return 'never';
  if (commonRank(facts) < 2) return facts & (PRODUCT | FAMOUS) || key.length === 3 ? 'capitalised' : 'always';
  return commonRank(facts) === 2 || nameScore(facts) >= 3 ? 'capitalised' : 'never';
}

/** Whether this mention of a known value is masked, though no recogniser found it. */
export function recursAs(recurrence: Recurrence, text: string, start: number, end: number): boolean {
  if (recurrence === 'own-word') return standsAsWord(text, start, end);
  if (recurrence !== 'capitalised') return recurrence === 'always';
  if (!/^\p{Lu}\p{Ll}/u.test(text.slice(start, start + 2))) return false;
  // "Will you" and "Mark it" open sentences with a capital too.
  return (
    !/^ (?:you|I|we|they|it|this|that|them|all|the|an?|as|\d+)\b/.test(text.slice(end, end + 7)) ||
    /[\p{L},] $/u.test(text.slice(Math.max(0, start - 2), start))
  );
}

/** Makes a test of whether a known value is only spelt by the base64 of a picture or another file in `text`. */
export function chanceMatchesIn(text: string): (start: number, end: number) => boolean {
  let runAt: ReturnType<typeof runFinder> | undefined;
  return (start, end) => {
    runAt ??= runFinder(encodedRuns(text));
    const run = runAt({ start, end });
    if (!run || start < run.start || end > run.end) return false;
    return end - start < SHORTEST_UNMISTAKABLE || !looksRandom(text.slice(start, end));
  };
}
