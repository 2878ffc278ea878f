import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import { pipeline, Stream } from 'node:stream';
import { createProxyMiddleware } from 'http-proxy-middleware';
import { Attached } from '../../attached.js';
import { connectionTo } from '../../net/agent.js';
import { IdleConnections } from '../../net/idle-connections.js';

/** The library pipes this in place of the spent request. It writes nothing, so that we can send the masked body. */
const NO_BODY = Object.assign(new Stream(), { pipe: <T>(destination: T): T => destination });

/** A body that is too large for memory. Each call reads it from its start. */
export type StreamedBody = () => AsyncIterable<Buffer>;

export interface UpstreamCall {
  /** The body to send, or undefined once the call is over. */
  body(): Buffer | StreamedBody | undefined;
  /** Called for each attempt, before anything is written. */
  watch(request: ClientRequest): void;
  resolve(reply: IncomingMessage): void;
  reject(error: unknown): void;
}

/** Sends a request, and sends it again only if the upstream cannot have acted on it. */
export type Send = (req: IncomingMessage, res: ServerResponse, call: UpstreamCall) => void;

/**
 * One proxy for each origin, whatever the snapshot. Kept-alive connections then outlast a reload, and proxies do not
 * pile up: the library ties each one to the listening server for good.
 */
export class Connections {
  private readonly senders = new Map<string, Send>();

  to(origin: string, extraCa: string | undefined, idleSeconds: number): Send {
    const key = `${origin} ${idleSeconds} ${extraCa ?? ''}`;
    const send = this.senders.get(key) ?? createSender(origin, extraCa, idleSeconds);
    this.senders.set(key, send);
    return send;
  }
}

interface Attempt extends Pick<UpstreamCall, 'resolve' | 'reject'> {
  send(request: ClientRequest): void;
}

const attempts = new Attached<object, Attempt>();

function createSender(origin: string, extraCa: string | undefined, idleSeconds: number): Send {
  const connection = connectionTo(origin, extraCa, idleSeconds);
  const idle = new IdleConnections(connection.agent);
  const proxy = createProxyMiddleware({
    target: origin,
    ...connection,
    changeOrigin: true,
    toProxy: true,
    buffer: NO_BODY,
    selfHandleResponse: true,
    // The default plugins would answer errors in plain text, with the URL in it.
    ejectPlugins: true,
    plugins: [
      (server) => {
        server.on('proxyReq', (request, req) => attempts.get(req)?.send(request));
        server.on('proxyRes', (reply, req) => attempts.get(req)?.resolve(reply));
        server.on('error', (error, req) => attempts.get(req)?.reject(error));
      },
    ],
  });
  return function send(req, res, call) {
    let allowsResend: ((error: unknown) => boolean) | undefined;
    attempts.set(req, {
      send(request) {
        const body = call.body();
        call.watch(request);
        if (typeof body === 'function') allowsResend = sendStreamed(request, body);
        else if (body) allowsResend = idle.send(request, body);
        else request.destroy();
      },
      resolve(reply) {
        allowsResend = undefined;
        call.resolve(reply);
      },
      reject: (error) => (call.body() && allowsResend?.(error) ? send(req, res, call) : call.reject(error)),
    });
    void proxy(req, res, call.reject);
  };
}

/** A server that closes a kept connection before it has the whole body cannot have acted on the request. */
function sendStreamed(request: ClientRequest, body: StreamedBody): (error: unknown) => boolean {
  // The request itself reports a failure.
  pipeline(body(), request, () => {});
  return () => request.reusedSocket && !request.writableEnded;
}
