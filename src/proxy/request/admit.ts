import type { IncomingMessage } from 'node:http';
import { errorBodyOfClient } from '../../dialects/compatible.js';
import { findEndpoint, resemblesEndpoint } from '../../dialects/registry.js';
import { WardgateError } from '../../errors.js';
import { extend } from '../../extend.js';
import type { Admitted, Arrived } from '../exchange.js';
import { resolvePath } from './resolve-path.js';

/** Plain segments only. Servers differ in how they mend anything else, so what we check might not be what they serve. */
const PLAIN_PATH = /^(?:\/(?!\.\.?(?:\/|$))[\w.:@+~=,-]+)*\/?$/;
/** The SDKs escape a model's name here, and the request has no body. */
const ESCAPED_MODEL = /^\/v1\/models\/(?!.*(?:\.|%2e){2})[\w.:@+~%-]+$/i;
/** Bedrock's SDKs escape the colons and slashes of a model's id or ARN. */
const ESCAPED_ARN = /^\/model\/(?!.*\.\.)\w(?:[\w.:-]|%3A|%2F)*\/[a-z-]+$/i;

/**
 * Decides from the request line and headers whether the request may go on, and whose API it is. `filePaths` are let in
 * as listed paths are, since the file APIs guard them in a way of their own.
 */
export function admit(exchange: Arrived, filePaths: readonly string[] = []): Admitted {
  const { req, res, context, snapshot } = exchange;
  const [, target = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(req.url) ?? [];
  const resolved = resolvePath(req.method, { path: target, query, headers: req.headers }, snapshot, filePaths);
  const { path, mount, named, upstreams, match, dialect, listed, letIn } = resolved;
  context.record.api = dialect?.api ?? 'unknown';
  context.record.endpoint = match?.endpoint.name ?? 'other';
  if (dialect) context.errorBody = errorBodyOfClient(req.headers) ?? match?.endpoint.errorBody ?? dialect.errorBody;
  snapshot.intake.admit(req, res);

  const sendsBody = hasBody(req);
  if (
    !(PLAIN_PATH.test(path) || ESCAPED_ARN.test(path) || (!sendsBody && ESCAPED_MODEL.test(path))) ||
    req.url.includes('#')
  )
    throw oddPath();
  // Clients that merely offer HTTP/2 go on in HTTP/1.1.
  if (req.headers.upgrade !== undefined && req.headers.upgrade !== 'h2c') {
    throw new WardgateError('upgrade_refused', 'WebSockets and other upgrades cannot be inspected. Use the HTTP API.');
  }
  if (!match && resemblesEndpoint(sendsBody ? undefined : req.method, path, letIn)) {
    if (!findEndpoint(undefined, path)) throw oddPath();
    throw new WardgateError('method_not_allowed', 'This path does not take a body with this method.');
  }
  if (mount !== undefined && upstreams.length === 0) {
    throw new WardgateError(
      'not_found',
      "This path is that of a server compatible with OpenAI's, and no provider is one. Add it under providers, with " +
        'api: openai. For OpenAI itself, end the base URL in /v1.',
    );
  }
  if (!match && sendsBody && !letIn) {
    throw new WardgateError(
      'unsupported_request',
      "Wardgate does not know where the text is in requests to this path, so it cannot guard them. Check the SDK's " +
        "base URL (OpenAI's ends in /v1), or list the path in proxy.allow_paths to forward it unguarded.",
    );
  }
  const chosen = dialect ?? (letIn ? upstreams[0]?.dialect : undefined);
  if (!chosen) throw new WardgateError('not_found', 'Nothing is served at this path. /docs lists the routes.');
  return extend(exchange, {
    path,
    mount,
    query,
    named,
    upstreams,
    dialect: chosen,
    listed,
    endpoint: match?.endpoint,
    pathModel: match?.model && decodeURIComponent(match.model),
    pathId: match?.id,
  });
}

export function hasBody({ headers }: IncomingMessage): boolean {
  return headers['transfer-encoding'] !== undefined || Number(headers['content-length'] ?? 0) > 0;
}

function oddPath(): WardgateError {
  return new WardgateError(
    'invalid_path',
    "The path is spelt oddly. Write it as the API's reference does, without doubled or trailing slashes, dots or escapes.",
  );
}
