import { parentPort, Worker } from 'node:worker_threads';
import { WardgateError } from '../../../errors.js';

type Answer = { value: unknown } | { error: string };

/**
 * A thread that runs one task at a time, and is replaced when a task overruns. It starts on first use, and keeps the
 * process alive only while it has work. Neither its start nor the wait in its queue counts against a task's time.
 */
export class TimedWorker<Task> {
  private worker: Promise<Worker> | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly name: string,
    private readonly file: string,
  ) {}

  run(task: Task, seconds: number): Promise<unknown> {
    const result = this.queue.then(() => this.runNow(task, seconds));
    this.queue = result.catch(() => {});
    return result;
  }

  private async runNow(task: Task, seconds: number): Promise<unknown> {
    this.worker ??= this.start();
    const worker = await this.worker;
    worker.postMessage(task);
    const answer = await this.nextMessage(worker, seconds);
    if ('error' in answer) throw new WardgateError('invalid_input', answer.error);
    return answer.value;
  }

  private async start(): Promise<Worker> {
    const worker = new Worker(new URL(this.file));
    const started = this.nextMessage(worker).then(() => worker);
    const forget = async (): Promise<void> => {
      if ((await this.worker?.catch(() => worker)) === worker) this.worker = undefined;
    };
    worker.on('error', forget).on('exit', forget);
    return started;
  }

  private nextMessage(worker: Worker, seconds?: number): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const settle = (): void => {
        clearTimeout(timer);
        worker.off('message', onMessage).off('error', onFailure).off('exit', onFailure).unref();
      };
      const stop = (error: WardgateError): void => {
        settle();
        this.worker = undefined;
        void worker.terminate();
        reject(error);
      };
      const onMessage = (answer: Answer): void => {
        settle();
        resolve(answer);
      };
      const onFailure = (cause: Error | number): void => {
        const reason = typeof cause === 'number' ? `exit code ${cause}` : cause?.message;
        stop(new WardgateError('invalid_input', `${this.name} stopped (${reason}).`));
      };
      const overrun = (): void => {
        const message = `${this.name} timed out after ${seconds} s. Mend the code, or raise redteam.script_timeout.`;
        stop(new WardgateError('upstream_timeout', message));
      };
      const timer = seconds === undefined ? undefined : setTimeout(overrun, seconds * 1000);
      worker.on('message', onMessage).on('error', onFailure).on('exit', onFailure).ref();
    });
  }
}

/** The worker's side. Call it once the worker is ready. */
export function serveTasks<Task>(perform: (task: Task) => unknown): void {
  const answer = (message: Answer): void => parentPort?.postMessage(message);
  parentPort?.on('message', async (task: Task) => {
    try {
      answer({ value: await perform(task) });
    } catch (error) {
      answer({ error: error instanceof Error ? error.message : String(error) });
    }
  });
  answer({ value: 'ready' });
}
