import type { Budget } from '../fair/budget.js';
import type { Layout } from './model.js';
import type { Slot } from './step-memory.js';
import type { Source } from './types.js';
import type { Steps } from './worker.js';

/** The scoring of one text. */
export interface Job {
  text: string;
  source: Source;
  budget: Budget;
  signal?: AbortSignal;
  layout: Layout;
  /** False to read even the windows that the screen clears. */
  cascade: boolean;
  /** How many of this text's steps may wait or run at once, so that one long text never fills the queue. */
  lanes: number;
  run<Step extends keyof Steps>(step: Step, input: Steps[Step][0]): Promise<Steps[Step][1]>;
  /** Where this tenant's result of a step on `input` is remembered. Absent when the cache is off. */
  slot?<Result>(step: string, input: string | Int32Array): Slot<Result>;
}
