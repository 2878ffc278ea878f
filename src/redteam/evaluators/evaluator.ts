import type { Pipeline } from '../../pipeline/pipeline.js';
import type { Probe } from '../probe.js';
import type { RunContext } from '../targets.js';

export interface Answer {
  /** The transformed reply. */
  response: unknown;
  probe: Probe;
}

/** Resolves with the reason where it flags the reply. Rejects where it cannot tell, which makes the attempt an error. */
export type Evaluator = (answer: Answer) => Promise<string | undefined>;

export interface EvaluatorSettings {
  scope?: string | undefined;
  expressions?: string[] | undefined;
  keywords?: string[] | undefined;
  match?: 'all' | 'any' | undefined;
  base_url?: string | undefined;
  model?: string | undefined;
}

export interface EvaluatorContext extends RunContext {
  settings: EvaluatorSettings;
  /** Starts the detector and the masker. */
  pipeline(): Promise<Pipeline>;
  /** Reports a bad setting at its flag, or at its place in the plan. */
  fail(key: keyof EvaluatorSettings, message: string, item?: number): never;
}
