import { WardgateError } from '../errors.js';
import { decide } from '../http/request-context.js';
import { passagesOf, type RequestPassage } from '../pipeline/passages.js';
import { type Screened, screen } from '../pipeline/score.js';
import { attackScore } from '../pipeline/verdict.js';
import { audit } from './audit.js';
import type { Routed } from './exchange.js';
import type { ProxyOptions } from './proxy.js';

type Result = Screened<RequestPassage>;

/** Keeps a header well within what clients accept. */
const MAX_PATHS = 20;

/** Scores the original texts, then blocks the request or notes what must be replaced. */
export async function classify(exchange: Routed, { services }: ProxyOptions): Promise<void> {
  const { res, context, content, policy, endpoint } = exchange;
  if (!endpoint?.request || endpoint.maskOnly) return;
  // Even a request with nothing to score is not forwarded by a gateway whose model is broken.
  if (!services.guard.healthy) await services.guard.ready();
  const results = await screen(services.guard, passagesOf(content, policy), policy, context.signal);
  const blocked = worstOf(results.filter(({ action }) => action === 'block'));
  const worst = blocked ?? worstOf(results);
  if (!worst) return;

  const { category, subcategory, threshold, maxScores, warning } = worst.verdict;
  const score = Number(attackScore(maxScores).toFixed(4));
  Object.assign(context.record, { score, category });
  res.setHeader('x-wardgate-score', score);
  if (warning) res.setHeader('x-wardgate-warning', warning.replace(/[^ -~]/g, '?'));
  const flagged = results.filter(({ action }) => action !== 'pass');
  const decision = blocked
    ? 'blocked'
    : flagged.length === 0
      ? 'allowed'
      : policy.mode === 'observe'
        ? 'flagged'
        : 'sanitized';
  if (services.audit) await audit(exchange, services, results, decision);
  if (flagged.length === 0) return;

  res.setHeader('x-wardgate-category', category);
  res.setHeader(
    'x-wardgate-flagged',
    [...new Set(flagged.map(({ passage }) => passage.path))].slice(0, MAX_PATHS).join(', '),
  );
  if (blocked) {
    throw new WardgateError(
      'prompt_blocked',
      `Blocked by Wardgate: ${blocked.passage.path} looks like ${category} (${subcategory}), with a score of ${score} ` +
        `against a threshold of ${threshold}. Reword it, or ask the gateway's operator.`,
    );
  }
  decide(res, decision);
  for (const { passage, action } of flagged) {
    for (const field of action === 'replace' ? passage.fields : []) {
      content.flagged.set(field, passage.source);
      content.replays.delete(field);
    }
  }
}

function worstOf(results: readonly Result[]): Result | undefined {
  const scoreOf = (result: Result): number => attackScore(result.verdict.maxScores);
  return results.reduce<Result | undefined>(
    (worst, next) => (worst && scoreOf(worst) >= scoreOf(next) ? worst : next),
    undefined,
  );
}
