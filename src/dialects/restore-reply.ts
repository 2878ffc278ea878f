import type { ReplyGuard } from '../pipeline/reply-guard.js';
import type { JsonNode } from '../wire/json-nodes.js';
import type { CallJudge } from './calls/judge.js';
import type { Endpoint } from './dialect.js';
import { checkCalls, parseReply, type ReplyHead } from './read-reply.js';
import { StreamRestorer, type StreamRestorerOptions } from './stream-restorer.js';

/** What a guarded request leaves behind for its reply. */
export interface AwaitedReply {
  endpoint: Endpoint | undefined;
  replyGuard: ReplyGuard;
  judge: CallJudge;
}

/** Checks the calls of a reply that is no stream, and restores it. Undefined where it stays as it came. */
export async function restoreWhole(
  { endpoint, replyGuard, judge }: AwaitedReply,
  text: string,
  head: ReplyHead,
  onRestored?: (reply: JsonNode) => void,
): Promise<string | undefined> {
  if (!endpoint?.restore) return undefined;
  const received = parseReply(text, head);
  const document = text === '' ? undefined : checkCalls(received, endpoint, judge);
  if (!document) return undefined;
  endpoint.restore(document, replyGuard);
  onRestored?.(document.root);
  await replyGuard.saved();
  return document !== received || document.changed ? document.toString() : undefined;
}

/** Does the same for a stream. `limit` is how many characters may be kept until the calls are checked. */
export function streamRestorerFor(
  { endpoint, replyGuard, judge }: AwaitedReply,
  { limit, ...stream }: Omit<StreamRestorerOptions, 'reader' | 'calls'> & { limit: number },
): StreamRestorer {
  const calls = { dialect: endpoint?.calls, judge, limit };
  return new StreamRestorer({ ...stream, reader: stream.dialect.reader(replyGuard), calls });
}
