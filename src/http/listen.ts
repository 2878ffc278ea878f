import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerOptions } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WardgateError } from '../errors.js';

/** Above the 60 s that load balancers keep an idle connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 75_000;
/** A batch is read no faster than it is guarded, which outlasts Node's 300 s. `limits.upload_timeout` ends a stalled one. */
const REQUEST_TIMEOUT_MS = 6 * 60 * 60 * 1000;
/** How long the rest of a body may take once it has been answered, when nothing else watches it. */
const LEFTOVER_BODY_MS = 300_000;
const IDLE_SWEEP_MS = 50;

export interface Listener {
  url: string;
  /** Stops taking requests, and gives the open ones `graceMs` to finish. */
  close(graceMs: number): Promise<void>;
}

const MENDS: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Stop the other program, or choose another with --port',
  EACCES: 'the port needs privileges. Choose one above 1023 with --port',
};

export async function listen(
  handler: RequestListener,
  host: string,
  port: number,
  options: ServerOptions = {},
): Promise<Listener> {
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_TIMEOUT_MS, ...options },
    handler,
  );
  server.on('request', limitLeftoverBody);
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const mend = MENDS[code] ?? `this machine has no such address (${code}). Check --host`;
    throw new WardgateError('invalid_config', `Cannot listen on ${host}:${port}: ${mend}.`, { cause: error });
  }
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  return { url, close: (graceMs) => drain(server, graceMs) };
}

const limitLeftoverBody: RequestListener = (req, res) => {
  res.once('finish', () => {
    if (req.complete) return;
    const { socket } = req;
    const timer = setTimeout(() => socket.destroy(), LEFTOVER_BODY_MS).unref();
    const stop = (): void => {
      clearTimeout(timer);
      socket.off('close', stop);
    };
    req.once('end', stop);
    socket.once('close', stop);
  });
};

async function drain(server: Server, graceMs: number): Promise<void> {
  // A kept-alive connection becomes idle only when its request ends, and a busy client must be told to leave.
  server.prependListener('request', (_req, res) => res.setHeader('connection', 'close'));
  const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
  const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(deadline);
}
