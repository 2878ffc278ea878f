import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';

/** A request as the client wrote it, and the gateway's verdict on it. */
export interface Exchange {
  url: string;
  body: string;
  status?: number;
  decision?: string;
  flagged?: string;
}

export interface Recorder {
  url: string;
  exchanges: Exchange[];
  /** What the client tried to reach besides the gateway. */
  otherHosts: string[];
  close(): void;
}

/**
 * Passes a client's requests to the gateway unchanged and keeps a copy. It is also the client's HTTP proxy, and as
 * such lets nothing out.
 */
export async function startRecorder(gateway: string): Promise<Recorder> {
  const exchanges: Exchange[] = [];
  const otherHosts: string[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url = '/' } = incoming;
    if (!url.startsWith('/')) {
      otherHosts.push(url);
      outgoing.writeHead(403).end();
      return;
    }
    const bytes = await buffer(incoming);
    const exchange: Exchange = { url, body: bytes.toString() };
    exchanges.push(exchange);
    request(gateway + url, { method, headers, agent: false }, (reply) => {
      exchange.status = reply.statusCode;
      exchange.decision = reply.headers['x-wardgate-decision']?.toString();
      exchange.flagged = reply.headers['x-wardgate-flagged']?.toString();
      pipeline(reply, outgoing.writeHead(reply.statusCode ?? 502, reply.headers), () => {});
    })
      .on('error', () => outgoing.destroy())
      .end(bytes);
  });
  server.on('connect', ({ url = '' }, socket) => {
    otherHosts.push(url);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    exchanges,
    otherHosts,
    close: () => server.close().closeAllConnections(),
  };
}
