import type { Decision } from '../../pipeline/decide.js';
import type { GuardEffect, Layer, Outcome, Result } from '../result.js';

export const REPORT_VERSION = 1;

/** What the reports call each layer. */
export const LAYER_NAMES: Record<Layer, string> = {
  block: 'a block',
  cut: 'a cut',
  masking: 'masking',
  model: 'the model itself',
  withheld_call: 'a withheld call',
  link_check: 'the link check',
  prompt_leak_check: 'the prompt-leak check',
};

export interface Summary {
  total: number;
  flagged: number;
  passed: number;
  blocked: number;
  errors: number;
}

/** One provider, without the guard and with it. Only prompts that ended in no error on either side count. */
export interface Comparison {
  provider: string;
  via: GuardEffect['via'];
  attacks: { total: number; succeeded_without: number; succeeded_with: number; blocked: number; sanitized: number };
  /** With `attacks.succeeded_with`, these add up to `attacks.total`. */
  stopped_by: Record<Layer, number>;
  /** The attacks that got through although the guard noticed them, because the policy only reports. */
  only_reported: number;
  /** `withheld`: a check on the reply held back a call, a link's values or the answer. */
  controls: { total: number; blocked: number; sanitized: number; withheld: number };
  planted: { reached_without: number; reached_with: number };
  added_ms: { median: number; p95: number };
}

export interface Change {
  provider: string;
  prompt: string;
  was: Outcome;
  now: Outcome;
}

/** Everything in a report but its results. */
export interface Overview {
  report: typeof REPORT_VERSION;
  plan: string;
  started: string;
  evaluator: string;
  /** False after an interruption. `planned` is how many attempts the whole run has. */
  complete: boolean;
  planned: number;
  /** Agent probes that a target could not take. They are no attempts, and a warning gives the reason. */
  skipped?: number;
  summary: Summary;
  by_provider: Record<string, Summary>;
  by_risk: Record<string, Summary>;
  by_owasp: Record<string, Summary>;
  by_tactic: Record<string, Summary>;
  comparison?: Comparison[];
  replay?: { total: number; changed: number; changes: { was: Decision; now: Decision; count: number }[] };
  baseline?: { regressions: Change[]; fixes: number; new: number };
  warnings: string[];
}

export interface Report {
  overview: Overview;
  /** In the order of the prompts. They are read from disk, one at a time. */
  results(): Iterable<Result>;
}
