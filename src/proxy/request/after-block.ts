import type { ChainHolder } from '../../pipeline/chains.js';
import type { Policy } from '../../pipeline/combine-policy.js';
import { blockAnswer } from '../../pipeline/refused-turns.js';
import type { Read } from '../exchange.js';
import { readAgain } from './read.js';

/** Rewrites a request that names our answer to a blocked one by its id, so that it holds those messages itself. */
export async function spellOutBlocked(exchange: Read, policy: Policy, holder: ChainHolder): Promise<Read> {
  const { endpoint, body, snapshot } = exchange;
  if (!endpoint?.afterBlock || !body) return exchange;
  const { document } = body;
  const id = endpoint.afterBlock.continuedId(document.root);
  const kept = id === undefined ? undefined : await snapshot.pipeline.chains.loadBlocked(holder, id);
  endpoint.afterBlock.rewrite(document, blockAnswer(policy, false), kept);
  return readAgain(exchange, 'the blocked requests that it goes on from');
}
