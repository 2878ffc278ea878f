import { readRequestBody } from '../../content/body.js';
import { WardgateError } from '../../errors.js';
import { extend } from '../../extend.js';
import { nextRound } from '../../fair/next-round.js';
import type { Admitted, Read } from '../exchange.js';
import { hasBody } from './admit.js';

/** Reads the body, and finds its texts and whose they are. */
export async function read(exchange: Admitted): Promise<Read> {
  const { req, res, context, endpoint, snapshot } = exchange;
  const bytes = hasBody(req) ? await snapshot.intake.readBody(req, res) : Buffer.alloc(0);
  await nextRound();
  if (endpoint && !endpoint.request && !/^(?:\{\})?$/.test(bytes.toString('latin1', 0, 3))) {
    throw new WardgateError('invalid_request', 'This path takes no body. Send the request without one.');
  }
  const body = endpoint?.request
    ? await readRequestBody(bytes, endpoint.request, snapshot.settings.limits, context)
    : undefined;
  return extend(exchange, { bytes, body });
}

/** Reads the body anew if it has been rewritten. `added` says what has been put in it. */
export async function readAgain(exchange: Read, added: string): Promise<Read> {
  const { endpoint, body, snapshot, context } = exchange;
  if (!endpoint?.request || !body?.document.changed) return exchange;
  const { limits } = snapshot.settings;
  const bytes = Buffer.from(body.document.toString());
  if (bytes.length > limits.body_bytes) {
    throw new WardgateError(
      'body_too_large',
      `With ${added}, the body is over limits.body_bytes. Start a new conversation.`,
    );
  }
  return extend(exchange, { bytes, body: await readRequestBody(bytes, endpoint.request, limits, context) });
}
