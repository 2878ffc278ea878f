import pMap from 'p-map';
import type { Source } from '../detect/types.js';
import type { Policy } from './policy.js';
import type { Scorer } from './scorer.js';
import type { Verdict } from './verdict.js';

export interface Passage {
  text: string;
  source: Source;
  /** It stands before the newest turn. */
  older: boolean;
}

export interface Screened<P extends Passage> {
  passage: P;
  verdict: Verdict;
  action: 'pass' | 'observe' | 'replace' | 'block';
}

/** How many of one request's texts wait for a worker at once, so that other requests get their turn. */
export const TEXTS_AT_ONCE = 16;

/** Scores the passages of one request, and decides what the policy does with each. */
export function screen<P extends Passage>(
  guard: Scorer,
  passages: readonly P[],
  policy: Policy,
  signal?: AbortSignal,
): Promise<Screened<P>[]> {
  const screenOne = async (passage: P): Promise<Screened<P>> => {
    const verdict = await guard.evaluate(passage.text, {
      source: passage.source,
      model: policy.model,
      threshold: policy.threshold,
      signal,
    });
    return { passage, verdict, action: verdict.isSafe ? 'pass' : actionFor(passage, policy) };
  };
  return pMap(passages, screenOne, { concurrency: TEXTS_AT_ONCE });
}

function actionFor({ source, older }: Passage, policy: Policy): 'observe' | 'replace' | 'block' {
  if (policy.mode === 'observe') return 'observe';
  if (source !== 'user' && policy.on_flagged_tool_result === 'replace') return 'replace';
  return older ? policy.history : 'block';
}
