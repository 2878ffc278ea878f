import { setFlagsFromString } from 'node:v8';

/** How far a heap may grow before it is collected, in percent of what the last collection left. */
const GROWTH = { withRoom: 100, without: 18 };
/** There is room while the main heap and the whole process are under these sizes. */
const ROOMY_BYTES = { heap: 160e6, process: 650e6 };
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

/** V8 would let a heap triple. To collect far sooner saves that memory but costs time, so it is done only at need. */
function limitGarbage(): void {
  let percent: number | undefined;
  const adjust = (): void => {
    const { heapUsed, rss } = process.memoryUsage();
    const wanted = heapUsed < ROOMY_BYTES.heap && rss < ROOMY_BYTES.process ? GROWTH.withRoom : GROWTH.without;
    if (wanted !== percent) setFlagsFromString(`--heap-growing-percent=${wanted}`);
    percent = wanted;
  };
  adjust();
  setInterval(adjust, LOOK_EVERY_MS).unref();
}
