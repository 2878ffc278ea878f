import { setImmediate } from 'node:timers/promises';

let round: Promise<void> | undefined;

/**
 * Resolves once the event loop has read all that is waiting on its sockets. The requests that wait for one round then
 * take each step together, while its code is in the processor's caches. A lone request waits a few microseconds.
 */
export function nextRound(): Promise<void> {
  round ??= setImmediate().then(() => {
    round = undefined;
  });
  return round;
}
