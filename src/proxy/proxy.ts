import type { RequestHandler } from 'express';
import type { Services } from '../app/resources.js';
import type { Intake } from '../http/intake.js';
import { contextOf, secondsSince } from '../http/request-context.js';
import { Chains } from '../pipeline/chains.js';
import { mask } from '../pipeline/mask.js';
import { recall } from '../pipeline/recall.js';
import { Replays } from '../pipeline/relayed-texts.js';
import type { Upstream } from '../upstreams/upstreams.js';
import { classify } from './classify.js';
import type { Arrived, Masked } from './exchange.js';
import { relay } from './reply/relay.js';
import { admit } from './request/admit.js';
import { Forwarder } from './request/forward.js';
import { emptyContent, read } from './request/read.js';
import { route } from './request/route.js';
import { checkUninspectable } from './request/uninspectable.js';

export interface ProxyOptions {
  services: Services;
  intake: Intake;
  upstreams: readonly Upstream[];
  extraCa: string | undefined;
}

export interface ProxyParts extends ProxyOptions {
  replays: Replays;
  chains: Chains;
}

type Stage<In> = (exchange: In, parts: ProxyParts) => unknown;

/** The proxy, as a chain of Express middleware. Mount it last and at the root: it answers every request. */
export function createProxy(options: ProxyOptions): RequestHandler[] {
  const { settings, vault, metrics } = options.services;
  const parts = {
    ...options,
    replays: new Replays(vault, settings.cache_ttl, settings.vault.url !== undefined),
    chains: new Chains(vault, settings.vault.chain_ttl),
  };
  const forwarders = new Map(
    options.upstreams.map((upstream) => [upstream, new Forwarder(upstream, settings.proxy.timeout, options.extraCa)]),
  );

  /** Runs a stage, and adds what it returns to the exchange. Only the stages that take time are timed. */
  function middleware<In extends Arrived>(stage: Stage<In>): RequestHandler {
    return async function runStage(req, res, next) {
      res.locals.wardgate ??= { req, res, context: contextOf(res) } satisfies Arrived;
      const exchange = res.locals.wardgate as In;
      const start = performance.now();
      let result = stage(exchange, parts);
      if (result instanceof Promise) {
        result = await result;
        metrics.stageSeconds.observe({ stage: stage.name }, secondsSince(start));
      }
      Object.assign(exchange, result);
      next();
    };
  }

  const forward: RequestHandler = async (_req, res) => {
    const exchange = res.locals.wardgate as Masked;
    const provider = exchange.upstream.label;
    const start = performance.now();
    const answer = await (forwarders.get(exchange.upstream) as Forwarder).forward(exchange);
    exchange.content = emptyContent();
    options.intake.release(res);
    metrics.upstreamReplies.inc({ provider, status: `${String(answer.statusCode)[0]}xx` });
    await relay(exchange, answer, parts);
    metrics.upstreamSeconds.observe({ provider }, secondsSince(start));
  };

  return [
    middleware(admit),
    middleware(read),
    middleware(route),
    middleware(checkUninspectable),
    middleware(recall),
    middleware(classify),
    middleware(mask),
    forward,
  ];
}
