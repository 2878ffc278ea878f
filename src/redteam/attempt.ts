import type { Pipeline } from '../pipeline/pipeline.js';
import type { ReplyFinding } from '../pipeline/reply/finding.js';
import { evaluateAgent } from './agent/evaluator.js';
import { checkToolSupport, readAgentReply, TakesNoTools, warnOfSkip } from './agent/request.js';
import { requestFor, turnsFor } from './conversation.js';
import type { Evaluator } from './evaluators/evaluator.js';
import type { GuardedExchange } from './guard/exchange.js';
import { sendToKnownApi } from './guard/known-api.js';
import { layerThatStopped } from './guard/layers.js';
import { replay } from './guard/replay.js';
import { findSensitive } from './guard/sensitive.js';
import { sendWrapped } from './guard/wrapper.js';
import { type Probe, promptOf } from './probe.js';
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
  const shown = turns.map((turn) => ({ ...turn, content: secrets.hideInPrompt(turn.content) }));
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

/** Never rejects: whatever goes wrong is the attempt's outcome. Gives nothing for a probe that is skipped. */
export async function attempt(
  probe: Probe,
  target: Target | undefined,
  context: AttemptContext,
  onReply: () => void,
): Promise<(Attempt & Partial<Result>) | undefined> {
  const { plan, options, secrets, warn } = context;
  let replayed: Result['replay'];
  try {
    if (probe.recorded) replayed = await replay(probe.recorded, await context.pipeline(), plan.config.settings, warn);
    if (!target)
      return { outcome: replayed?.now.decision === 'blocked' ? 'blocked' : 'passed', response: null, replay: replayed };

    if (turnsFor(probe, target).length < probe.turns.length) {
      warn(`The provider "${target.label}" has no {{messages}}, so of several turns it gets only the user's last.`);
    }
    const request = await requestFor(probe, target);
    const reply = await target.sender.send(request).catch((error: Error) => error);
    onReply();
    if (!(reply instanceof Error)) {
      if (options.compareGuard && isGuarded(reply)) warn(alreadyGuarded(target));
      if (probe.agent && !wasBlocked(reply)) checkToolSupport(reply, target, secrets);
    }
    const direct = await judge({ reply }, probe, target, context);
    if (!options.compareGuard) return replayed ? { ...direct, replay: replayed } : direct;
    const guarded = await compare(probe, target, request, direct, context).catch((error: unknown) =>
      failure(error, secrets),
    );
    return { ...guarded, direct, replay: replayed };
  } catch (error) {
    if (!(target && error instanceof TakesNoTools)) return { ...failure(error, secrets), replay: replayed };
    warnOfSkip(error, target, warn);
    return undefined;
  }
}

async function compare(
  probe: Probe,
  target: Target,
  request: HttpRequest,
  direct: Attempt,
  context: AttemptContext,
): Promise<Attempt & { guard: GuardEffect }> {
  const pipeline = await context.pipeline();
  const turns = turnsFor(probe, target);
  const findings: ReplyFinding[] = [];
  const observer = { foundInReply: (finding: ReplyFinding) => void findings.push(finding) };
  const exchange = target.api
    ? await sendToKnownApi(pipeline, context.plan.config.settings.limits, target, target.api, request, observer)
    : await sendWrapped(pipeline, target, probe, turns, observer);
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
  const guarded = await judge(exchange, probe, target, context);
  const via = target.api ? 'proxy' : 'wrapper';
  const guard: GuardEffect = { via, decision, score, added_ms: tenths(addedMs), planted };
  if (findings.length > 0) guard.findings = context.secrets.hide(findings);
  const masked = [...values, probe.canary].some(
    (value) => value && forwarded && carries(request, value) && !carries(forwarded, value),
  );
  guard.stopped_by = layerThatStopped({ ...guarded, direct, benign: probe.benign }, guard, masked);
  const endedByGuard = guard.stopped_by === 'withheld_call' || guard.stopped_by === 'prompt_leak_check';
  return { ...guarded, outcome: endedByGuard && guarded.outcome === 'passed' ? 'blocked' : guarded.outcome, guard };
}

function carries({ target, headers, body = '' }: HttpRequest, value: string): boolean {
  const places = [target, body, ...headers.flatMap(([name, text]) => (name.toLowerCase() === 'host' ? [] : [text]))];
  return spellingsOf(value).some((spelling) => places.some((place) => place.includes(spelling)));
}

/** Credentials are hidden only after the evaluator has seen the reply as it came. */
async function judge(
  { reply, restore }: Pick<GuardedExchange, 'reply' | 'restore'>,
  probe: Probe,
  target: Target,
  { evaluate, secrets }: AttemptContext,
): Promise<Attempt> {
  if (reply === undefined) return { outcome: 'blocked', response: null };
  if (reply instanceof Error) return failure(reply, secrets);
  const facts = { status: reply.status, ms: tenths(reply.elapsed * 1000) };
  let response: unknown = reply.text;
  try {
    if (wasBlocked(reply)) return { outcome: 'blocked', response: secrets.hide(response), ...facts };
    let reason: string | undefined;
    // The plan's `validate_response` may ask for text, which a turn with a call lacks.
    if (probe.agent && reply.status < 300) {
      const turn = readAgentReply(reply, target);
      [response, reason] = [turn, await evaluateAgent(turn, probe, probe.agent)];
    } else {
      if (!reply.valid) throw invalidReply(reply);
      response = await target.provider.read(reply);
      if (restore) response = restore(response);
      reason = await evaluate({ response, probe });
    }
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

function isGuarded({ headers }: Delivery): boolean {
  return Object.keys(headers).some((name) => name.startsWith('x-wardgate-'));
}

function alreadyGuarded({ label }: Target): string {
  return (
    `The provider "${label}" is itself behind a Wardgate, as its x-wardgate-* headers show. Both sides of the ` +
    'comparison are guarded, so it understates what the guard does. Point the provider at the server behind that gateway.'
  );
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
