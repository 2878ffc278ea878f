import type { Express, RequestHandler } from 'express';
import type { Config } from '../config/load.js';
import { upstreamsOf } from '../config/serving.js';
import { createLoad } from '../http/intake.js';
import { type Listener, listen } from '../http/listen.js';
import type { Snapshot } from '../http/snapshot.js';
import { isLoopback } from '../net/loopback.js';
import { answerWithEcho } from '../proxy/echo.js';
import { Connections } from '../proxy/request/connections.js';
import type { Logger } from '../telemetry/logger.js';
import { openTracing, type Tracing } from '../telemetry/tracing.js';
import { type Upstream, upstreamsAt } from '../upstreams/upstreams.js';
import { createApp, type IsLocal, messageClassesOf, mountAdapters } from './app.js';
import type { MaskingLease } from './maskers.js';
import { createReload, type Reload } from './reload.js';
import { openResources } from './resources.js';
import { takeSnapshot } from './snapshot.js';

/** The gateway as a request handler, with everything that it holds open. */
export interface Gateway {
  app: Express;
  /** The snapshot that a request arriving now would take. */
  snapshot(): Snapshot;
  reload: Reload;
  close(): Promise<void>;
}

export interface RunningGateway {
  url: string;
  /** The snapshot that a request arriving now would take. */
  snapshot(): Snapshot;
  reload: Reload;
  /** Lets open requests finish first, for as long as `server.shutdown_timeout`. */
  close(): Promise<void>;
}

/** What a reload swaps, all at once. */
interface Mounted {
  snapshot: Snapshot;
  adapters: RequestHandler;
  lease: MaskingLease;
}

/** Whoever mounts the handler chooses where it listens, so by default each connection's own address tells that. */
export async function openGateway(
  config: Config,
  logger: Logger,
  isLocal: IsLocal = (req) => isLoopback(req.socket.localAddress ?? ''),
): Promise<Gateway> {
  // Before anything is opened, since it finds mistakes in the providers.
  const served = upstreamsOf(config);
  const resources = await openResources(config, logger);
  const { telemetry } = resources;
  const load = createLoad();
  const connections = new Connections();
  let echo: Listener | undefined;
  let tracing: Tracing | undefined;

  async function mount(next: Config, chosen: Upstream[] | 'echo'): Promise<Mounted> {
    // The echo is a real server, so that trying the gateway takes the same path as using it.
    const startEcho = async (): Promise<Listener> => (echo ??= await listen(answerWithEcho, '127.0.0.1', 0));
    const upstreams = chosen === 'echo' ? upstreamsAt(new URL((await startEcho()).url)) : chosen;
    const lease = resources.maskers.lease(next.settings.masking);
    try {
      const snapshot = takeSnapshot(next, upstreams, { ...resources, ...lease.masking }, load);
      return { snapshot, adapters: mountAdapters(snapshot, isLocal, connections), lease };
    } catch (error) {
      lease.release();
      throw error;
    }
  }

  async function close(): Promise<void> {
    await echo?.close(0);
    await resources.close();
    await tracing?.close();
  }

  let current: Mounted;
  try {
    tracing = await openTracing(config.source.env, telemetry);
    current = await mount(config, served);
  } catch (error) {
    await close();
    throw error;
  }

  const reload = createReload(config, resources, async (next) => {
    const retired = current;
    current = await mount(next, upstreamsOf(next));
    retired.lease.release();
  });
  // A request stays with the snapshot that it arrived under, and keeps that one's masker open, to its last byte.
  const app = createApp(telemetry, tracing, (req, res, next) => {
    res.once('close', current.lease.share().release);
    current.adapters(req, res, next);
  });
  telemetry.metrics.gauge('open_requests', 'Requests under way, streams included.', () => load.openRequests.total);
  telemetry.metrics.gauge('buffered_bytes', 'Request bodies in memory.', () => load.bufferedBytes.total);
  telemetry.metrics.gauge('ready', '1 once the default model has passed its self-test.', () =>
    Number(current.snapshot.pipeline.scorer.healthy),
  );
  return { app, snapshot: () => current.snapshot, reload, close };
}

export async function startGateway(config: Config, logger: Logger): Promise<RunningGateway> {
  const { host, port } = config.settings.server;
  const local = isLoopback(host);
  const gateway = await openGateway(config, logger, () => local);
  try {
    const listener = await listen(gateway.app, host, port, messageClassesOf(gateway.app));
    const close = async (): Promise<void> => {
      await listener.close(gateway.snapshot().settings.server.shutdown_timeout * 1000);
      await gateway.close();
    };
    return { url: listener.url, snapshot: gateway.snapshot, reload: gateway.reload, close };
  } catch (error) {
    await gateway.close();
    throw error;
  }
}
