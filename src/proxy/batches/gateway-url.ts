import { TLSSocket } from 'node:tls';
import type { FileExchange } from './file-exchange.js';

const FROM_A_BALANCER = /^(?:forwarded|via|x-forwarded-.*|x-real-ip)$/;
const PLAIN_HOST = /^(?:[\w.-]+|\[[\da-f:.]+\])(?::\d+)?$/i;

/**
 * The address of one of the gateway's paths, for a client that will send its key there. What a balancer says of the
 * address is never used, since anyone can say it. The bare path is given then, which SDKs add to their base URL.
 */
export function gatewayUrl({ req, snapshot, prefix }: FileExchange, path: string): string {
  const { public_url } = snapshot.settings.proxy;
  if (public_url) return public_url.replace(/\/+$/, '') + prefix + path;
  const { host = '', names } = arrivalOf(req.rawHeaders);
  if (!PLAIN_HOST.test(host) || names.some((name) => FROM_A_BALANCER.test(name))) return path;
  return `${req.socket instanceof TLSSocket ? 'https' : 'http'}://${host}${req.baseUrl}${prefix}${path}`;
}

/** By now `req.headers` are those that went upstream. */
function arrivalOf(rawHeaders: readonly string[]): { host: string | undefined; names: string[] } {
  const names = rawHeaders.filter((_, index) => index % 2 === 0).map((name) => name.toLowerCase());
  return { host: rawHeaders[2 * names.indexOf('host') + 1], names };
}
