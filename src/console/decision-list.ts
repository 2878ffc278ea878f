import { z } from 'zod';
import { WardgateError } from '../errors.js';
import { DECISIONS } from '../pipeline/decide.js';
import { REPLY_CHECKS } from '../pipeline/reply/finding.js';
import type { FinishedRequest, KeptDecision, RecentDecisions } from '../telemetry/decisions.js';
import { type Reason, reasonsFor, withDisguisesUndone } from './reasons.js';

const filters = z.object({
  /** Any part of the gateway's request id, or all of the caller's own or of its trace id. */
  id: z.string().trim().optional(),
  decision: z.enum([...DECISIONS, 'refused', 'not_allowed']).optional(),
  api: z.string().optional(),
  reply: z.enum([...REPLY_CHECKS, 'any', 'withheld']).optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});

interface Row extends FinishedRequest {
  time: string;
  /** The titles of its reasons. */
  why: string[];
}

export function listDecisions(recent: RecentDecisions, tenant: string, query: unknown): Row[] {
  const { data, error } = filters.safeParse(query);
  if (error) {
    const problems = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
    throw new WardgateError('invalid_request', problems.join('; '));
  }
  return recent.find(tenant, matcherFor(data), data.limit).map((kept) => ({
    time: new Date(kept.time).toISOString(),
    ...kept.outcome,
    why: [...new Set(reasonsOf(kept).map(({ title }) => title))],
  }));
}

export function explainDecision(
  recent: RecentDecisions,
  tenant: string,
  id: string,
): { model?: string; threshold?: number; reasons: Reason[] } {
  const [kept] = recent.find(tenant, ({ outcome }) => outcome.request_id === id, 1);
  if (!kept) {
    throw new WardgateError('not_found', 'This replica does not have that decision. Look for its id in the log.');
  }
  const { model, threshold } = kept.evidence;
  return { model, threshold, reasons: reasonsOf(kept).map(withDisguisesUndone) };
}

function matcherFor({ id, decision, api, reply }: z.infer<typeof filters>): (kept: KeptDecision) => boolean {
  const partOfId = id?.toLowerCase() ?? '';
  const hasId = ({ outcome, callerIds }: KeptDecision): boolean =>
    outcome.request_id.includes(partOfId) || callerIds.caller_request_id === id || callerIds.trace_id === partOfId;
  const hasDecision = (outcome: FinishedRequest): boolean =>
    decision === 'not_allowed' ? outcome.decision !== 'allowed' : outcome.decision === decision;
  const hasFinding = (outcome: FinishedRequest): boolean =>
    outcome.reply?.some(({ check, action }) => reply === 'any' || reply === check || reply === action) ?? false;
  return (kept) =>
    (!api || kept.outcome.api === api) &&
    (!decision || hasDecision(kept.outcome)) &&
    (!reply || hasFinding(kept.outcome)) &&
    (!id || hasId(kept));
}

/** Adds what only the request's record tells. */
function reasonsOf({ outcome: { api, decision, error, score }, evidence }: KeptDecision): Reason[] {
  const reasons = reasonsFor(evidence);
  if (api === 'guard' && decision === 'flagged') {
    reasons.push({
      title: 'Flagged by the guard API',
      effect: 'noted',
      what: `A text scored ${score} against a threshold of ${evidence.threshold}, by ${evidence.model}.`,
      mend: 'The guard API only gives a verdict, and its caller decides. Paste the text above to see the passage.',
    });
  }
  if (error === 'client_closed') {
    reasons.push({
      title: 'The client left',
      effect: 'noted',
      what: 'It closed the connection before the reply ended.',
    });
  }
  return reasons;
}
