import { IncomingMessage, type ServerOptions, ServerResponse } from 'node:http';
import express, { type Express, type Request, type RequestHandler, Router } from 'express';
import { guardApi } from '../api/router.js';
import { consolePages } from '../console/router.js';
import { refuseForeignPages } from '../http/browsers.js';
import { Intake } from '../http/intake.js';
import { trackRequests } from '../http/request-context.js';
import { errorHandler } from '../http/send-error.js';
import { createProxy } from '../proxy/proxy.js';
import type { Upstream } from '../upstreams/upstreams.js';
import type { Services } from './resources.js';

/** What a link on another site may open. */
const PAGES = /^\/(?:docs\/?|health|metrics|openapi\.json)?$/;

export interface AppOptions {
  upstreams: readonly Upstream[];
  extraCa: string | undefined;
  /** Whether a request came to a gateway that only this machine can reach. */
  isLocal(req: Request): boolean;
}

export function createApp(services: Services, { upstreams, extraCa, isLocal }: AppOptions): Express {
  const intake = new Intake(services);
  const own = Router().use(guardApi(services, intake), consolePages(services, intake));
  // Most traffic is the proxy's, and need not be tried against each of our own routes.
  const ownRoutes: RequestHandler = (req, res, next) => (req.url.startsWith('/v1') ? next() : own(req, res, next));
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .use(trackRequests(services))
    .use(refuseForeignPages(services.settings.access, isLocal, PAGES))
    .use(ownRoutes)
    .use(createProxy({ services, intake, upstreams, extraCa }))
    .use(errorHandler(services));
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
