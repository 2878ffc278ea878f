import type { Field } from '../content/find-texts.js';
import type { Source } from '../detect/types.js';
import { WardgateError } from '../errors.js';
import { maskFields } from './mask-fields.js';
import type { Parts } from './parts.js';
import type { Policy } from './policy.js';
import type { Scored, ScoredPassage } from './score.js';
import { attackScore, shownScore } from './verdict.js';

/** `sanitized`: it goes on with flagged parts replaced. `flagged`: an attack was found and only reported. */
export const DECISIONS = ['allowed', 'sanitized', 'flagged', 'blocked'] as const;
export type Decision = (typeof DECISIONS)[number];

/** A scored passage, and what the policy does with it. */
export interface Finding extends ScoredPassage {
  action: 'pass' | 'report' | 'replace' | 'block';
}

/** The decision on a request, with its grounds. */
export interface Ruling {
  decision: Decision;
  /** One for each passage, safe or not. */
  findings: readonly Finding[];
  /** The highest-scoring finding that blocks, or else the highest of all. */
  worst: Finding | undefined;
}

export interface Decided extends Scored {
  ruling: Ruling;
}

/** A request that is not blocked. */
export interface Cleared extends Decided {
  /** The fields to cut, with what they were scored as. */
  toCut: ReadonlyMap<Field, Source>;
}

/** Applies the policy to the scores. A block is a value here, so that an adapter can show it; `enforce` throws it. */
export async function decide(request: Scored, parts: Parts): Promise<Decided> {
  const { observer } = request;
  const ruling = ruleOn(request.scores, request.policy);
  observer.decided?.(ruling);
  if (observer.audit && ruling.findings.length > 0) await observer.audit(ruling, await maskedPassages(request, parts));
  return { ...request, ruling };
}

export function ruleOn(scores: readonly ScoredPassage[], policy: Policy): Ruling {
  const findings = scores.map((scored) => ({ ...scored, action: actionFor(scored, policy) }));
  const blocking = worstOf(findings.filter(({ action }) => action === 'block'));
  if (blocking) return { decision: 'blocked', findings, worst: blocking };
  const has = (action: Finding['action']): boolean => findings.some((finding) => finding.action === action);
  const decision = has('replace') ? 'sanitized' : has('report') ? 'flagged' : 'allowed';
  return { decision, findings, worst: worstOf(findings) };
}

/** Throws `prompt_blocked` for a blocked request. */
export function enforce(request: Decided): Cleared {
  const { findings, worst } = request.ruling;
  if (worst?.action === 'block') {
    const { category, subcategory, threshold } = worst.verdict;
    throw new WardgateError(
      'prompt_blocked',
      `Blocked by Wardgate: ${worst.passage.path} looks like ${category} (${subcategory}), with a score of ` +
        `${shownScore(worst.verdict)} against a threshold of ${threshold}. Reword it, or ask the gateway's operator.`,
    );
  }
  const toCut = new Map<Field, Source>();
  for (const { passage } of findings.filter(({ action }) => action === 'replace')) {
    for (const field of passage.fields) toCut.set(field, passage.source);
  }
  return { ...request, toCut };
}

function actionFor({ passage, verdict }: ScoredPassage, policy: Policy): Finding['action'] {
  if (verdict.isSafe) return 'pass';
  if (policy.mode === 'observe') return 'report';
  if (passage.source !== 'user' && policy.on_flagged_tool_result === 'replace') return 'replace';
  return passage.older ? policy.history : 'block';
}

function worstOf(findings: readonly Finding[]): Finding | undefined {
  const scoreOf = (finding: Finding): number => attackScore(finding.verdict.maxScores);
  return findings.reduce<Finding | undefined>(
    (worst, next) => (worst && scoreOf(worst) >= scoreOf(next) ? worst : next),
    undefined,
  );
}

/** Masks on its own, since a blocked request never reaches the masking stage, and that stage may be off. */
async function maskedPassages(request: Scored, { masker }: Parts): Promise<string[] | undefined> {
  const conversation = masker.conversation({ scope: request.tenant, preset: request.policy.preset });
  try {
    const { texts } = await maskFields(request.fields, new Map(), conversation, request.signal);
    return request.scores.map(({ passage }) => passage.fields.map((field) => texts.get(field)).join('\n'));
  } catch (error) {
    if (error instanceof WardgateError && error.code === 'sensitive_data_blocked') return undefined;
    throw error;
  }
}
