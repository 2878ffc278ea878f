import { randomBytes } from 'node:crypto';
import { BLOCK_ID_MARK } from '../../dialects/dialect.js';
import { WardgateError } from '../../errors.js';
import { noteFailure, setDecision } from '../../http/request-context.js';
import { blockAnswer } from '../../pipeline/refused-turns.js';
import type { GuardRequest } from '../../pipeline/request.js';
import type { Routed } from '../exchange.js';
import { sendOwnReply } from './send-own-reply.js';

/** Wraps a step that may block. With `on_block: reply`, the block is answered as a model would, and the chain ends. */
export function answeringBlocks<Stage extends GuardRequest, Next>(
  step: (exchange: Routed<Stage>) => Promise<Next>,
): (exchange: Routed<Stage>) => Promise<Next | undefined> {
  return (exchange) =>
    step(exchange).catch(async (error: unknown) => {
      if (!(error instanceof WardgateError && error.blocksContent && (await answer(exchange, error)))) throw error;
      return undefined;
    });
}

/** False where the block has to be an error. */
async function answer(exchange: Routed<GuardRequest>, block: WardgateError): Promise<boolean> {
  const { res, snapshot, endpoint, body, path, query } = exchange;
  const { policy, expectedReply, stored } = exchange.request;
  if (policy.on_block !== 'reply' || !endpoint?.writeAnswer || !body) return false;
  const { document } = body;
  if (endpoint.blockNeedsError?.(document.root)) return false;

  const id = BLOCK_ID_MARK + randomBytes(12).toString('hex');
  const text = blockAnswer(policy, expectedReply?.json ?? false);
  if (endpoint.afterBlock && stored?.keepsReply)
    await snapshot.pipeline.chains.saveBlocked(stored.holder, id, endpoint.afterBlock.keep(document, text));
  noteFailure(snapshot.telemetry, res, block);
  setDecision(res, 'blocked');
  const url = new URL(`${path}?${query}`, 'http://gateway');
  sendOwnReply(res, endpoint.writeAnswer({ id, pieces: [text] }, document.root, url));
  return true;
}
