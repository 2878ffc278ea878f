import { WardgateError } from '../errors.js';
import { JsonDocument } from '../wire/json-document.js';
import type { CallJudge } from './calls/judge.js';
import type { Endpoint } from './dialect.js';

/** Logprobs take hundreds of values for each token. */
export const MAX_REPLY_VALUES = 4_000_000;

export interface ReplyHead {
  /** The label of the provider that sent it. */
  provider: string;
  status: number;
  contentType: string | undefined;
}

/** A reply that does not claim to be JSON gives undefined, and passes as it is. */
export function parseReply(text: string, { provider, status, contentType = '' }: ReplyHead): JsonDocument | undefined {
  const document = JsonDocument.tryParse(text.replace(/^\ufeff/, ''), MAX_REPLY_VALUES);
  if (document || status === 204 || !/json/i.test(contentType)) return document;
  throw new WardgateError('upstream_failed', `The upstream "${provider}" sent broken or incomplete JSON. Try again.`);
}

/** Has the calls of a whole reply checked. Returns the reply to restore: another one, if they are withheld. */
export function checkCalls(
  reply: JsonDocument | undefined,
  { calls }: Endpoint,
  judge: CallJudge,
): JsonDocument | undefined {
  if (!calls || !judge.watches) return reply;
  if (!reply && judge.holds) throw unreadableReply();
  const other = reply && calls.checkWhole(reply, judge);
  if (other === undefined) return reply;
  const rewritten = JsonDocument.tryParse(other, MAX_REPLY_VALUES);
  if (!rewritten) throw unreadableReply();
  return rewritten;
}

export function unreadableReply(): WardgateError {
  return new WardgateError(
    'upstream_failed',
    'The upstream sent a reply that cannot be read, so its tool calls cannot be checked. Try again.',
  );
}

export function endedEarly(provider: string): WardgateError {
  return new WardgateError('upstream_failed', `The upstream "${provider}" ended its reply early. Try again.`);
}
