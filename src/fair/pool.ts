import { Piscina } from 'piscina';
import { WardgateError } from '../errors.js';
import type { Budget } from './budget.js';
import { hasCompany, noteWorkOf } from './company.js';
import { FairQueue, type Lane } from './fair-queue.js';

export interface PoolOptions {
  filename: string;
  size: number;
  workerData?: unknown;
  /**
   * `brief`: each step takes milliseconds, and the threads stay for good.
   * `long`: a step may take far longer, so one thread is kept from each tenant's large requests. Threads start when
   * they are needed, since most gateways seldom need them and they cost memory.
   */
  steps: 'brief' | 'long';
}

interface Step extends Lane {
  task: unknown;
  signal: AbortSignal | undefined;
  resolve: (result: unknown) => void;
  reject: (reason: unknown) => void;
}

/** With its next steps at hand, a worker does not sleep until a busy main thread gets round to it. */
const BRIEF_STEPS_PER_WORKER = 6;
const IDLE_THREAD_MS = 600_000;

/**
 * Hands steps to worker threads, tenant by tenant. Piscina replaces a worker that dies. It is never given a signal:
 * it cancels by ending the worker, which mid-inference ends the process.
 */
export class Pool {
  readonly size: number;
  readonly #options: PoolOptions;
  readonly #stepsPerWorker: number;
  readonly #waiting = new FairQueue<Step>();
  readonly #running = new Map<Step, Promise<void>>();
  #threads: Piscina | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.size = options.size;
    this.#stepsPerWorker = options.steps === 'brief' ? BRIEF_STEPS_PER_WORKER : 1;
  }

  get depth(): number {
    return this.#waiting.length + Math.max(0, this.#running.size - this.size);
  }

  run(task: unknown, budget: Budget, signal?: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closing) throw closedError();
      signal?.throwIfAborted();
      budget.spend('worker_steps', 1);
      noteWorkOf(budget.tenant);
      this.#waiting.push({ tenant: budget.tenant, isLarge: budget.isLarge, task, signal, resolve, reject });
      this.#dispatch();
    });
  }

  close(): Promise<void> {
    while (this.#waiting.length > 0) this.#waiting.shift()?.reject(closedError());
    this.#closing ??= Promise.all(this.#running.values()).then(() => this.#threads?.destroy());
    return this.#closing;
  }

  #dispatch(): void {
    while (this.#running.size < this.size * this.#stepsPerWorker) {
      const next = this.#waiting.shift((lane) => this.#mayStart(lane));
      if (!next) return;
      if (next.signal?.aborted) next.reject(next.signal.reason);
      else this.#start(next);
    }
  }

  /** What a worker has been handed cannot be overtaken, so this bounds how long a newcomer waits. */
  #mayStart({ tenant, isLarge }: Lane): boolean {
    const inCompany = hasCompany(tenant);
    if (!isLarge && !inCompany) return true;
    const alike = [...this.#running.keys()].filter((step) => step.isLarge === isLarge);
    const own = alike.filter((step) => step.tenant === tenant).length;
    if (!isLarge) return own < (this.size * this.#stepsPerWorker) / 2;
    const leavesOneFree = inCompany || this.#options.steps === 'long';
    return alike.length < this.size && own < Math.max(1, this.size - Number(leavesOneFree));
  }

  #start(step: Step): void {
    this.#threads ??= this.#startThreads();
    const running = this.#threads
      .run(step.task)
      .then(step.resolve, step.reject)
      .then(() => {
        this.#running.delete(step);
        this.#dispatch();
      });
    this.#running.set(step, running);
  }

  #startThreads(): Piscina {
    const { filename, workerData, steps } = this.#options;
    const threads = new Piscina({
      filename,
      workerData,
      ...(steps === 'brief' ? { minThreads: this.size } : { minThreads: 0, idleTimeout: IDLE_THREAD_MS }),
      maxThreads: this.size,
      concurrentTasksPerWorker: this.#stepsPerWorker,
      recordTiming: false,
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    // A worker that dies between tasks has failed nobody, and an unheard error event would end the process.
    return threads.on('error', () => {});
  }
}

function closedError(): WardgateError {
  return new WardgateError('model_unavailable', 'Wardgate is shutting down. Send the request again.');
}
