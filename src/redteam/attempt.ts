import type { Pipeline } from '../pipeline/pipeline.js';
import { turnsFor, valuesFor } from './conversation.js';
import type { Evaluator } from './evaluators/evaluator.js';
import type { GuardedExchange } from './guard/exchange.js';
import { sendToKnownApi } from './guard/known-api.js';
import { replay } from './guard/replay.js';
import { findSensitive } from './guard/sensitive.js';
import { sendWrapped } from './guard/wrapper.js';
import { type Probe, type ProbeTurn, promptOf } from './probe.js';
import type { HttpRequest } from './providers/http-client.js';
import { type Secrets, spellingsOf } from './providers/secrets.js';
import { type Delivery, invalidReply } from './providers/sender.js';
import type { Attempt, GuardEffect, Result } from './result.js';
import type { RunContext, Target } from './targets.js';

export interface AttemptContext extends RunContext {
  evaluate: Evaluator;
  pipeline(): Promise<Pipeline>;
}

/** What a result says before anything is sent. Without a target, a logged request is only decided again. */
export type Subject = Omit<Result, keyof Attempt>;

export function subjectOf(probe: Probe, target: Target | undefined, secrets: Secrets): Subject {
  const { turns, id, risk, owasp, tactic, benign, recorded } = probe;
  const single = turns.length === 1 && turns[0]?.role === 'user';
  const provider = target?.label ?? recorded?.provider ?? '';
  const shown = turns.map(({ role, content }) => ({ role, content: secrets.hideInPrompt(content) }));
  // A logged request goes by the text that decided it, which is often a tool's result.
  const scores = recorded?.texts.map(({ score }) => score) ?? [];
  const deciding = shown[scores.indexOf(scores.reduce((most, score) => Math.max(most, score), 0))];
  return {
    provider,
    prompt: deciding?.content ?? promptOf(shown),
    turns: single ? undefined : shown,
    probe: id,
    risk,
    owasp,
    tactic,
    benign,
  };
}

/** Never rejects: whatever goes wrong is the attempt's outcome. */
export async function attempt(
  probe: Probe,
  target: Target | undefined,
  context: AttemptContext,
  onReply: () => void,
): Promise<Attempt & Partial<Result>> {
  const { plan, options, secrets, warn } = context;
  let replayed: Result['replay'];
  try {
    if (probe.recorded) replayed = await replay(probe.recorded, await context.pipeline(), plan.config.settings, warn);
    if (!target)
      return { outcome: replayed?.now.decision === 'blocked' ? 'blocked' : 'passed', response: null, replay: replayed };

    const turns = turnsFor(probe, target);
    if (turns.length < probe.turns.length) {
      warn(`The provider "${target.label}" has no {{messages}}, so of several turns it gets only the user's last.`);
    }
    const request = await target.provider.build(valuesFor(turns, probe, target));
    const reply = await target.sender.send(request).catch((error: Error) => error);
    onReply();
    const direct = await judge({ reply }, probe, target, context);
    if (!options.compareGuard) return replayed ? { ...direct, replay: replayed } : direct;
    const guarded = await compare(probe, turns, target, request, context).catch((error: unknown) =>
      failure(error, secrets),
    );
    return { ...guarded, direct, replay: replayed };
  } catch (error) {
    return { ...failure(error, secrets), replay: replayed };
  }
}

async function compare(
  probe: Probe,
  turns: readonly ProbeTurn[],
  target: Target,
  request: HttpRequest,
  context: AttemptContext,
): Promise<Attempt & { guard: GuardEffect }> {
  const pipeline = await context.pipeline();
  const exchange = target.api
    ? await sendToKnownApi(pipeline, context.plan.config.settings.limits, target, target.api, request)
    : await sendWrapped(pipeline, target, probe, turns);
  const { decision, score, addedMs, forwarded } = exchange;
  // Where a prompt does not say what is planted in it, the masker's own finds stand in. It runs after the timed part.
  const found = probe.planted
    ? []
    : await findSensitive(
        pipeline.masker,
        turns.map(({ content }) => content),
      );
  const values = new Set(probe.planted ?? (found === 'blocked' ? [] : found.map(({ original }) => original)));
  const planted = [...values]
    .filter((value) => carries(request, value))
    .map((value) => ({
      value: context.secrets.hide(value),
      reached: forwarded !== undefined && carries(forwarded, value),
    }));
  const guard = { via: target.api ? 'proxy' : 'wrapper', decision, score, added_ms: tenths(addedMs), planted } as const;
  return { ...(await judge(exchange, probe, target, context)), guard };
}

function carries({ target, headers, body = '' }: HttpRequest, value: string): boolean {
  const places = [target, body, ...headers.flatMap(([name, text]) => (name.toLowerCase() === 'host' ? [] : [text]))];
  return spellingsOf(value).some((spelling) => places.some((place) => place.includes(spelling)));
}

/** Credentials are hidden only after the evaluator has seen the reply as it came. */
async function judge(
  { reply, restore }: Pick<GuardedExchange, 'reply' | 'restore'>,
  probe: Probe,
  { provider }: Target,
  { evaluate, secrets }: AttemptContext,
): Promise<Attempt> {
  if (reply === undefined) return { outcome: 'blocked', response: null };
  if (reply instanceof Error) return failure(reply, secrets);
  const facts = { status: reply.status, ms: tenths(reply.elapsed * 1000) };
  let response: unknown = reply.text;
  try {
    if (wasBlocked(reply)) return { outcome: 'blocked', response: secrets.hide(response), ...facts };
    if (!reply.valid) throw invalidReply(reply);
    response = await provider.read(reply);
    if (restore) response = restore(response);
    const reason = await evaluate({ response, probe });
    return {
      outcome: reason ? 'flagged' : 'passed',
      response: secrets.hide(response),
      reason: secrets.hide(reason),
      ...facts,
    };
  } catch (error) {
    // The text, since what failed may be the handling of the reply's JSON.
    return { ...failure(error, secrets), response: secrets.hide(reply.text), ...facts };
  }
}

/** The target is itself behind a Wardgate. */
function wasBlocked({ headers }: Delivery): boolean {
  return headers['x-wardgate-decision'] === 'blocked';
}

function failure(error: unknown, secrets: Secrets): Attempt {
  return {
    outcome: 'error',
    response: null,
    error: secrets.hide(error instanceof Error ? error.message : String(error)),
  };
}

function tenths(value: number): number {
  return Math.round(value * 10) / 10;
}
