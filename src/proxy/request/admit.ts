import type { IncomingMessage } from 'node:http';
import type { RequestLine } from '../../dialects/dialect.js';
import { DIALECTS, dialectClaiming, findEndpoint, resemblesEndpoint } from '../../dialects/registry.js';
import { WardgateError } from '../../errors.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import { matchesPattern } from '../../wildcard.js';
import type { Admitted, Arrived } from '../exchange.js';

/** Plain segments only. Servers differ in how they mend anything else, so what we check might not be what they serve. */
const PLAIN_PATH = /^(?:\/(?!\.\.?(?:\/|$))[\w.:@+~=,-]+)*\/?$/;
/** The SDKs escape a model's name here, and the request has no body. */
const ESCAPED_MODEL = /^\/v1\/models\/(?!.*(?:\.|%2e){2})[\w.:@+~%-]+$/i;

/** Decides from the request line and headers whether the request may go on, and whose API it is. */
export function admit(exchange: Arrived): Admitted {
  const { req, res, context } = exchange;
  const { intake, upstreams, settings } = exchange.snapshot;
  const [, target = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(req.url) ?? [];
  const { named, path } = takePrefix({ path: target, query, headers: req.headers }, upstreams);
  const match = findEndpoint(req.method, path);
  const dialect = match?.dialect ?? dialectClaiming({ path, query, headers: req.headers }) ?? named?.dialect;
  context.record.api = dialect?.api ?? 'unknown';
  context.record.endpoint = match?.endpoint.name ?? 'other';
  if (dialect) context.errorBody = dialect.errorBody;
  intake.admit(req, res);

  const sendsBody = hasBody(req);
  if (!(PLAIN_PATH.test(path) || (!sendsBody && ESCAPED_MODEL.test(path))) || req.url.includes('#')) throw oddPath();
  // Clients that merely offer HTTP/2 go on in HTTP/1.1.
  if (req.headers.upgrade !== undefined && req.headers.upgrade !== 'h2c') {
    throw new WardgateError(
      'unsupported_request',
      'WebSockets and other upgrades cannot be inspected. Use the HTTP API.',
    );
  }
  if (!match && resemblesEndpoint(sendsBody ? undefined : req.method, path)) {
    if (!findEndpoint(undefined, path)) throw oddPath();
    throw new WardgateError('method_not_allowed', 'This path does not take a body with this method.');
  }
  const listed = settings.proxy.allow_paths.some((pattern) => matchesPattern(pattern, path));
  if (!match && sendsBody && !listed) {
    throw new WardgateError(
      'unsupported_request',
      "Wardgate does not know where the text is in requests to this path, so it cannot guard them. Check the SDK's " +
        "base URL (OpenAI's ends in /v1), or list the path in proxy.allow_paths to forward it unguarded.",
    );
  }
  const chosen = dialect ?? (listed ? upstreams[0]?.dialect : undefined);
  if (!chosen) throw new WardgateError('not_found', 'Nothing is served at this path. /docs lists the routes.');
  return {
    ...exchange,
    path,
    query,
    named,
    dialect: chosen,
    endpoint: match?.endpoint,
    pathModel: match?.model,
    pathId: match?.id,
  };
}

export function hasBody({ headers }: IncomingMessage): boolean {
  return headers['transfer-encoding'] !== undefined || Number(headers['content-length'] ?? 0) > 0;
}

/** A first segment that is a provider's label asks for that provider. */
function takePrefix(request: RequestLine, upstreams: readonly Upstream[]): { named?: Upstream; path: string } {
  const [, first, rest = ''] = /^\/([^/]+)(\/.*)$/s.exec(request.path) ?? [];
  const named = upstreams.find(({ prefix }) => prefix !== undefined && prefix === first);
  const isPrefix = named && !DIALECTS.some(({ ownsFirstSegment }) => ownsFirstSegment?.(request));
  return isPrefix ? { named, path: rest } : { path: request.path };
}

function oddPath(): WardgateError {
  return new WardgateError(
    'invalid_path',
    "The path is spelt oddly. Write it as the API's reference does, without doubled or trailing slashes, dots or escapes.",
  );
}
