import type { Allowance } from '../unreadable.js';

/** Smaller arrays are working space, and not unpacked streams. */
const COUNTED_FROM = 16 * 1024;

/**
 * Runs `work` with its byte arrays counted against the allowance. PDF.js has no limit on what a stream unpacks to, but
 * every filter of its own writes into such an array. This swaps globals, so it is for a worker with one job at a time.
 */
export async function metered<Result>(allowance: Allowance, work: () => Promise<Result>): Promise<Result> {
  const real = { Uint8Array, Int8Array, DecompressionStream };
  const counted = <Maker extends object>(maker: Maker): Maker =>
    new Proxy(maker, {
      construct(target, args) {
        // An array grows by doubling, so half of each is a copy of what was counted before.
        if (typeof args[0] === 'number' && args[0] >= COUNTED_FROM) allowance.spend(args[0] / 2);
        return Reflect.construct(target as new () => object, args);
      },
    });
  // Without the native decompressor, whose output would go uncounted, PDF.js uses its own.
  const standIns = { Uint8Array: counted(Uint8Array), Int8Array: counted(Int8Array), DecompressionStream: undefined };
  Object.assign(globalThis, standIns);
  try {
    return await work();
  } finally {
    Object.assign(globalThis, real);
    allowance.check();
  }
}
