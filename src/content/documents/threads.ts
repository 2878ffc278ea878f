import { Piscina } from 'piscina';
import { WardgateError } from '../../errors.js';
import { hasCompany } from '../../fair/company.js';
import { FairQueue, type Lane } from '../../fair/fair-queue.js';
import { workerFile } from '../../worker-file.js';
import type { Job, Outcome } from './types.js';

/** With two, one slow file holds up no other. */
const THREADS = 2;
const HEAP_MB = 512;
const IDLE_THREAD_MS = 60_000;

export interface Turn extends Lane {
  job: Job;
  /** Whether any request still waits for it. */
  isWanted(): boolean;
}

/** `isLate` marks a job that ran out of time, which a less busy machine might finish. */
export type Finished = Outcome & { isLate?: boolean };

interface Waiting extends Turn {
  resolve(outcome: Finished): void;
  reject(reason: unknown): void;
}

/** Runs jobs in worker threads, tenant by tenant. Unlike `Pool`, it ends a thread that is past its time or memory. */
export class Threads {
  readonly #waiting = new FairQueue<Waiting>();
  readonly #running = new Set<Waiting>();
  /** Each is a Piscina of one thread. The one used last is used next, so the second seldom starts. */
  readonly #free: Piscina[] = [];
  readonly #all: Piscina[] = [];
  #isClosed = false;

  run(turn: Turn): Promise<Finished> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw closedError();
      this.#waiting.push({ ...turn, resolve, reject });
      this.#dispatch();
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    while (this.#waiting.length > 0) this.#waiting.shift()?.reject(closedError());
    for (const turn of this.#running) turn.reject(closedError());
    await Promise.all(this.#all.splice(0).map((thread) => thread.destroy()));
  }

  #dispatch(): void {
    while (this.#running.size < THREADS) {
      const next = this.#waiting.shift(({ tenant }) => !this.#hasItsShare(tenant));
      if (!next) return;
      if (next.isWanted()) void this.#start(next);
      else next.reject(new WardgateError('client_closed', 'The client closed the connection.'));
    }
  }

  /** In company, a tenant leaves one thread to the others. */
  #hasItsShare(tenant: string): boolean {
    return hasCompany(tenant) && [...this.#running].filter((turn) => turn.tenant === tenant).length >= THREADS - 1;
  }

  async #start(turn: Waiting): Promise<void> {
    const thread = this.#free.pop() ?? this.#newThread();
    this.#running.add(turn);
    await runWithinLimits(thread, turn.job).then(turn.resolve, turn.reject);
    this.#running.delete(turn);
    this.#free.push(thread);
    this.#dispatch();
  }

  #newThread(): Piscina {
    const thread = new Piscina({
      filename: workerFile('./worker', import.meta.url),
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: IDLE_THREAD_MS,
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    this.#all.push(thread);
    // A worker that dies between jobs has failed nobody, and an unheard error event would end the process.
    return thread.on('error', () => {});
  }
}

async function runWithinLimits(thread: Piscina, job: Job): Promise<Finished> {
  const seconds = job.limits.document_seconds;
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    return await thread.run(job, { signal });
  } catch (error) {
    if (signal.aborted)
      return { unreadable: `it takes more than ${seconds} s (limits.document_seconds)`, isLate: true };
    if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    return { unreadable: `it needs more than ${HEAP_MB} MiB of memory` };
  }
}

function closedError(): WardgateError {
  return new WardgateError('masking_unavailable', 'Wardgate is shutting down. Send the request again.');
}
