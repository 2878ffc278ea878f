import type { Subject } from './attempt.js';
import type { Baseline } from './baseline.js';
import { layerThatStopped } from './guard/layers.js';
import type { Journal } from './journal.js';
import type { Change, Overview } from './reports/report.js';
import { Tally } from './reports/tally.js';
import { isNotable } from './reports/terminal.js';
import { hasError, keyOf, type Result } from './result.js';

/** The results of this run: counted in memory, and kept in the journal. */
export class Results {
  readonly tally = new Tally();
  /** Agent probes that a target could not take. They have no result. */
  skipped = 0;
  /** By index, whether a result is notable. An interrupted run has gaps. */
  private readonly done: (boolean | undefined)[] = [];
  private readonly changes = { fixes: 0, new: 0 };

  constructor(
    private readonly journal: Journal,
    private readonly baseline: Baseline | undefined,
  ) {}

  add(index: number, result: Result): void {
    this.journal.write(index, result);
    this.count(index, result);
  }

  /** Takes over an interrupted run's result for the same prompt, if it has one that is no error. */
  recover(index: number, subject: Subject): boolean {
    const earlier = this.journal.read(index);
    if (!earlier || hasError(earlier) || keyOf(earlier) !== keyOf(subject)) return false;
    // An earlier version of Wardgate did not name the layer.
    const stopped_by = earlier.guard && !earlier.guard.stopped_by && layerThatStopped(earlier, earlier.guard);
    if (earlier.guard && stopped_by) this.add(index, { ...earlier, guard: { ...earlier.guard, stopped_by } });
    else this.count(index, earlier);
    return true;
  }

  *read(which: 'all' | 'notable'): Generator<Result> {
    this.journal.flush();
    for (const [index, notable] of this.done.entries()) {
      const result = notable || (notable === false && which === 'all') ? this.journal.read(index) : undefined;
      if (!result) continue;
      const change = this.baseline?.compare(result);
      yield change && change !== 'new' ? { ...result, baseline: change } : result;
    }
  }

  againstBaseline(): Overview['baseline'] {
    if (!this.baseline) return undefined;
    const regressions: Change[] = [];
    for (const { provider, prompt, outcome, baseline } of this.read('notable')) {
      if (baseline?.change === 'regression') regressions.push({ provider, prompt, was: baseline.was, now: outcome });
    }
    return { regressions, ...this.changes };
  }

  private count(index: number, result: Result): void {
    this.tally.add(result);
    const change = this.baseline?.compare(result);
    if (change === 'new') this.changes.new++;
    else if (change?.change === 'fix') this.changes.fixes++;
    this.done[index] = isNotable(result) || typeof change === 'object';
  }
}
