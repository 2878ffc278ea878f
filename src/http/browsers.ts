import type { Request, RequestHandler } from 'express';
import type { AccessSettings } from '../config/access.js';
import { WardgateError } from '../errors.js';
import { isLoopback } from '../net/loopback.js';

/**
 * Keeps web pages from using the gateway through a visitor's browser. A page on another site is known by `Origin`
 * or `Sec-Fetch-Site`; one that has pointed its own name at 127.0.0.1 is known by `Host`.
 */
export function refuseForeignPages(
  settings: AccessSettings,
  isLocal: (req: Request) => boolean,
  pages: RegExp,
): RequestHandler {
  return function checkBrowser(req, res, next) {
    const { origin, host = 'localhost', 'sec-fetch-site': site = 'none' } = req.headers;
    const hostname = host.replace(/:\d*$/, '').toLowerCase();
    if (isLocal(req) && !isLoopback(hostname) && hostname !== '0.0.0.0' && !settings.allowed_hosts.includes(hostname)) {
      throw new WardgateError('forbidden', 'This Host is not a local name. Add it to access.allowed_hosts.');
    }
    if (origin !== undefined && settings.allowed_origins.includes(origin)) {
      res.set({ 'access-control-allow-origin': origin, 'access-control-expose-headers': '*', vary: 'origin' });
      if (req.method !== 'OPTIONS') return next();
      res.set('access-control-allow-methods', 'GET, POST, DELETE');
      res.set('access-control-allow-headers', req.headers['access-control-request-headers'] ?? '');
      res.status(204).end();
      return;
    }
    const ownPage =
      site === 'same-origin' || (site === 'none' && (origin?.replace(/^https?:\/\//, '') ?? host) === host);
    const followsLink = req.method === 'GET' && req.headers['sec-fetch-dest'] === 'document' && pages.test(req.path);
    if (!ownPage && !followsLink) {
      throw new WardgateError(
        'forbidden',
        'Web pages may not call this gateway. Add the origin to access.allowed_origins.',
      );
    }
    next();
  };
}
