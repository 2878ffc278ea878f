import pMap from 'p-map';
import { WardgateError } from '../../errors.js';
import { JsonDocument } from '../../wire/json-document.js';
import { at, canonicalJson } from '../../wire/json-nodes.js';
import { prepare } from '../request/prepare.js';
import { read } from '../request/read.js';
import { answerWithStored } from './describe.js';
import { type FileExchange, type GuardedExchange, guardExchange } from './file-exchange.js';
import { GuardedBatch } from './guard-batch.js';
import { reopen, withLineBudget } from './line-work.js';
import { type LineList, Records, type Stored } from './records.js';
import { decoded, REQUEST_LIST, requestsOf } from './split.js';

/** A new record outlives its promised life by more than this, with the default `vault.chain_ttl`. */
const FRESH_MS = 24 * 60 * 60 * 1000;
const RENEWALS_AT_ONCE = 64;

/** Makes a batch of the requests in the body. */
export async function submit(exchange: FileExchange): Promise<void> {
  const { req, res, snapshot } = exchange;
  const { opening, separator, closing } = REQUEST_LIST;
  const { body, held } = snapshot.intake.streamBody(req, res);
  const batch = new GuardedBatch(exchange, separator);
  try {
    await batch.read((checkLength) => requestsOf(decoded(body), checkLength), held);
    const guarded = await guardExchange({
      ...exchange,
      named: batch.upstream,
      body: undefined,
      bytes: Buffer.alloc(0),
    });
    const lines = await batch.saveLines();
    const answered = await batch.send(await prepare(guarded), 'application/json', opening, closing);
    await answerWithStored(exchange, guarded.records, answered, { content: { is: 'results', lines } });
  } finally {
    body.destroy();
    await batch.close();
  }
}

/** Makes a batch of a file that was guarded when it was uploaded. */
export async function start(exchange: FileExchange): Promise<void> {
  const { batchOfFile } = exchange.api;
  const given = await read({
    ...exchange,
    endpoint: { ...exchange.endpoint, request: batchOfFile?.request, maskOnly: true },
  });
  const root = given.body?.document.root;
  const input = await Records.find(exchange, root && batchOfFile?.inputOf(root));
  if (!root || input?.stored.content?.is !== 'requests') {
    throw new WardgateError(
      'conversation_not_found',
      'input_file_id names no batch file that this gateway has guarded for this credential, or it has expired here ' +
        '(vault.chain_ttl). Upload the file through the gateway, with the purpose "batch".',
    );
  }
  const { lines } = input.stored.content;
  if (batchOfFile?.pathOf(root) !== lines.path)
    throw new WardgateError('invalid_request', `endpoint must be the url of the file's lines, ${lines.path}.`);
  const guarded = await guardExchange({ ...given, named: input.upstream });
  if (Date.now() - lines.savedAt > FRESH_MS) await renew(guarded, lines);
  const outgoing = await prepare(guarded);
  const label = metadataLabel(given.bytes, outgoing.bytes);
  await answerWithStored(exchange, guarded.records, await exchange.forward(outgoing), { label });
}

/** A file may be run weeks after its upload, and its stand-ins must last as long as the new results. */
async function renew(guarded: GuardedExchange, list: LineList): Promise<void> {
  const lines = await guarded.records.loadLines(list);
  const renewLine = ({ chain }: { chain?: string }): Promise<void> =>
    withLineBudget(guarded, async (budget) => {
      await reopen(guarded, { ...guarded.entered, budget }, { chain });
    });
  await pMap(lines.values(), renewLine, { concurrency: RENEWALS_AT_ONCE });
}

function metadataLabel(...bodies: [given: Buffer, sent: Buffer]): Stored['label'] {
  const [given, sent] = bodies.map((bytes) => {
    const metadata = at(JsonDocument.tryParse(bytes.toString().trim())?.root, 'metadata');
    return metadata && canonicalJson(metadata);
  });
  return given && sent && given !== sent ? { key: 'metadata', given, sent } : undefined;
}
