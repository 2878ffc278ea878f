import { WardgateError } from '../errors.js';
import { noteWorkOf } from './company.js';
import type { Lane } from './fair-queue.js';
import { mainThreadTurn } from './main-thread.js';
import type { Holding } from './shares.js';

/** The part of `limits:` that bounds the work of one request. */
export interface WorkLimits {
  request_texts: number;
  tokens: number;
  masked_values: number;
}

/**
 * What is counted. `bytes` is about how much memory one takes until the request is forwarded, and a request with more
 * than `small` of anything is large. Bodies and queued text have limits on memory of their own.
 */
const COSTS = {
  characters: { bytes: 0, small: 64 * 1024 },
  json_values: { bytes: 200, small: 4000 },
  request_texts: { bytes: 1500, small: 500 },
  tokens: { bytes: 0, small: 16_000 },
  masked_values: { bytes: 200, small: 1000 },
  stand_ins: { bytes: 1000, small: 1000 },
  doubted_windows: { bytes: 0, small: 8 },
  worker_steps: { bytes: 0, small: 32 },
};
export type Cost = keyof typeof COSTS;

const REFUSALS = {
  request_texts: ['too_many_texts', 'texts, counting the strings inside tool results'],
  tokens: ['text_too_long', 'tokens to score, once its text is normalised'],
  masked_values: ['text_too_long', 'values to mask'],
} as const;

/** How long a large request works on the main thread before it gives way. */
const SLICE_MS = 1;

/** One request's account: whose it is, what it has cost so far, and when it must let others go first. */
export class Budget implements Lane {
  readonly tenant: string;
  readonly #limits: Partial<Record<Cost, number>>;
  #memory: Holding | undefined;
  readonly #spent = new Map<Cost, number>();
  #bytes = 0;
  #isLarge = false;
  #sliceBegan = 0;
  #turn: Promise<void> | undefined;

  /** Without arguments it has no limits, for a caller in the same process. */
  constructor(tenant = '', limits?: WorkLimits, memory?: Holding) {
    this.tenant = tenant;
    this.#limits = limits ?? {};
    this.#memory = memory;
    noteWorkOf(tenant);
  }

  get isLarge(): boolean {
    return this.#isLarge;
  }

  left(cost: keyof WorkLimits): number {
    return (this.#limits[cost] ?? Number.POSITIVE_INFINITY) - this.#spentOn(cost);
  }

  /** Throws past the request's limit, or past its tenant's share of memory. A negative count gives back. */
  spend(cost: Cost, count: number): void {
    if (hasLimit(cost) && count > this.left(cost)) throw pastLimit(cost, this.#limits[cost]);
    const { bytes, small } = COSTS[cost];
    if (bytes > 0) this.#memory?.resize(this.#bytes + count * bytes);
    this.#bytes += count * bytes;
    this.#spent.set(cost, this.#spentOn(cost) + count);
    this.#isLarge ||= this.#spentOn(cost) > small;
  }

  /** Like `spend`, for what may be counted twice: a request is masked once more for the audit log. */
  reach(cost: Cost, total: number): void {
    if (total > this.#spentOn(cost)) this.spend(cost, total - this.#spentOn(cost));
  }

  /** Only the stand-ins stay in memory while the reply comes. */
  keepOnlyStandIns(): void {
    this.#bytes = this.#spentOn('stand_ins') * COSTS.stand_ins.bytes;
    this.#memory?.resize(this.#bytes);
  }

  /** Work that is still winding down after this holds nothing. */
  close(): void {
    this.#memory?.resize(0);
    this.#memory = undefined;
  }

  /** A long loop on the main thread asks this now and then, and awaits `giveWay` when it is true. */
  get mustGiveWay(): boolean {
    return this.#isLarge && performance.now() - this.#sliceBegan > SLICE_MS;
  }

  async giveWay(signal: AbortSignal | undefined): Promise<void> {
    this.#turn ??= mainThreadTurn(this).then(() => {
      this.#turn = undefined;
      this.#sliceBegan = performance.now();
    });
    await this.#turn;
    signal?.throwIfAborted();
  }

  /** `items.map`, giving way as it goes. */
  async map<Item, Result>(
    items: readonly Item[],
    convert: (item: Item, index: number) => Result,
    signal: AbortSignal | undefined,
  ): Promise<Result[]> {
    const results: Result[] = [];
    for (const item of items) {
      if (this.mustGiveWay) await this.giveWay(signal);
      results.push(convert(item, results.length));
    }
    return results;
  }

  /** `items.flatMap`, giving way as it goes. */
  async flatMap<Item, Result>(
    items: readonly Item[],
    convert: (item: Item) => readonly Result[],
    signal: AbortSignal | undefined,
  ): Promise<Result[]> {
    const results: Result[] = [];
    for (const item of items) {
      if (this.mustGiveWay) await this.giveWay(signal);
      for (const result of convert(item)) results.push(result);
    }
    return results;
  }

  #spentOn(cost: Cost): number {
    return this.#spent.get(cost) ?? 0;
  }
}

function hasLimit(cost: Cost): cost is keyof WorkLimits {
  return cost in REFUSALS;
}

export function pastLimit(name: keyof WorkLimits, limit: number | undefined): WardgateError {
  const [code, what] = REFUSALS[name];
  return new WardgateError(code, `The request has more than ${limit} ${what}. Send less, or raise limits.${name}.`);
}
