import { availableParallelism } from 'node:os';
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

export interface StepOptions {
  budget: Budget;
  signal?: AbortSignal;
  /** It takes much longer than the pool's other steps, as an inference does. */
  isSlow?: boolean;
}

interface Step extends Lane {
  task: unknown;
  signal: AbortSignal | undefined;
  /** Also true for every step of a large request. */
  isSlow: boolean;
  resolve: (result: unknown) => void;
  reject: (reason: unknown) => void;
}

interface Worker {
  thread?: Piscina;
  /** What it has been handed, which nothing can overtake. */
  steps: Set<Step>;
}

/** With its next steps at hand, a worker does not sleep until a busy main thread gets round to it. */
const STEPS_AT_HAND = { alone: 6, inCompany: 2 };
const IDLE_THREAD_MS = 600_000;
const CORES = availableParallelism();

/** Those with steps that wait or run. They compete for the same cores. */
const busyPools = new Set<Pool>();

/**
 * Hands steps to worker threads, tenant by tenant. Each thread is a Piscina of its own, so that we choose what a step
 * waits behind. Piscina replaces a thread that dies. It is never given a signal: it cancels by ending the thread,
 * which mid-inference ends the process.
 */
export class Pool {
  readonly size: number;
  readonly #options: PoolOptions;
  readonly #workers: Worker[];
  readonly #waiting = new FairQueue<Step>();
  readonly #running = new Set<Promise<void>>();
  #closing: Promise<void> | undefined;

  constructor(options: PoolOptions) {
    this.#options = options;
    this.size = options.size;
    this.#workers = Array.from({ length: options.size }, () => ({ steps: new Set() }));
  }

  get depth(): number {
    return this.#waiting.length + Math.max(0, this.#running.size - this.size);
  }

  run(task: unknown, { budget, signal, isSlow = false }: StepOptions): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closing) throw closedError();
      signal?.throwIfAborted();
      budget.spend('worker_steps', 1);
      const { tenant, isLarge } = budget;
      noteWorkOf(tenant);
      this.#waiting.push({ tenant, isLarge, isSlow: isSlow || isLarge, task, signal, resolve, reject });
      this.#dispatch();
    });
  }

  close(): Promise<void> {
    while (this.#waiting.length > 0) this.#waiting.shift()?.reject(closedError());
    this.#closing ??= Promise.all(this.#running).then(async () => {
      await Promise.all(this.#workers.map(({ thread }) => thread?.destroy()));
    });
    return this.#closing;
  }

  #dispatch(): void {
    for (;;) {
      let worker: Worker | undefined;
      const next = this.#waiting.shift((step) => {
        worker = this.#workerFor(step);
        return worker !== undefined;
      });
      if (!next || !worker) break;
      if (next.signal?.aborted) next.reject(next.signal.reason);
      else this.#start(next, worker);
    }
    if (this.#waiting.length + this.#running.size > 0) busyPools.add(this);
    else busyPools.delete(this);
  }

  #workerFor(step: Step): Worker | undefined {
    const inCompany = hasCompany(step.tenant) || this.#workersWith(({ tenant }) => tenant !== step.tenant) > 0;
    if (this.#hasItsShare(step, inCompany)) return undefined;
    const room = this.#options.steps === 'long' ? 1 : STEPS_AT_HAND[inCompany ? 'inCompany' : 'alone'];
    // A worker that has only quick steps will have room sooner than one with a slow step gets to this one.
    const avoidsSlow = inCompany || this.#workersWith(({ isSlow }) => isSlow) < this.size;
    const isInTheWay = (ahead: Step): boolean => (avoidsSlow ? ahead.isSlow : step.isLarge && ahead.isLarge);
    return this.#workers
      .filter(({ steps }) => steps.size < room && ![...steps].some(isInTheWay))
      .sort((a, b) => a.steps.size - b.steps.size)[0];
  }

  /** In company, a tenant's slow steps leave one worker free, and its large requests one core. */
  #hasItsShare({ tenant, isLarge, isSlow }: Step, inCompany: boolean): boolean {
    if (!(isSlow && inCompany) && !(isLarge && this.#options.steps === 'long')) return false;
    const allButOne = Math.max(1, this.size - 1);
    if (this.#workersWith((step) => step.isSlow && step.tenant === tenant) >= allButOne) return true;
    if (!isLarge || !inCompany) return false;
    const isOwn = (step: Step): boolean => step.isLarge && step.tenant === tenant;
    const threads = [...busyPools].reduce((sum, pool) => sum + pool.#workersWith(isOwn), 0);
    return threads >= Math.max(allButOne, CORES - 1);
  }

  #workersWith(test: (step: Step) => boolean): number {
    return this.#workers.filter(({ steps }) => [...steps].some(test)).length;
  }

  #start(step: Step, worker: Worker): void {
    worker.thread ??= this.#startThread();
    worker.steps.add(step);
    const running = worker.thread
      .run(step.task)
      .then(step.resolve, step.reject)
      .then(() => {
        worker.steps.delete(step);
        this.#running.delete(running);
        noteWorkOf(step.tenant);
        // The core that is now free is offered to the other pools first.
        busyPools.delete(this);
        for (const pool of [...busyPools, this]) pool.#dispatch();
      });
    this.#running.add(running);
  }

  #startThread(): Piscina {
    const { filename, workerData, steps } = this.#options;
    const thread = new Piscina({
      filename,
      workerData,
      ...(steps === 'brief' ? { minThreads: 1 } : { minThreads: 0, idleTimeout: IDLE_THREAD_MS }),
      maxThreads: 1,
      concurrentTasksPerWorker: STEPS_AT_HAND.alone,
      recordTiming: false,
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    // A worker that dies between tasks has failed nobody, and an unheard error event would end the process.
    return thread.on('error', () => {});
  }
}

function closedError(): WardgateError {
  return new WardgateError('model_unavailable', 'Wardgate is shutting down. Send the request again.');
}
