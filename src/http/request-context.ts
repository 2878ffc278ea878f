import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { RequestHandler, Response } from 'express';
import { Attached } from '../attached.js';
import { WardgateError } from '../errors.js';
import { extend } from '../extend.js';
import type { Budget } from '../fair/budget.js';
import { OverShareError } from '../fair/shares.js';
import type { Observer } from '../pipeline/observer.js';
import type { RequestRecord } from '../telemetry/decisions.js';
import type { Evidence } from '../telemetry/evidence.js';
import { describeCause } from '../telemetry/logger.js';
import { secondsSince } from '../telemetry/metrics.js';
import { requestObserver } from '../telemetry/observer.js';
import type { Telemetry } from '../telemetry/telemetry.js';
import type { RequestTrace, Tracing } from '../telemetry/tracing.js';
import { type CallerIds, callerIdsOf } from './caller-ids.js';
import { ANONYMOUS, type Caller } from './keys.js';

export interface RequestContext {
  readonly record: RequestRecord;
  readonly evidence: Evidence;
  /** For the log and for searches. The record and the evidence are also shown to a tenant's other callers. */
  readonly callerIds: CallerIds;
  readonly observer: Observer;
  /** Undefined unless traces are exported. */
  readonly trace: RequestTrace | undefined;
  readonly startedAt: number;
  /** Aborted when the client leaves or has been sent an error. */
  readonly signal: AbortSignal;
  caller: Caller;
  /** Set when the request is let in. */
  budget?: Budget;
  /** The request has gone upstream, so the decision stands whatever fails later. */
  forwarded?: boolean;
  /** It is the console's own, so it is not counted, traced or listed, even if it fails. */
  fromConsole?: boolean;
  /** The body of an error in the caller's own API. */
  errorBody(error: WardgateError, requestId: string): unknown;
}

const LONGEST_MESSAGE = 600;

const contexts = new Attached<ServerResponse, RequestContext>();

export function contextOf(res: ServerResponse): RequestContext {
  const context = contexts.get(res);
  if (!context) throw new Error('trackRequests must come first.');
  return context;
}

export function setDecision(res: Response, decision: RequestRecord['decision']): void {
  contextOf(res).record.decision = decision;
  res.setHeader('x-wardgate-decision', decision);
}

function plainErrorBody({ code, message }: WardgateError): unknown {
  return { error: { code, message } };
}

/** Gives each request an id and a context, and logs, counts and traces it when it is over. */
export function trackRequests(telemetry: Telemetry, tracing: Tracing | undefined): RequestHandler {
  const { logger, metrics, recent } = telemetry;
  return function track(req, res, next) {
    const abort = new AbortController();
    const record: RequestRecord = { request_id: randomUUID(), decision: 'allowed' };
    const startedAt = performance.now();
    const trace = tracing?.begin(req);
    const callerIds = callerIdsOf(req.headers);
    if (trace) callerIds.trace_id = trace.traceId;
    const evidence: Evidence = {};
    const observer = requestObserver(telemetry, record, evidence, trace);
    const context: RequestContext = {
      record,
      evidence,
      callerIds,
      observer,
      trace,
      startedAt,
      signal: abort.signal,
      caller: ANONYMOUS,
      errorBody: plainErrorBody,
    };
    contexts.set(res, context);
    // An upstream's own x-request-id replaces the first.
    res.setHeader('x-request-id', record.request_id);
    res.setHeader('x-wardgate-request-id', record.request_id);
    setDecision(res, 'allowed');
    // The request's own `close` comes as soon as its body is read, so it says nothing about the client.
    res.once('close', () => {
      if (!res.writableFinished) record.error ??= 'client_closed';
      // After one text has failed, the request's others may still be waiting for a worker.
      if (record.error) abort.abort(new WardgateError('client_closed', 'The client closed the connection.'));
      const { api, decision, error } = record;
      const seconds = secondsSince(startedAt);
      // Health checks, scrapes and pages would drown the traffic.
      const routine = context.fromConsole || (!api && !error);
      if (error && !routine) metrics.errors.inc({ code: error });
      if (api) {
        metrics.requests.inc({ api, decision });
        metrics.requestSeconds.observe({ api }, seconds);
      }
      const status = res.headersSent ? res.statusCode : undefined;
      const outcome = extend(record, { status, ms: Math.round(seconds * 1e4) / 10 });
      if (api) recent.add(outcome, evidence, callerIds);
      if (!routine) trace?.end(outcome);
      logger[routine ? 'debug' : 'info'](extend(outcome, callerIds), 'request');
    });
    next();
  };
}

/** Notes a failure in the request's record, and logs one that is not the caller's doing. */
export function noteFailure({ logger, metrics }: Telemetry, res: ServerResponse, error: WardgateError): void {
  const { record, evidence, callerIds, fromConsole } = contextOf(res);
  record.error = error.code;
  evidence.failure = { code: error.code, message: error.message.slice(0, LONGEST_MESSAGE) };
  if (error instanceof OverShareError && !fromConsole) {
    metrics.overShare.inc({ tenant: record.tenant ?? '', limit: error.limit });
  }
  if (error.status < 500) return;
  logger.error(
    { request_id: record.request_id, ...callerIds, error: error.code, cause: describeCause(error.cause) },
    error.message,
  );
}
