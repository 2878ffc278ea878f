import { actionOn, type Policy } from './combine-policy.js';
import type { Observer } from './observer.js';
import type { Parts } from './parts.js';
import type { Passage } from './passage.js';
import { passagesOf } from './passages.js';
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
  return { ...request, scores: await scorePassages(scorer, await passagesOf(request), request) };
}

export async function scorePassages(
  scorer: Scorer,
  passages: readonly Passage[],
  { policy, observer, signal, budget }: Pick<GuardRequest, 'policy' | 'observer' | 'signal' | 'budget'>,
): Promise<ScoredPassage[]> {
  const { model, threshold } = policy;
  const unscored: Observer = { ...observer, scored: undefined };
  const results = await scorer.evaluateAll(passages, { model, threshold, observer: unscored, signal, budget });
  const scores = results
    .filter(({ item, verdict }) => !verdict.isSafe || !isOnlyWatched(item, policy))
    .map(({ item, verdict }) => ({ passage: item, verdict }));
  for (const { passage, verdict } of scores) observer.scored?.(verdict, passage.source);
  return scores;
}

/** Every request repeats its tools, so harmless ones would drown its own texts in scores, metrics and the audit log. */
function isOnlyWatched(passage: Passage, policy: Policy): boolean {
  return passage.origin === 'tool_description' && actionOn(passage, policy) === 'report';
}
