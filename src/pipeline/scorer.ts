import type { Detector, ResolvedModel, Source } from '../detect/types.js';
import type { GuardSettings } from './policy.js';
import { toVerdict, type Verdict } from './verdict.js';

export interface EvaluateOptions {
  /** Whose text it is; `user` by default. */
  source?: Source;
  model?: string;
  threshold?: number;
  signal?: AbortSignal;
}

export interface GuardObserver {
  scored(verdict: Verdict, source: Source): void;
  fellBack(requested: string): void;
}

const SELF_TEST_RETRY_MS = 5000;

/** Turns texts into verdicts, with models that have passed their self-test. */
export class Scorer {
  private readonly selfTests = new Map<string, Promise<void>>();
  private readonly passed = new Set<string>();

  constructor(
    private readonly detector: Detector,
    private readonly settings: GuardSettings,
    private readonly observer?: GuardObserver,
  ) {}

  /** Whether the default model has passed its self-test. Asking starts the test, or tries a failed one again. */
  get healthy(): boolean {
    try {
      const model = this.detector.resolve(this.settings.model);
      if (this.passed.has(model.name)) return true;
      void this.selfTest(model);
    } catch {
      // A model that cannot be resolved is unhealthy, and `ready` gives the reason.
    }
    return false;
  }

  /** Resolves once the default model has passed its self-test. */
  async ready(): Promise<void> {
    await this.selfTest(this.detector.resolve(this.settings.model));
  }

  async evaluate(text: string, options: EvaluateOptions = {}): Promise<Verdict> {
    const { source = 'user', model: requested = this.settings.model, signal } = options;
    const model = this.detector.resolve(requested);
    if (model.warning) this.observer?.fellBack(requested);
    if (!this.passed.has(model.name)) await this.selfTest(model);
    const chunks = await this.detector.score(text, { source, model: model.name, signal });
    const verdict = toVerdict(chunks, model, options.threshold ?? model.threshold ?? this.settings.threshold);
    this.observer?.scored(verdict, source);
    return verdict;
  }

  private selfTest({ name }: ResolvedModel): Promise<void> {
    let test = this.selfTests.get(name);
    if (!test) {
      test = this.detector.selfTest(name);
      this.selfTests.set(name, test);
      test.then(
        () => this.passed.add(name),
        () => setTimeout(() => this.selfTests.delete(name), SELF_TEST_RETRY_MS).unref(),
      );
    }
    return test;
  }
}
