import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Observer } from '../pipeline/observer.js';
import type { FinishedRequest } from './decisions.js';
import type { Telemetry } from './telemetry.js';
import { readTraceSettings } from './trace-settings.js';

export interface Tracing {
  /** Begins a request's span, under the caller's `traceparent` if that is valid. */
  begin(req: IncomingMessage): RequestTrace;
  /** Sends the spans that are waiting, or gives up after a moment. Never rejects. */
  close(): Promise<void>;
}

/** The spans of one request. Unless `end` is called, the request's own span is not exported. */
export interface RequestTrace extends Required<Pick<Observer, 'stageBegan'>> {
  readonly traceId: string;
  /** Begins the upstream call's span, and names it as the parent in the `headers` that are about to be sent. */
  forwarding(call: TracedCall, headers: IncomingHttpHeaders): void;
  answered(answer: IncomingMessage): void;
  usedTokens(usage: { input?: number; output?: number }): void;
  end(outcome: FinishedRequest): void;
}

export interface TracedCall {
  api: string;
  endpoint: string | undefined;
  origin: string;
  model: string | undefined;
}

/** Undefined unless the OTEL_ variables ask for export. Only then is the SDK loaded. */
export async function openTracing(
  env: Record<string, string | undefined>,
  telemetry: Telemetry,
): Promise<Tracing | undefined> {
  const settings = readTraceSettings(env, (message) => telemetry.logger.warn(message));
  return settings && (await import('./trace-export.js')).startExport(settings, telemetry);
}
