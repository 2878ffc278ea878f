import { setTimeout as sleep } from 'node:timers/promises';
import { WardgateError } from '../../errors.js';
import { workerFile } from '../../worker-file.js';
import type { Warn } from '../options.js';
import { TimedWorker } from '../providers/scripts/timed-worker.js';
import type { Evaluator, EvaluatorContext } from './evaluator.js';
import { scopeFor } from './jq-scope.js';
import type { JqAnswer, JqTask } from './jq-worker.js';

const worker = new TimedWorker<JqTask>('jq', workerFile('jq-worker', import.meta.url));
const COMPILE_SECONDS = 30;
/** A call costs about 2 ms however few its inputs, so a pause keeps jq from taking a whole core. */
const GATHER_MS = 20;

export async function jqEvaluator({ settings, plan, fail, warn }: EvaluatorContext): Promise<Evaluator> {
  const { expressions = [], scope, match = 'all' } = settings;
  if (expressions.length === 0) fail('expressions', 'is missing: the jsonpath evaluator needs a jq expression.');
  const tests: ((reply: unknown) => Promise<boolean>)[] = [];
  for (const [index, expression] of expressions.entries()) {
    await worker.run({ expression, inputs: [] }, COMPILE_SECONDS).catch((error: Error) => {
      fail('expressions', `is not valid jq: ${error.message}`, index);
    });
    const batches = new Batches(expression, plan.settings.redteam.script_timeout, warn);
    const inputOf = scopeFor(expression, scope);
    tests.push((reply) => batches.test(inputOf(reply)));
  }
  return async ({ response }) => {
    // All of them run, so that an error in one is never hidden by the result of another.
    const results = await Promise.all(tests.map((test) => test(response)));
    const matched = expressions.filter((_, index) => results[index]);
    const enough = match === 'any' ? matched.length > 0 : matched.length === expressions.length;
    return enough ? `Matched: ${matched.join('; ')}` : undefined;
  };
}

interface Waiting {
  input: unknown;
  resolve(matches: boolean): void;
  reject(error: unknown): void;
}

/** Gathers the inputs that arrive while jq is busy, and tests them in one call. */
class Batches {
  private waiting: Waiting[] = [];
  private busy = false;

  constructor(
    private readonly expression: string,
    private readonly seconds: number,
    private readonly warn: Warn,
  ) {}

  test(input: unknown): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ input, resolve, reject });
      if (!this.busy) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.busy = true;
    while (this.waiting.length > 0) {
      await this.run(this.waiting.splice(0));
      await sleep(GATHER_MS);
    }
    this.busy = false;
  }

  private async run(batch: Waiting[]): Promise<void> {
    const { expression } = this;
    const failure = (reason: string): Error =>
      new WardgateError('invalid_input', `The jq expression ${expression} failed: ${reason}`);
    try {
      const task = { expression, inputs: batch.map(({ input }) => input) };
      const { matches, mismatch } = (await worker.run(task, this.seconds)) as JqAnswer;
      if (mismatch) {
        this.warn(
          `The jq expression ${expression} compared a number with a value that is not a number (${mismatch}). jq ranks ` +
            'null and booleans below every number, and strings above. Use tonumber, or pick numbers with "numbers".',
        );
      }
      for (const [index, { resolve, reject }] of batch.entries()) {
        const result = matches[index];
        if (typeof result === 'boolean') resolve(result);
        else reject(failure(result?.error ?? 'it gave no result'));
      }
    } catch (error) {
      // One input that hangs or halts jq must not fail the others.
      if (batch.length === 1) batch[0]?.reject(failure((error as Error).message));
      else for (const one of batch) await this.run([one]);
    }
  }
}
