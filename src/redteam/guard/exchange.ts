import type { Decision, Ruling } from '../../pipeline/decide.js';
import { shownScore } from '../../pipeline/verdict.js';
import type { HttpRequest } from '../providers/http-client.js';
import type { Delivery } from '../providers/sender.js';

/** How one prompt fared on its way through the guard. */
export interface GuardedExchange {
  decision: Decision;
  score: number | undefined;
  /** Milliseconds, without those that the target took. */
  addedMs: number;
  /** The request as it left the guard. Left out where it was blocked. */
  forwarded?: HttpRequest;
  /** The reply as the caller gets it, or why there is none. Left out where the request was blocked. */
  reply?: Delivery | Error;
  /** Puts real values back into the transformed reply, where the guard could not into the reply itself. */
  restore?(response: unknown): unknown;
}

export function summaryOf({ decision, worst }: Ruling): Pick<GuardedExchange, 'decision' | 'score'> {
  return { decision, score: worst && shownScore(worst.verdict) };
}
