import type { ErrorRequestHandler, Response } from 'express';
import { isRecord } from '../config/read-settings.js';
import { toWardgateError, WardgateError } from '../errors.js';
import type { Telemetry } from '../telemetry/telemetry.js';
import { contextOf, noteFailure, setDecision } from './request-context.js';

/** Answers with an error in the shape of the API that was called. */
function sendError(telemetry: Telemetry, res: Response, cause: unknown): void {
  const { record, errorBody, signal, forwarded } = contextOf(res);
  if (signal.aborted || res.writableEnded) return;
  const error = cause instanceof URIError ? badEscape() : toWardgateError(cause);
  noteFailure(telemetry, res, error);
  if (res.headersSent) {
    // Ending cleanly would pass a truncated reply off as a whole one.
    res.destroy();
    return;
  }
  const fromUpstream = error.code.startsWith('upstream_');
  if (!forwarded) setDecision(res, error.blocksContent ? 'blocked' : 'refused');
  if (error.status === 429) res.setHeader('retry-after', error.retryAfter ?? 1);
  // A provider that has answered would be paid again for a retry.
  else if (error.status < 500 || (forwarded && !fromUpstream)) res.setHeader('x-should-retry', 'false');
  const body = errorBody(error, record.request_id);
  // AWS's SDKs choose an exception's class by this header.
  if (isRecord(body) && typeof body.__type === 'string') res.setHeader('x-amzn-errortype', body.__type);
  res.status(error.status).json(body);
}

/** Express throws a URIError for a path that it cannot decode. */
function badEscape(): WardgateError {
  return new WardgateError('invalid_path', 'The path has a broken percent escape.');
}

export function errorHandler(telemetry: Telemetry): ErrorRequestHandler {
  return function handleError(error, _req, res, _next) {
    sendError(telemetry, res, error);
  };
}
