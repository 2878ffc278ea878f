import type { Parts } from './parts.js';
import { type Passage, passagesOf } from './passages.js';
import type { Recalled } from './recall.js';
import type { GuardRequest } from './request.js';
import type { Scorer } from './scorer.js';
import type { Verdict } from './verdict.js';

export interface ScoredPassage {
  passage: Passage;
  verdict: Verdict;
}

export interface Scored extends Recalled {
  scores: readonly ScoredPassage[];
}

/** Scores the original texts, since a stand-in must not move a score. */
export async function score(request: Recalled, { scorer }: Parts): Promise<Scored> {
  if (!request.needsScoring) return { ...request, scores: [] };
  // Even a request with nothing to score is not forwarded by a gateway whose model is broken.
  if (!scorer.healthy) await scorer.ready();
  return { ...request, scores: await scorePassages(scorer, passagesOf(request), request) };
}

export async function scorePassages(
  scorer: Scorer,
  passages: readonly Passage[],
  { policy: { model, threshold }, observer, signal }: Pick<GuardRequest, 'policy' | 'observer' | 'signal'>,
): Promise<ScoredPassage[]> {
  const results = await scorer.evaluateAll(passages, { model, threshold, observer, signal });
  return results.map(({ item, verdict }) => ({ passage: item, verdict }));
}
