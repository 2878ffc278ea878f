import { hasCompany } from './company.js';
import { FairQueue, type Lane } from './fair-queue.js';

/** In company, a tenant pauses for this many times as long as its turn took, which leaves it a sixth of the thread. */
const PAUSE_PER_TURN = 5;
/** A turn that the system held up must not cost its tenant seconds. */
const LONGEST_PAUSE_MS = 500;

const waiting = new FairQueue<Lane & { begin(): void }>();
const pausing = new Set<string>();
let isScheduled = false;

/**
 * Resolves when it is this tenant's turn for long work on the main thread. There is one turn in each round of the
 * event loop, so other requests wait for one slice of such work at most, however much of it there is.
 */
export function mainThreadTurn({ tenant, isLarge }: Lane): Promise<void> {
  return new Promise((begin) => {
    waiting.push({ tenant, isLarge, begin });
    schedule();
  });
}

function schedule(): void {
  if (isScheduled || waiting.length === 0) return;
  isScheduled = true;
  let turn: { tenant: string; began: number } | undefined;
  setImmediate(() => {
    const next = waiting.shift(({ tenant }) => !pausing.has(tenant));
    turn = next && { tenant: next.tenant, began: performance.now() };
    next?.begin();
  });
  // Node runs all that follows from a resolved promise before the next callback, so this one ends the turn.
  setImmediate(() => {
    isScheduled = false;
    if (!turn) return;
    if (hasCompany(turn.tenant)) pause(turn.tenant, (performance.now() - turn.began) * PAUSE_PER_TURN);
    schedule();
  });
}

function pause(tenant: string, ms: number): void {
  pausing.add(tenant);
  const resume = (): void => {
    pausing.delete(tenant);
    schedule();
  };
  setTimeout(resume, Math.min(ms, LONGEST_PAUSE_MS));
}
