import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import { WardgateError } from '../../errors.js';
import { extend } from '../../extend.js';
import { nextRound } from '../../fair/next-round.js';
import type { Snapshot } from '../../http/snapshot.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import type { Answered, Outgoing } from '../exchange.js';
import { upstreamFailure } from '../upstream-failure.js';
import type { Connections, Send, StreamedBody, UpstreamCall } from './connections.js';

/** `streamed` is sent in place of the exchange's bytes. */
export type Forward = (exchange: Outgoing, streamed?: StreamedBody) => Promise<Answered>;

/** The step that sends a guarded request to its upstream, and waits for the head of the reply. */
export function forwardWith({ upstreams, settings, extraCa }: Snapshot, connections: Connections): Forward {
  const forwarders = new Map(
    upstreams.map((upstream) => [
      upstream,
      new Forwarder(
        upstream,
        settings.proxy.timeout,
        connections.to(upstream.origin, extraCa, settings.proxy.idle_timeout),
      ),
    ]),
  );
  return async function forward({ req, bytes, ...exchange }, streamed) {
    const { res, context, snapshot, upstream } = exchange;
    const forwarder = forwarders.get(upstream);
    if (!forwarder) throw new Error('The upstream is from another snapshot.');
    const forwardedAt = performance.now();
    context.forwarded = true;
    const answer = await forwarder.forward(req, res, streamed ?? bytes);
    context.trace?.answered(answer);
    snapshot.intake.release(res);
    await nextRound();
    return extend(exchange, { answer, forwardedAt });
  };
}

/** Sends requests to one upstream. */
class Forwarder {
  constructor(
    private readonly upstream: Upstream,
    private readonly timeoutSeconds: number,
    private readonly send: Send,
  ) {}

  /** Resolves when the reply's head has come. The upstream is cut off when the client leaves or it stays silent. */
  forward(req: IncomingMessage, res: ServerResponse, body: Buffer | StreamedBody): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      this.send(req, res, this.watch(res, body, resolve, reject));
    });
  }

  private watch(
    res: ServerResponse,
    body: Buffer | StreamedBody | undefined,
    resolve: UpstreamCall['resolve'],
    reject: UpstreamCall['reject'],
  ): UpstreamCall {
    let request: ClientRequest | undefined;
    let reply: IncomingMessage | undefined;
    const stop = (error: unknown): void => {
      body = undefined;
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
      body: () => body,
      watch: (created) => {
        request = created.setTimeout(this.timeoutSeconds * 1000, timeOut);
      },
      resolve(received) {
        clearTimeout(connecting);
        body = undefined;
        // Whoever reads the reply sees its errors; this keeps one that comes before or after from being uncaught.
        reply = received.on('error', () => {});
        resolve(received);
      },
      reject: stop,
    };
  }
}
