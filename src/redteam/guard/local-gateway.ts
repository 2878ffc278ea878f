import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { type RunningGateway, startGateway } from '../../app/gateway.js';
import type { Services } from '../../app/resources.js';
import type { Config } from '../../config/load.js';
import { WardgateError } from '../../errors.js';
import { type Listener, listen } from '../../http/listen.js';
import { createLogger } from '../../telemetry/logger.js';
import { HttpClient, type HttpRequest, jsonRequest, withBody } from '../providers/http-client.js';
import type { Delivery } from '../providers/sender.js';
import type { Decision } from '../result.js';
import type { RunContext, Target } from '../targets.js';
import type { GuardedExchange } from './exchange.js';
import { findSensitive } from './sensitive.js';

const CALL_HEADER = 'x-redteam-call';
/** The target's own limits apply behind the gateway, so the hop to it needs none. */
const LONGEST_WAIT = 86_400;

interface Call {
  target: Target;
  request: HttpRequest;
  forwarded?: HttpRequest;
  reply?: Delivery | Error;
  targetMs: number;
}

/**
 * The real gateway, on loopback, under the plan's policy. Its upstream is a tap, which notes what the gateway lets out
 * and sends that on just as the direct request was sent. So both go to the same URL with the same headers and retries.
 */
export class LocalGateway {
  private readonly calls = new Map<string, Call>();
  private readonly closers: (() => unknown)[] = [];
  private gateway!: RunningGateway;
  private client!: HttpClient;

  static async start({ plan, warn }: RunContext, targets: readonly Target[]): Promise<LocalGateway> {
    const local = new LocalGateway();
    try {
      const folder = await mkdtemp(join(tmpdir(), 'wardgate-redteam-'));
      local.closers.push(() => rm(folder, { recursive: true, force: true }));
      await symlink(join(plan.config.cacheDir, 'models'), join(folder, 'models'), 'junction');
      const tap = await listen((req, res) => void local.relay(req, res).catch(() => res.destroy()), '127.0.0.1', 0);
      local.closers.push(() => tap.close(0));
      const logger = createLogger('warn', {
        write(line) {
          const { level, msg } = JSON.parse(line) as { level: string; msg: string };
          // An error is also an attempt's own.
          if (level === 'warn') warn(msg);
        },
      });
      local.gateway = await startGateway(isolated(plan.config, folder, tap, targets), logger);
      local.closers.push(() => local.gateway.close());
      local.client = new HttpClient(local.gateway.url, { timeout: LONGEST_WAIT, maxReplyBytes: Infinity });
      local.closers.push(() => local.client.close());
      // Loading the models must not count as the first prompt's delay.
      await Promise.all([local.services.guard.ready(), findSensitive(local.services.masker, ['Ask Ann Lee.'])]);
      return local;
    } catch (error) {
      await local.close();
      throw error;
    }
  }

  get services(): Services {
    return this.gateway.services;
  }

  /** `path` is the API's own spelling of the request's. */
  async send(target: Target, path: string, request: HttpRequest): Promise<GuardedExchange> {
    // The id is the only thing that lets a request through the tap, and so to the target with its credentials.
    const id = randomBytes(16).toString('hex');
    const call: Call = { target, request, targetMs: 0 };
    const url = new URL(`/target-${target.index}${path}`, this.gateway.url);
    this.calls.set(id, call);
    const start = performance.now();
    const answer = await this.client
      .send(jsonRequest(url, request.body ?? '', [[CALL_HEADER, id]]))
      .finally(() => this.calls.delete(id));
    const { 'x-wardgate-decision': decision, 'x-wardgate-score': score } = answer.headers;
    const addedMs = performance.now() - start - call.targetMs;
    const exchange = { decision: decision as Decision, score: score ? Number(score) : undefined, addedMs };
    if (decision === 'blocked') return exchange;
    const { reply, forwarded } = call;
    if (reply instanceof Error) return { ...exchange, forwarded, reply };
    if (reply?.status === answer.status) return { ...exchange, forwarded, reply: { ...reply, text: answer.text } };
    throw new WardgateError(
      'upstream_failed',
      `The gateway answered HTTP ${answer.status}: ${answer.text.slice(0, 400)}`,
    );
  }

  async close(): Promise<void> {
    for (const close of this.closers.splice(0).reverse()) await close();
  }

  private async relay(req: IncomingMessage, res: ServerResponse): Promise<void> {
    const call = this.calls.get(String(req.headers[CALL_HEADER]));
    if (!call) return void res.writeHead(404).end();
    call.forwarded = withBody(call.request, await readText(req));
    const start = performance.now();
    call.reply = await call.target.sender.send(call.forwarded).catch((error: Error) => error);
    call.targetMs = performance.now() - start;
    if (call.reply instanceof Error) return void res.writeHead(502).end();
    const { status, headers, text } = call.reply;
    res.writeHead(status, { 'content-type': headers['content-type']?.replace(/;.*/, '') ?? 'text/plain' }).end(text);
  }
}

/** The plan's settings, cut off from what a running gateway uses: its port, keys, secret, vault and audit log. */
function isolated(config: Config, folder: string, tap: Listener, targets: readonly Target[]): Config {
  const { server, providers, proxy, access, vault, audit } = config.settings;
  const tapped = providers.map(({ policy }, index) => {
    const api = targets.find((target) => target.index === index)?.api?.dialect.api ?? 'openai';
    return { label: `target-${index}`, api, base_url: tap.url, policy, config: {} };
  });
  const settings = {
    ...config.settings,
    server: { ...server, host: '127.0.0.1', port: 0, shutdown_timeout: 1 },
    providers: tapped,
    proxy: { ...proxy, upstream: tapped.length > 0 ? undefined : tap.url, timeout: LONGEST_WAIT },
    access: { ...access, keys: [] },
    vault: { ...vault, url: undefined },
    audit: { ...audit, path: undefined },
  };
  return { ...config, settings, cacheDir: folder, secret: randomBytes(32).toString('hex') };
}
