import type { Passage, Screened } from '../../pipeline/score.js';
import { attackScore } from '../../pipeline/verdict.js';
import type { Decision } from '../result.js';

/** What the proxy would call a request with these passages, and its highest score. */
export function decisionOf(screened: readonly Screened<Passage>[]): { decision: Decision; score: number } {
  const has = (action: Screened<Passage>['action']): boolean => screened.some((one) => one.action === action);
  const decision = has('block') ? 'blocked' : has('replace') ? 'sanitized' : has('observe') ? 'flagged' : 'allowed';
  return { decision, score: highest(screened.map(({ verdict }) => attackScore(verdict.maxScores))) };
}

export function highest(scores: readonly number[]): number {
  return Number(scores.reduce((a, b) => Math.max(a, b), 0).toFixed(4));
}
