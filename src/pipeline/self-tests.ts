import type { Detector } from '../detect/types.js';

const RETRY_MS = 5000;

/** Tests each model once, and a model that failed again after a while. */
export class SelfTests {
  private readonly started = new Map<string, Promise<void>>();
  private readonly passed = new Set<string>();

  constructor(private readonly detector: Detector) {}

  hasPassed(model: string): boolean {
    return this.passed.has(model);
  }

  /** Tests the model's files as they are now, whatever an earlier test found. A failure changes nothing. */
  async runAgain(model: string): Promise<void> {
    await this.detector.selfTest(model);
    this.started.set(model, Promise.resolve());
    this.passed.add(model);
  }

  run(model: string): Promise<void> {
    let test = this.started.get(model);
    if (!test) {
      test = this.detector.selfTest(model);
      this.started.set(model, test);
      test.then(
        () => this.passed.add(model),
        () => setTimeout(() => this.started.delete(model), RETRY_MS).unref(),
      );
    }
    return test;
  }
}
