import { readRequestBody } from '../../content/body.js';
import { WardgateError } from '../../errors.js';
import type { ChainHolder } from '../../pipeline/chains.js';
import type { Policy } from '../../pipeline/combine-policy.js';
import { blockAnswer } from '../../pipeline/refused-turns.js';
import type { Read } from '../exchange.js';

/** Rewrites a request that names our answer to a blocked one by its id, so that it holds those messages itself. */
export async function spellOutBlocked(exchange: Read, policy: Policy, holder: ChainHolder): Promise<Read> {
  const { endpoint, body, snapshot } = exchange;
  if (!endpoint?.afterBlock || !endpoint.request || !body) return exchange;
  const { document } = body;
  const { limits } = snapshot.settings;
  const id = endpoint.afterBlock.continuedId(document.root);
  const kept = id === undefined ? undefined : await snapshot.pipeline.chains.loadBlocked(holder, id);
  endpoint.afterBlock.rewrite(document, blockAnswer(policy, false), kept);
  if (!document.changed) return exchange;
  const bytes = Buffer.from(document.toString());
  if (bytes.length > limits.body_bytes) {
    throw new WardgateError(
      'body_too_large',
      'With the blocked requests that it goes on from, the body is over limits.body_bytes. Start a new conversation.',
    );
  }
  return { ...exchange, bytes, body: await readRequestBody(bytes, endpoint.request, limits, exchange.context) };
}
