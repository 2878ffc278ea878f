import type { Budget } from '../../fair/budget.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { GuardRequest } from '../../pipeline/request.js';
import type { Arrived } from '../exchange.js';
import type { LineRecord } from './records.js';

/** Runs one line's work under limits of its own. However short the line, it waits its turn as large requests do. */
export async function withLineBudget<Result>(
  { snapshot, context }: Arrived,
  work: (budget: Budget) => Promise<Result>,
): Promise<Result> {
  const budget = snapshot.intake.openBudget(context.caller.tenant);
  try {
    budget.spend('characters', Number.MAX_SAFE_INTEGER);
    await budget.giveWay(context.signal);
    return await work(budget);
  } finally {
    budget.close();
  }
}

/** The reply guard of a text that was guarded earlier. `fetch` is the request under way, which has no body. */
export async function reopen(
  { snapshot }: Arrived,
  fetch: GuardRequest,
  { chain, wantsJson, keepsReply }: Omit<LineRecord, 'id'>,
): Promise<ReplyGuard> {
  const result = await snapshot.pipeline.run({
    ...fetch,
    fields: [],
    needsScoring: false,
    observer: { foundInReply: fetch.observer.foundInReply },
    expectedReply: { json: wantsJson ?? false },
    stored: fetch.stored && {
      holder: fetch.stored.holder,
      references: chain ? [{ id: chain, kind: 'optional' }] : [],
      // A later request may go on from a reply that the provider keeps, so the stand-ins must follow it.
      sendsText: keepsReply ?? false,
      keepsReply: keepsReply ?? false,
    },
  });
  if (result.blocked) throw result.blocked;
  return result.replyGuard;
}
