import pMap from 'p-map';
import type { Detector, Source } from '../detect/types.js';
import { extend } from '../extend.js';
import type { Budget } from '../fair/budget.js';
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

/** How many of one request's texts wait for a worker at once, so that other requests get their turn. */
const TEXTS_AT_ONCE = 16;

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
    const { source = 'user', model: requested = this.settings.model, signal, budget, observer } = options;
    const model = this.detector.resolve(requested);
    if (model.warning) observer?.fellBack?.(requested);
    if (!this.selfTests.hasPassed(model.name)) await this.selfTests.run(model.name);
    const chunks = await this.detector.score(text, { source, model: model.name, signal, budget });
    const verdict = toVerdict(chunks, model, options.threshold ?? model.threshold ?? this.settings.threshold);
    observer?.scored?.(verdict, source);
    return verdict;
  }

  /** Evaluates the texts of one request, each by its own source, and keeps their order. */
  evaluateAll<Item extends { text: string; source: Source }>(
    items: readonly Item[],
    options: Omit<EvaluateOptions, 'source'>,
  ): Promise<{ item: Item; verdict: Verdict }[]> {
    return pMap(
      items,
      async (item) => ({ item, verdict: await this.evaluate(item.text, extend(options, { source: item.source })) }),
      { concurrency: TEXTS_AT_ONCE },
    );
  }
}
