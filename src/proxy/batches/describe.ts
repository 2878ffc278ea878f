import pMap from 'p-map';
import { MAX_REPLY_VALUES } from '../../dialects/read-reply.js';
import { JsonDocument } from '../../wire/json-document.js';
import { at, canonicalJson, itemsOf, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import type { Answered } from '../exchange.js';
import { copyReplyHead } from '../headers.js';
import { readWhole } from '../reply/relay.js';
import { prepare } from '../request/prepare.js';
import { read } from '../request/read.js';
import { answerWith } from './answer.js';
import { type FileExchange, guardExchange } from './file-exchange.js';
import { gatewayUrl } from './gateway-url.js';
import { Records, type Stored } from './records.js';

const LOOKUPS_AT_ONCE = 32;

/** Retrieves, lists, cancels or deletes files or batches. */
export async function describe(exchange: FileExchange): Promise<void> {
  const named = (await Records.find(exchange, exchange.pathId))?.upstream ?? exchange.named;
  const guarded = await guardExchange(await read({ ...exchange, named }));
  await answerWithStored(exchange, guarded.records, await exchange.forward(await prepare(guarded)));
}

/** Relays a reply that is a file, a batch or a list of them. `created` is what to keep of one that is new. */
export function answerWithStored(
  exchange: FileExchange,
  records: Records,
  answered: Answered,
  created?: Stored,
): Promise<void> {
  const { res, answer, replyGuard } = answered;
  return answerWith(answered, async (body) => {
    const bytes = await readWhole(answered, body);
    const document = JsonDocument.tryParse(bytes.toString(), MAX_REPLY_VALUES);
    const id = stringOf(at(document?.root, 'id'));
    if (created && id) {
      replyGuard.link({ id, kind: 'optional' });
      await Promise.all([records.save(id, created), replyGuard.saved()]);
    }
    if (document) {
      const things = [document.root, ...itemsOf(at(document.root, 'data'))];
      await pMap(things, (thing) => follow(exchange, records, document, thing), { concurrency: LOOKUPS_AT_ONCE });
    }
    copyReplyHead(answer, res, true);
    res.end(document?.changed ? document.toString() : bytes);
  });
}

/** Restores one file's or batch's label, and sees to it that a batch's results come through the gateway, restored. */
async function follow(
  exchange: FileExchange,
  records: Records,
  document: JsonDocument,
  thing: JsonNode,
): Promise<void> {
  const { batchOfFile, resultsUrl } = exchange.api;
  const id = stringOf(at(thing, 'id'));
  if (!id) return;
  const { label } = (await records.load(id)) ?? {};
  const labelled = label && at(thing, label.key);
  if (labelled && canonicalJson(labelled) === label.sent) document.replace(labelled, label.given);

  const url = resultsUrl && at(thing, resultsUrl.key);
  if (resultsUrl && url?.kind === 'string') document.setText(url, gatewayUrl(exchange, resultsUrl.pathOf(id)));

  const inputId = batchOfFile?.inputOf(thing);
  const input = inputId ? (await records.load(inputId))?.content : undefined;
  if (input?.is !== 'requests') return;
  for (const output of batchOfFile?.outputsOf(thing) ?? []) {
    if (!(await records.load(output))) await records.save(output, { content: { ...input, is: 'results' } });
  }
}
