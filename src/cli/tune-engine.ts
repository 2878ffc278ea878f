import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** How far the heap may grow before it is collected, in percent of what the last collection left. */
const GROWTH = { whileSmall: 120, whenLarge: 20 };
const LARGE_HEAP_BYTES = 200 * 2 ** 20;
const LOOK_EVERY_MS = 100;

/** Sets V8 up for a gateway. It acts on the whole process, so a program that embeds Wardgate is left alone. */
export function tuneEngine(): void {
  limitGarbage();
  if (!process.versions.node.startsWith('20.')) return;
  // A request runs through many functions once each, so Node 20 would take some ten thousand requests to optimise
  // them. These have it start sooner and spend less on each. Later versions have other compilers and other flags.
  setFlagsFromString('--interrupt-budget=12000');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
}

/** V8 would let a large heap triple. One low limit for all sizes would have a small heap collected all the time. */
function limitGarbage(): void {
  let percent: number | undefined;
  const adjust = (): void => {
    const wanted = getHeapStatistics().used_heap_size > LARGE_HEAP_BYTES ? GROWTH.whenLarge : GROWTH.whileSmall;
    if (wanted !== percent) setFlagsFromString(`--heap-growing-percent=${wanted}`);
    percent = wanted;
  };
  adjust();
  setInterval(adjust, LOOK_EVERY_MS).unref();
}
