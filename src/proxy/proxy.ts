import type { RequestHandler } from 'express';
import { contextOf } from '../http/request-context.js';
import type { Snapshot } from '../http/snapshot.js';
import { observeStage } from '../pipeline/observer.js';
import { admitOrServeFiles } from './batches/serve.js';
import { answeringBlocks } from './reply/answer-block.js';
import { relay } from './reply/relay.js';
import type { Connections } from './request/connections.js';
import { forwardWith } from './request/forward.js';
import { checkUninspectable, cut, decide, mask, recall, score } from './request/guard.js';
import { prepare } from './request/prepare.js';
import { read } from './request/read.js';
import { route } from './request/route.js';
import { Steps } from './steps.js';

/** The proxy, as a chain of Express middleware. Mount it last and at the root: it answers every request. */
export function createProxy(snapshot: Snapshot, connections: Connections): RequestHandler[] {
  const forward = forwardWith(snapshot, connections);
  return Steps.from((req, res) => ({ req, res, context: contextOf(res), snapshot }))
    .add((exchange) => admitOrServeFiles(exchange, forward))
    .add((exchange) => observeStage(exchange.context.observer, 'read', () => read(exchange)))
    .add((exchange) => observeStage(exchange.context.observer, 'route', () => route(exchange)))
    .add(checkUninspectable)
    .add(recall)
    .add(score)
    .add(answeringBlocks(decide))
    .add(answeringBlocks(mask))
    .add(cut)
    .add(prepare)
    .add(forward)
    .end(relay);
}
