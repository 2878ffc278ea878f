import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { checkServerIdentity, rootCertificates } from 'node:tls';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { isLoopback } from './loopback.js';

/** Below the 5 s after which many servers drop an idle connection, so that we seldom reuse one that is closing. */
export const IDLE_SECONDS = 4;

export interface Connection {
  agent: http.Agent;
  /** Pass this with each request: a tunnelling agent does not apply its own to the far end. */
  ca: string[] | undefined;
}

class TunnelAgent extends HttpsProxyAgent<string> {
  /** The library would check the certificate of a host that is an IP address against the name `localhost`. */
  override connect(...[request, options]: Parameters<HttpsProxyAgent<string>['connect']>): Promise<Socket> {
    const check: typeof checkServerIdentity = (_, certificate) => checkServerIdentity(options.host ?? '', certificate);
    return super.connect(request, options.secureEndpoint ? { ...options, checkServerIdentity: check } : options);
  }
}

/** How to reach `origin`: kept-alive connections, through HTTPS_PROXY unless NO_PROXY or loopback rules it out. */
export function connectionTo(origin: string, extraCa: string | undefined, idleSeconds = IDLE_SECONDS): Connection {
  const url = new URL(origin);
  const ca = extraCa ? [...rootCertificates, extraCa] : undefined;
  const options = { keepAlive: idleSeconds > 0, timeout: idleSeconds * 1000, maxFreeSockets: 1024, noDelay: true };
  if (url.protocol === 'http:') return { agent: new http.Agent(options), ca };
  const proxy = getProxyForUrl(origin);
  // A local proxy is the only one that could reach our loopback.
  const tunnelled = proxy && (!isLoopback(url.hostname) || isLoopback(new URL(proxy).hostname));
  return { agent: tunnelled ? new TunnelAgent(proxy, { ...options, ca }) : new https.Agent(options), ca };
}
