import { subtle } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { WardgateError } from '../../errors.js';
import type { Budget } from '../../fair/budget.js';
import { type Finished, Threads } from './threads.js';
import type { DocumentLimits, Job, Opened } from './types.js';

export { mayBeDocument } from './signatures.js';
export type { DocumentFormat, DocumentLimits, Opened } from './types.js';
export { OTHER_FORMAT } from './unreadable.js';

export const DEFAULT_DOCUMENT_LIMITS: DocumentLimits = {
  document_seconds: 20,
  document_unpacked_bytes: 100 * 1024 * 1024,
};

interface DocumentOptions {
  limits: DocumentLimits;
  budget?: Budget;
  signal?: AbortSignal;
}

const CACHE_BYTES = 128 * 1024 * 1024;
const ENTRY_BYTES = 1024;
/** How long a file that ran out of time is not tried again. */
const LATE_MS = 60_000;
/** A tenant's files up to this size go before its larger ones. */
const SMALL_BYTES = 1024 * 1024;

/** Reads and edits documents in worker threads, each file once. No thread starts until the first file comes. */
export class Documents {
  readonly #threads = new Threads();
  readonly #finished = new LRUCache<string, Finished>({ maxSize: CACHE_BYTES, sizeCalculation: sizeOf });
  readonly #underWay = new Map<string, { outcome: Promise<Finished>; signals: (AbortSignal | undefined)[] }>();

  async read(bytes: Buffer, options: DocumentOptions): Promise<Opened> {
    const outcome = (await this.#once(bytes, undefined, options)) as Opened;
    // The caller gets a list of its own, since the cached one serves later requests.
    return outcome.format ? { ...outcome, texts: [...outcome.texts] } : { unreadable: outcome.unreadable };
  }

  /** An Office file with one new text for each that `read` gave. The result is shared, so do not write to it. */
  async rewrite(bytes: Buffer, texts: readonly string[], options: DocumentOptions): Promise<Buffer> {
    const outcome = await this.#once(bytes, texts, options);
    if ('rewritten' in outcome) {
      return Buffer.from(outcome.rewritten.buffer, outcome.rewritten.byteOffset, outcome.rewritten.byteLength);
    }
    const cause = 'unreadable' in outcome ? outcome.unreadable : '';
    throw new WardgateError(
      'uninspectable_content',
      `A document could not be masked: ${cause}. Send its text instead.`,
    );
  }

  close(): Promise<void> {
    this.#finished.clear();
    return this.#threads.close();
  }

  async #once(bytes: Buffer, texts: Job['texts'], { limits, budget, signal }: DocumentOptions): Promise<Finished> {
    const { document_seconds, document_unpacked_bytes } = limits;
    const job = { bytes, texts, limits: { document_seconds, document_unpacked_bytes } };
    // Tenants share nothing, or a quick answer would tell one that another has sent the same file.
    const tenant = budget?.tenant ?? '';
    const terms = Buffer.from(JSON.stringify([tenant, job.limits, texts]));
    const key = (await Promise.all([digest(bytes), digest(terms)])).join();
    signal?.throwIfAborted();
    const finished = this.#finished.get(key);
    if (finished) return finished;
    const underWay = this.#underWay.get(key);
    underWay?.signals.push(signal);
    return untilAborted(underWay?.outcome ?? this.#begin(key, job, tenant, signal), signal);
  }

  #begin(key: string, job: Job, tenant: string, signal: AbortSignal | undefined): Promise<Finished> {
    const signals = [signal];
    const isWanted = (): boolean => signals.some((each) => !each?.aborted);
    const outcome = this.#threads
      .run({ job, tenant, isLarge: job.bytes.length > SMALL_BYTES, isWanted })
      .then((finished) => {
        this.#finished.set(key, finished, { ttl: finished.isLate ? LATE_MS : 0 });
        return finished;
      })
      .finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, { outcome, signals });
    return outcome;
  }
}

/** Web Crypto hashes off the main thread. */
async function digest(bytes: Buffer): Promise<string> {
  return Buffer.from(await subtle.digest('SHA-256', bytes)).toString('base64');
}

function sizeOf(outcome: Finished): number {
  if ('rewritten' in outcome) return ENTRY_BYTES + outcome.rewritten.length;
  return (outcome.format ? outcome.texts : []).reduce((sum, text) => sum + 2 * text.length, ENTRY_BYTES);
}

/** One request's leaving does not end work that others wait for. */
function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', leave, { once: true });
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', leave));
  });
}
