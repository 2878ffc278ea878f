import { CallJudge } from '../../dialects/calls/judge.js';
import type { Endpoint } from '../../dialects/dialect.js';
import { checkCalls, MAX_REPLY_VALUES } from '../../dialects/read-reply.js';
import { findEndpoint } from '../../dialects/registry.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { GuardRequest } from '../../pipeline/request.js';
import { JsonDocument } from '../../wire/json-document.js';
import { at } from '../../wire/json-nodes.js';
import type { FileExchange } from './file-exchange.js';
import { reopen, withLineBudget } from './line-work.js';
import type { LineList, LineRecord } from './records.js';

export type LineRestorer = (line: string) => Promise<string>;

/** Restores each line of a batch's requests or results from the request with its custom_id, and from no other. */
export function lineRestorer(
  exchange: FileExchange,
  fetch: GuardRequest,
  { is, lines }: { is: 'requests' | 'results'; lines: LineList },
  records: ReadonlyMap<string, LineRecord>,
): LineRestorer {
  const { requestKey, replyIn } = exchange.api.line;
  const endpoint = findEndpoint('POST', lines.path)?.endpoint;
  return (text) =>
    withLineBudget(exchange, async (budget) => {
      const line = JsonDocument.tryParse(text, MAX_REPLY_VALUES);
      const id = at(line?.root, 'custom_id');
      const record = id?.kind === 'string' ? records.get(id.value) : undefined;
      if (!line || !id || !record) return text;
      line.setText(id, record.givenId ?? record.id);
      if (is === 'requests' && endpoint?.request) {
        const replyGuard = await reopen(exchange, { ...fetch, budget }, { chain: record.chain });
        replyGuard.restore(line, at(line.root, requestKey), endpoint.request);
        await replyGuard.saved();
      }
      const reply = is === 'results' ? replyIn(line.root) : undefined;
      if (reply && endpoint?.restore) {
        const replyGuard = await reopen(exchange, { ...fetch, budget }, record);
        line.replace(reply, restoreReply(line.sourceOf(reply), endpoint, replyGuard, record));
        await replyGuard.saved();
      }
      return line.toString();
    });
}

function restoreReply(source: string, endpoint: Endpoint, replyGuard: ReplyGuard, record: LineRecord): string {
  const { wantsJson = false, keepsReply = false } = record;
  const judge = new CallJudge(replyGuard, wantsJson, { turns: [], fetches: false, keepsReply });
  const received = JsonDocument.tryParse(source, MAX_REPLY_VALUES);
  const reply = received && checkCalls(received, endpoint, judge);
  if (reply) endpoint.restore?.(reply, replyGuard);
  return reply?.toString() ?? source;
}
