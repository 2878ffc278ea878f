import type { Agent, ClientRequest } from 'node:http';
import type { Socket } from 'node:net';
import { setImmediate, setTimeout } from 'node:timers/promises';

/** For the far end to notice the head, on top of the time on the wire. */
const SLACK_MS = 10;
const LONGEST_ROUND_TRIP_MS = 500;
const CLOSED = new Set(['ECONNRESET', 'EPIPE']);

/**
 * Sends requests so that one which meets the close of an idle connection can be sent again. Once a server has a whole
 * POST, a reset does not say whether it acted. So on a connection that may be closing, the head goes first and the
 * body a round trip later: a server that closes in between has never had the request.
 */
export class IdleConnections {
  readonly #agent: Agent;
  readonly #idleSince = new WeakMap<Socket, number>();
  /** A connection that has been idle for less than half of this is not about to be closed. */
  #longestKeptMs = 0;
  #roundTripMs = 0;

  constructor(agent: Agent) {
    this.#agent = agent.on('free', (socket: Socket) => this.#idleSince.set(socket, performance.now()));
  }

  /** Call it once the request has its socket. Returns a test of whether an error before the reply allows a resend. */
  send(request: ClientRequest, body: Buffer): (error: unknown) => boolean {
    const socket = request.socket as Socket;
    const now = performance.now();
    const idleSince = this.#idleSince.get(socket);
    if (idleSince === undefined) {
      socket.once('connect', () => {
        this.#roundTripMs = Math.min(LONGEST_ROUND_TRIP_MS, performance.now() - now);
      });
      request.end(body);
      return () => false;
    }
    const idleMs = now - idleSince;
    let isWhole = false;
    const finish = (): void => {
      if (request.destroyed || !socket.writable) return;
      isWhole = true;
      request.end(body);
    };
    request.once('response', () => {
      this.#longestKeptMs = Math.max(this.#longestKeptMs, idleMs);
    });
    if (idleMs < this.#longestKeptMs / 2) finish();
    else {
      // Without a body the head is the whole request, so it waits too.
      if (body.length > 0) request.flushHeaders();
      void this.#roundTrip().then(finish);
    }
    return (error) => {
      if (!CLOSED.has((error as NodeJS.ErrnoException).code ?? '')) return false;
      this.#forget();
      return !isWhole || request.method === 'GET' || request.method === 'HEAD';
    };
  }

  async #roundTrip(): Promise<void> {
    await setTimeout(2 * this.#roundTripMs + SLACK_MS);
    // Timers run before sockets are read, and a close takes two rounds of the loop to become an error.
    await setImmediate();
    await setImmediate();
  }

  /** The server closes sooner than we thought, and the other idle connections are no younger. */
  #forget(): void {
    this.#longestKeptMs = 0;
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}
