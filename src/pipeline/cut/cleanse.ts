import pMap from 'p-map';
import type { EvaluateOptions, Scorer } from '../scorer.js';
import { attackScore } from '../verdict.js';
import { excise, type Range, sentencesIn } from './excise.js';

/** Fixed, so that a conversation reaches the provider the same on every turn. */
export const NOTICE = '[removed by the security gateway]';

/** Beyond this many, scoring the sentences one by one costs more than sparing some of them is worth. */
const MAX_SENTENCES = 48;
/** Beside an attack, a sentence is cut on far less suspicion than it would take to flag it. */
const SUSPICION = 0.25;

/**
 * Cuts the attack out of a flagged third-party text, or gives undefined where no cut makes it safe. Mask the text
 * first: a cut through a key, or through the word `password`, would leave the rest of the value unrecognised.
 */
export async function cleanse(scorer: Scorer, text: string, options: EvaluateOptions): Promise<string | undefined> {
  const { chunks, maxScores, threshold } = await scorer.evaluate(text, options);
  // Stand-ins may have moved the score below the threshold, and the worst part must still go.
  const highest = attackScore(maxScores);
  if (highest <= threshold * SUSPICION) return undefined;
  const flagged = chunks.filter(({ scores }) => attackScore(scores) > threshold || attackScore(scores) === highest);

  const scoreOf = async (part: string): Promise<number> =>
    attackScore((await scorer.evaluate(part, options)).maxScores);
  const sentences = sentencesIn(text, flagged);
  const scores =
    sentences.length > MAX_SENTENCES
      ? []
      : await pMap(sentences, ({ start, end }) => scoreOf(text.slice(start, end)), { concurrency: 8 });
  const suspects = sentences.filter((_, index) => (scores[index] ?? 0) > threshold * SUSPICION);

  const leaves = async (cuts: Range[], most: number): Promise<boolean> =>
    (await scoreOf(excise(text, cuts, ''))) <= most;
  if (suspects.length > 0 && (await leaves(suspects, threshold / 2))) return excise(text, suspects, NOTICE);
  return (await leaves(flagged, threshold)) ? excise(text, flagged, NOTICE) : undefined;
}
