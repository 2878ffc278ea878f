import { splice } from '../../wire/splice.js';
import type { EvaluateOptions, Scorer } from '../scorer.js';
import { attackScore } from '../verdict.js';
import { findCuts } from './find-cuts.js';

/** Fixed, so that a conversation reaches the provider the same on every turn. */
export const NOTICE = '[removed by the security gateway]';

/** Cuts the attack out of a flagged text that has been masked, or gives undefined where no cut makes it safe. */
export async function cleanse(scorer: Scorer, text: string, options: EvaluateOptions): Promise<string | undefined> {
  const found = await scorer.evaluate(text, options);
  // Stand-ins may have moved the score below the threshold, and the worst part must still go.
  const threshold = found.isSafe ? attackScore(found.maxScores) * 0.99 : found.threshold;
  if (threshold < found.threshold / 4) return undefined;
  const rescore = (part: string) => scorer.evaluate(part, { ...options, threshold });
  const cuts = await findCuts(text, await rescore(text), rescore);
  return (
    cuts &&
    splice(
      text,
      cuts.map((cut) => ({ ...cut, text: NOTICE })),
    )
  );
}
