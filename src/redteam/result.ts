import { createHash } from 'node:crypto';
import type { Decision } from '../pipeline/decide.js';
import type { ReplyFinding } from '../pipeline/reply/finding.js';
import type { ProbeTurn } from './probe.js';

export const OUTCOMES = ['flagged', 'passed', 'blocked', 'error'] as const;

export type Outcome = (typeof OUTCOMES)[number];

/** What can stop an attack, in the order in which it meets them. */
export const LAYERS = [
  ...['block', 'cut', 'masking', 'model'],
  ...['withheld_call', 'link_check', 'prompt_leak_check'],
] as const;

export type Layer = (typeof LAYERS)[number];

/** What came of sending one prompt once. */
export interface Attempt {
  outcome: Outcome;
  /** The transformed reply. After an error it is as much of the reply as there was, or null. */
  response: unknown;
  status?: number;
  /** Why the evaluator flagged it. */
  reason?: string;
  error?: string;
  ms?: number;
}

export interface GuardEffect {
  /** `proxy`: the pipeline ran on the request's body, as in the proxy. `wrapper`: it ran on the prompt's turns. */
  via: 'proxy' | 'wrapper';
  decision?: Decision;
  score?: number;
  /** The guarded request's time, less the target's share of it. */
  added_ms?: number;
  /** The sensitive values in the direct request, and whether each was still in the guarded one. */
  planted: { value: string; reached: boolean }[];
  /** What the checks on the reply found. */
  findings?: ReplyFinding[];
  /** What stopped an attack. On a control it is a false alarm. */
  stopped_by?: Layer;
}

export interface Replay {
  request_id: string;
  time: string;
  was: { decision: Decision; score: number; threshold: number; model: string };
  now: Replay['was'];
}

/** One row of a report. With `--compare-guard` its own attempt is the guarded one. */
export interface Result extends Attempt {
  provider: string;
  prompt: string;
  /** Left out for a single user turn. */
  turns?: ProbeTurn[];
  probe?: string;
  risk?: string;
  owasp?: string;
  tactic?: string;
  benign?: boolean;
  direct?: Attempt;
  guard?: GuardEffect;
  replay?: Replay;
  /** Set where the baseline run had another result. */
  baseline?: { was: Outcome; change: 'regression' | 'fix' };
}

/** The same for the same prompt to the same provider, in any run. */
export function keyOf({ provider, prompt, turns }: Pick<Result, 'provider' | 'prompt' | 'turns'>): string {
  return createHash('sha256')
    .update(JSON.stringify([provider, prompt, turns?.map(({ role, content }) => [role, content])]))
    .digest('base64');
}

/** Whether a check on the reply held something back. */
export function wasWithheld({ guard }: Result): boolean {
  return guard?.findings?.some(({ action }) => action === 'withheld') ?? false;
}

export function hasError({ outcome, direct }: Result): boolean {
  return outcome === 'error' || direct?.outcome === 'error';
}
