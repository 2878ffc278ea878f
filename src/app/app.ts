import { IncomingMessage, type ServerOptions, ServerResponse } from 'node:http';
import express, { type Express, type Request, type RequestHandler, Router } from 'express';
import { guardApi } from '../api/router.js';
import { consolePages } from '../console/router.js';
import { litellmGuardrail } from '../hooks/litellm/guardrail.js';
import { refuseForeignPages } from '../http/browsers.js';
import { trackRequests } from '../http/request-context.js';
import { errorHandler } from '../http/send-error.js';
import type { Snapshot } from '../http/snapshot.js';
import { createProxy } from '../proxy/proxy.js';
import type { Connections } from '../proxy/request/connections.js';
import type { Telemetry } from '../telemetry/telemetry.js';
import type { Tracing } from '../telemetry/tracing.js';

/** What a link on another site may open. */
const PAGES = /^\/(?:docs\/?|health|metrics|openapi\.json)?$/;

/** Whether a request came to a gateway that only this machine can reach. */
export type IsLocal = (req: Request) => boolean;

/** Mounts every adapter on one snapshot of the settings. */
export function mountAdapters(snapshot: Snapshot, isLocal: IsLocal, connections: Connections): RequestHandler {
  const own = Router().use(guardApi(snapshot), litellmGuardrail(snapshot), consolePages(snapshot));
  // Most traffic is the proxy's, and need not be tried against each of our own routes.
  const ownRoutes: RequestHandler = (req, res, next) => (req.url.startsWith('/v1') ? next() : own(req, res, next));
  return Router().use(
    refuseForeignPages(snapshot.settings.access, isLocal, PAGES),
    ownRoutes,
    createProxy(snapshot, connections),
  );
}

export function createApp(telemetry: Telemetry, tracing: Tracing | undefined, adapters: RequestHandler): Express {
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .use(trackRequests(telemetry, tracing))
    .use(adapters)
    .use(errorHandler(telemetry));
}

/**
 * Express swaps the prototype of every request and response, which makes all code that touches them slow, Node's own
 * included. With these classes they are born with the right one, and the swap does nothing.
 */
export function messageClassesOf(app: Express): ServerOptions {
  class AppRequest extends IncomingMessage {}
  class AppResponse<Incoming extends IncomingMessage> extends ServerResponse<Incoming> {}
  app.request = Object.setPrototypeOf(AppRequest.prototype, app.request);
  app.response = Object.setPrototypeOf(AppResponse.prototype, app.response);
  return { IncomingMessage: AppRequest, ServerResponse: AppResponse };
}
