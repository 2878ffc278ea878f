import type { Chunk, Detector, Source } from '../detect/types.js';
import { Budget } from '../fair/budget.js';
import type { Observer } from './observer.js';
import type { GuardSettings } from './policy.js';
import { SelfTests } from './self-tests.js';
import { toVerdict, type Verdict } from './verdict.js';

export interface EvaluateOptions {
  /** Whose text it is; `user` by default. */
  source?: Source;
  model?: string;
  threshold?: number;
  signal?: AbortSignal;
  budget?: Budget;
  observer?: Observer;
}

/** Turns texts into verdicts, with models that have passed their self-test. */
export class Scorer {
  constructor(
    private readonly detector: Detector,
    private readonly settings: GuardSettings,
    private readonly selfTests = new SelfTests(detector),
  ) {}

  /** Whether the default model has passed its self-test. Asking starts the test, or tries a failed one again. */
  get healthy(): boolean {
    try {
      const { name } = this.detector.resolve(this.settings.model);
      if (this.selfTests.hasPassed(name)) return true;
      void this.selfTests.run(name);
    } catch {
      // A model that cannot be resolved is unhealthy, and `ready` gives the reason.
    }
    return false;
  }

  /** Resolves once the default model has passed its self-test. */
  async ready(): Promise<void> {
    await this.selfTests.run(this.detector.resolve(this.settings.model).name);
  }

  async evaluate(text: string, options: EvaluateOptions = {}): Promise<Verdict> {
    const [result] = await this.evaluateAll([{ text, source: options.source ?? 'user' }], options);
    return result?.verdict as Verdict;
  }

  /** Evaluates the texts of one request, each by its own source, and keeps their order. */
  async evaluateAll<Item extends { text: string; source: Source }>(
    items: readonly Item[],
    options: Omit<EvaluateOptions, 'source'>,
  ): Promise<{ item: Item; verdict: Verdict }[]> {
    if (items.length === 0) return [];
    const { model: requested = this.settings.model, signal, budget = new Budget(), observer } = options;
    const model = this.detector.resolve(requested);
    if (model.warning) for (const _ of items) observer?.fellBack?.(requested);
    if (!this.selfTests.hasPassed(model.name)) await this.selfTests.run(model.name);
    const threshold = options.threshold ?? model.threshold ?? this.settings.threshold;
    const scored = await this.detector.scoreAll(items, { model: model.name, signal, budget });
    const withVerdict = (item: Item, index: number) => {
      const verdict = toVerdict(scored[index] as Chunk[], model, threshold);
      observer?.scored?.(verdict, item.source);
      return { item, verdict };
    };
    return budget.map(items, withVerdict, signal);
  }
}
