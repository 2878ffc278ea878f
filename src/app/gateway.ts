import type { Express } from 'express';
import type { Config } from '../config/load.js';
import { upstreamsOf } from '../config/serving.js';
import { listen } from '../http/listen.js';
import type { Snapshot } from '../http/snapshot.js';
import { isLoopback } from '../net/loopback.js';
import { answerWithEcho } from '../proxy/echo.js';
import type { Logger } from '../telemetry/logger.js';
import { type Upstream, upstreamsAt } from '../upstreams/upstreams.js';
import { createApp, type IsLocal, messageClassesOf, mountAdapters } from './app.js';
import { openResources } from './resources.js';
import { takeSnapshot } from './snapshot.js';

/** The gateway as a request handler, with everything that it holds open. */
export interface Gateway {
  app: Express;
  /** The snapshot that a request arriving now would take. */
  snapshot(): Snapshot;
  close(): Promise<void>;
}

export interface RunningGateway {
  url: string;
  /** The snapshot that a request arriving now would take. */
  snapshot(): Snapshot;
  /** Lets open requests finish first, for as long as `server.shutdown_timeout`. */
  close(): Promise<void>;
}

/** Whoever mounts the handler chooses where it listens, so by default each connection's own address tells that. */
export async function openGateway(
  config: Config,
  logger: Logger,
  isLocal: IsLocal = (req) => isLoopback(req.socket.localAddress ?? ''),
): Promise<Gateway> {
  const chosen = upstreamsOf(config);
  const resources = await openResources(config, logger);
  const { upstreams, stop } = chosen === 'echo' ? await startEcho() : { upstreams: chosen, stop: undefined };
  const close = async (): Promise<void> => {
    await stop?.();
    await resources.close();
  };
  const load = { openRequests: 0, bufferedBytes: 0, buckets: new Map() };
  const snapshot = takeSnapshot(config, upstreams, resources, load);
  const adapters = mountAdapters(snapshot, isLocal);
  const { telemetry } = resources;
  telemetry.metrics.gauge('open_requests', 'Requests under way, streams included.', () => load.openRequests);
  telemetry.metrics.gauge('ready', '1 once the default model has passed its self-test.', () =>
    Number(snapshot.pipeline.scorer.healthy),
  );
  return { app: createApp(telemetry, () => adapters), snapshot: () => snapshot, close };
}

export async function startGateway(config: Config, logger: Logger): Promise<RunningGateway> {
  const { host, port, shutdown_timeout } = config.settings.server;
  const local = isLoopback(host);
  const gateway = await openGateway(config, logger, () => local);
  try {
    const listener = await listen(gateway.app, host, port, messageClassesOf(gateway.app));
    const close = async (): Promise<void> => {
      await listener.close(shutdown_timeout * 1000);
      await gateway.close();
    };
    return { url: listener.url, snapshot: gateway.snapshot, close };
  } catch (error) {
    await gateway.close();
    throw error;
  }
}

/** The echo is a real server, so that trying the gateway takes the same path as using it. */
async function startEcho(): Promise<{ upstreams: Upstream[]; stop(): Promise<void> }> {
  const listener = await listen(answerWithEcho, '127.0.0.1', 0);
  return { upstreams: upstreamsAt(new URL(listener.url)), stop: () => listener.close(0) };
}
