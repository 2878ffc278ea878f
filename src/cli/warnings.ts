import type { Logger } from '../telemetry/logger.js';

/**
 * Node prints its warnings as plain text, which would break a log of JSON lines. This holds them until the function
 * that it returns is given the logger.
 */
export function takeWarnings(): (logger: Logger) => void {
  // With --no-warnings, Node has no listener of its own.
  if (process.listenerCount('warning') === 0) return () => {};
  const early: Error[] = [];
  let report = (warning: NodeJS.ErrnoException): unknown => early.push(warning);
  process.removeAllListeners('warning').on('warning', (warning) => report(warning));
  // A worker thread would print its own, and cannot reach the log.
  process.env.NODE_NO_WARNINGS = '1';
  return (logger) => {
    report = ({ name, code, message }) => logger.warn({ warning: name, code }, message);
    for (const warning of early.splice(0)) report(warning);
  };
}
