import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { CREDENTIAL_HEADERS, SIGNING_HEADERS } from '../upstreams/credentials.js';
import { v1RootFor } from '../upstreams/mounts.js';
import { holdsCredential } from '../upstreams/upstreams.js';
import type { Routed } from './exchange.js';

const HOP_BY_HOP = 'connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings|x-wardgate-.*';

/**
 * Besides those of one hop: what describes the body as it came, what names the caller's own network, and what could
 * make a server take the request for another one. With `expect`, the proxy library never lets us write the body.
 */
const NOT_FORWARDED = new RegExp(
  `^(?:${HOP_BY_HOP}|content-(?:length|encoding|md5|digest)|digest|expect|host|cookie|origin|referer|forwarded|` +
    'x-forwarded-.*|x-real-ip|x-(?:http-)?method(?:-override)?|x-(?:original|rewrite)-url)$',
);

/** An upstream has no say in which pages may call the gateway, or in how it is reached. */
const NOT_RELAYED = new RegExp(`^(?:${HOP_BY_HOP}|access-control-.*|alt-svc|set-cookie|strict-transport-security)$`);
const ABOUT_THE_BYTES = /^(?:content-(?:length|encoding|md5|digest)|etag)$/;

function namedByConnection({ connection }: IncomingHttpHeaders): string[] {
  return connection?.toLowerCase().split(/\s*,\s*/) ?? [];
}

export function upstreamHeaders(
  { req, context, upstream, body }: Routed<unknown>,
  length: number,
): IncomingHttpHeaders {
  const dropped = [
    ...namedByConnection(req.headers),
    ...context.caller.keySlots,
    ...(holdsCredential(upstream) ? [...CREDENTIAL_HEADERS, ...SIGNING_HEADERS] : []),
  ];
  const headers: IncomingHttpHeaders = { ...upstream.defaults.headers };
  for (const [name, value] of Object.entries(req.headers)) {
    if (!NOT_FORWARDED.test(name) && !dropped.includes(name)) headers[name] = value;
  }
  if (length > 0 || req.method === 'POST') headers['content-length'] = String(length);
  // The upstream must read the body as we did, whatever the caller said of its type or charset.
  if (body) headers['content-type'] = 'application/json';
  return Object.assign(headers, upstream.credentials.headers, { 'accept-encoding': 'identity' });
}

/** The path that was checked, under the provider's root, with the provider's query parameters. */
export function upstreamTarget({ path, mount, query, context, upstream, dialect, endpoint }: Routed<unknown>): string {
  const { credentials, defaults } = upstream;
  const dropsKey = holdsCredential(upstream) || context.caller.keySlots.includes('key');
  const dropped = [...Object.keys(credentials.query), dropsKey && 'key', endpoint?.stream?.resume?.parameter];
  const nameOf = (pair: string): string | undefined => new URLSearchParams(pair).keys().next().value;
  const pairs = query.split('&').filter((pair) => pair !== '' && !dropped.includes(nameOf(pair) ?? ''));
  const missing = Object.entries(defaults.query).filter(([name]) => !pairs.some((pair) => nameOf(pair) === name));
  for (const entry of [...missing, ...Object.entries(credentials.query)])
    pairs.push(new URLSearchParams([entry]).toString());
  const rooted =
    dialect.server.movableV1 && path.startsWith('/v1/')
      ? v1RootFor(upstream, mount) + path.slice(3)
      : upstream.root + path;
  return pairs.length > 0 ? `${rooted}?${pairs.join('&')}` : rooted;
}

/** `rewritten`: the body that follows is not the upstream's bytes. */
export function copyReplyHead(from: IncomingMessage, to: ServerResponse, rewritten: boolean): void {
  to.statusCode = from.statusCode ?? 502;
  const dropped = namedByConnection(from.headers);
  for (const [name, value] of Object.entries(from.headers)) {
    if (value === undefined || NOT_RELAYED.test(name) || dropped.includes(name)) continue;
    if (!(rewritten && ABOUT_THE_BYTES.test(name))) to.setHeader(name, value);
  }
}
