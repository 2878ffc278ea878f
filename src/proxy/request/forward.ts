import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import { Stream } from 'node:stream';
import { createProxyMiddleware, type RequestHandler } from 'http-proxy-middleware';
import { applyEdits } from '../../content/body.js';
import { WardgateError } from '../../errors.js';
import type { Snapshot } from '../../http/snapshot.js';
import { connectionTo } from '../../net/agent.js';
import type { Guarded } from '../../pipeline/cut/cut.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import type { Answered, Routed } from '../exchange.js';
import { upstreamHeaders, upstreamTarget } from '../headers.js';
import { upstreamFailure } from '../upstream-failure.js';

/** The library pipes this in place of the spent request. It writes nothing, so that we can send the masked body. */
const NO_BODY = Object.assign(new Stream(), { pipe: <T>(destination: T): T => destination });

interface UpstreamCall {
  send(request: ClientRequest): void;
  resolve(reply: IncomingMessage): void;
  reject(error: unknown): void;
}

/** The step that sends a guarded request to its upstream, and waits for the head of the reply. */
export function forwardWith({
  upstreams,
  settings,
  extraCa,
}: Snapshot): (exchange: Routed<Guarded>) => Promise<Answered> {
  const forwarders = new Map(
    upstreams.map((upstream) => [upstream, new Forwarder(upstream, settings.proxy.timeout, extraCa)]),
  );
  return async function forward(exchange) {
    const { res, context, snapshot, query, endpoint, upstream, request } = exchange;
    const forwarder = forwarders.get(upstream);
    if (!forwarder) throw new Error('The upstream is from another snapshot.');
    const forwardedAt = performance.now();
    const answer = await forwarder.forward(exchange);
    snapshot.intake.release(res);
    return { res, context, snapshot, query, endpoint, upstream, answer, forwardedAt, replyGuard: request.replyGuard };
  };
}

/** Sends requests to one upstream. It never retries, since a POST that failed may have been served. */
class Forwarder {
  private readonly calls = new WeakMap<object, UpstreamCall>();
  private readonly proxy: RequestHandler<IncomingMessage, ServerResponse>;

  constructor(
    private readonly upstream: Upstream,
    private readonly timeoutSeconds: number,
    extraCa: string | undefined,
  ) {
    this.proxy = createProxyMiddleware({
      target: upstream.origin,
      ...connectionTo(upstream.origin, extraCa),
      changeOrigin: true,
      toProxy: true,
      buffer: NO_BODY,
      selfHandleResponse: true,
      // The default plugins would answer errors in plain text, with the URL in it.
      ejectPlugins: true,
      plugins: [
        (server) => {
          server.on('proxyReq', (request, req) => this.calls.get(req)?.send(request));
          server.on('proxyRes', (reply, req) => this.calls.get(req)?.resolve(reply));
          server.on('error', (error, req) => this.calls.get(req)?.reject(error));
        },
      ],
    });
  }

  /** Resolves when the reply's head has come. The upstream is cut off when the client leaves or it stays silent. */
  forward(exchange: Routed<Guarded>): Promise<IncomingMessage> {
    const { req, res, context, bytes, request } = exchange;
    context.signal.throwIfAborted();
    const edited = exchange.body && applyEdits(exchange.body, request.edits);
    const body = edited === undefined ? bytes : Buffer.from(edited);
    const headers = upstreamHeaders(exchange, body.length);
    req.url = upstreamTarget(exchange);
    req.headers = headers;
    context.forwarded = true;
    return new Promise((resolve, reject) => {
      this.calls.set(req, this.watch(res, body, resolve, reject));
      void this.proxy(req, res, reject);
    });
  }

  private watch(
    res: ServerResponse,
    body: Buffer | undefined,
    resolve: UpstreamCall['resolve'],
    reject: UpstreamCall['reject'],
  ): UpstreamCall {
    let request: ClientRequest | undefined;
    let reply: IncomingMessage | undefined;
    let stopped = false;
    const stop = (error: unknown): void => {
      stopped = true;
      clearTimeout(connecting);
      const failure = upstreamFailure(this.upstream, error);
      reject(failure);
      if (reply && !reply.complete) reply.destroy(failure);
      else if (!reply) request?.destroy();
    };
    const timeOut = (): void => {
      const message = `The upstream "${this.upstream.label}" was silent for ${this.timeoutSeconds} s. Try again, or raise proxy.timeout.`;
      stop(new WardgateError('upstream_timeout', message));
    };
    const connecting = setTimeout(timeOut, this.timeoutSeconds * 1000);
    res.once('close', () => {
      if (!reply?.complete) stop(new WardgateError('client_closed', 'The client closed the connection.'));
    });
    return {
      send: (created) => {
        request = created;
        if (stopped) created.destroy();
        else created.setTimeout(this.timeoutSeconds * 1000, timeOut).end(body);
        body = undefined;
      },
      resolve(received) {
        clearTimeout(connecting);
        // Whoever reads the reply sees its errors; this keeps one that comes before or after from being uncaught.
        reply = received.on('error', () => {});
        resolve(received);
      },
      reject: stop,
    };
  }
}
