import { WardgateError } from '../../errors.js';
import type { Holding } from '../../fair/shares.js';
import { prepare } from '../request/prepare.js';
import { answerWithStored } from './describe.js';
import { type FileExchange, type GuardedExchange, guardExchange } from './file-exchange.js';
import { type Form, readForm, writeForm } from './form.js';
import { GuardedBatch } from './guard-batch.js';
import { INLINE_FORM, readAsInline, type Upload, withEdits } from './inline-form.js';
import type { Stored } from './records.js';
import { decoded, linesOf } from './split.js';

/** Guards an uploaded file: line by line if it is a batch, and otherwise whole. */
export async function upload(exchange: FileExchange): Promise<void> {
  const { req, res, snapshot } = exchange;
  const { body, held } = snapshot.intake.streamBody(req, res);
  const batch = new GuardedBatch(exchange, '\n');
  const readBatch = (chunks: AsyncIterable<Buffer> | Iterable<Buffer>): Promise<void> =>
    batch.read((checkLength) => linesOf(decoded(chunks), checkLength), held);
  try {
    const { form, file } = await readForm(req.headers, body, (chunks, fields) =>
      readFile(exchange, chunks, useOf(exchange, fields), held, readBatch),
    );
    if (useOf(exchange, form.fields) === 'batch') {
      if (file) await readBatch(file);
      await sendBatch(exchange, form, batch);
    } else {
      if (!file) throw tooLarge(exchange);
      await sendDocument(exchange, { ...form, bytes: Buffer.concat(file.splice(0)) });
    }
  } finally {
    body.destroy();
    await batch.close();
  }
}

export async function uploadInParts(): Promise<void> {
  throw new WardgateError(
    'unsupported_request',
    'An upload in parts cannot be guarded, since a part may end inside a value. Send the file whole with files.create, ' +
      'or list the path in proxy.allow_paths to forward it unguarded.',
  );
}

function useOf({ api }: FileExchange, fields: Form['fields']): 'batch' | 'document' | undefined {
  const use = api.useOf ? api.useOf(fields) : 'document';
  if (use !== 'training') return use;
  throw new WardgateError(
    'unsupported_request',
    'Files for fine-tuning are refused: the model would learn stand-ins that no later request could restore. ' +
      'Clean the file with `wardgate mask` and upload it directly, or list the path in proxy.allow_paths.',
  );
}

/**
 * Returns the file, unless it has gone to `readBatch`. Its purpose may follow it in the form, so until then it is kept
 * in memory. One that outgrows the limit on documents can only be a batch.
 */
async function readFile(
  exchange: FileExchange,
  chunks: AsyncIterable<Buffer>,
  use: 'batch' | 'document' | undefined,
  held: Holding,
  readBatch: (chunks: AsyncIterable<Buffer>) => Promise<void>,
): Promise<Buffer[] | undefined> {
  const rest = chunks[Symbol.asyncIterator]();
  const kept: Buffer[] = [];
  for (let size = 0; use !== 'batch' && size <= exchange.snapshot.settings.limits.body_bytes; ) {
    const { done, value } = await rest.next();
    if (done) return kept;
    kept.push(value);
    size += value.length;
    held.resize(size);
  }
  const mayBeBatch =
    use === undefined && Buffer.concat(kept).toString('latin1').replaceAll('\0', '').includes('"custom_id"');
  if (use !== 'batch' && !mayBeBatch) throw tooLarge(exchange);
  async function* all(): AsyncGenerator<Buffer> {
    for (let chunk = kept.shift(); chunk; chunk = kept.shift()) yield chunk;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  await readBatch(all());
  return undefined;
}

function tooLarge({ snapshot }: FileExchange): WardgateError {
  return new WardgateError(
    'body_too_large',
    `The file is larger than ${snapshot.settings.limits.body_bytes} bytes, as only a batch may be. Send less, or raise limits.body_bytes.`,
  );
}

async function sendDocument(exchange: FileExchange, given: Upload): Promise<void> {
  const { guarded, sent, label } = await guardUpload(exchange, given);
  const { type, head, tail } = writeForm(sent);
  const file = sent.bytes ?? Buffer.alloc(0);
  const content = given.bytes?.equals(file) ? undefined : ({ is: 'document', mimeType: sent.mimeType } as const);
  exchange.req.headers['content-type'] = type;
  const bytes = Buffer.concat([Buffer.from(head), file, Buffer.from(tail)]);
  const answered = await exchange.forward(await prepare({ ...guarded, body: undefined, bytes }));
  await answerWithStored(exchange, guarded.records, answered, { label, content });
}

async function sendBatch(exchange: FileExchange, given: Form, batch: GuardedBatch): Promise<void> {
  const { guarded, sent, label } = await guardUpload({ ...exchange, named: batch.upstream }, given);
  const { type, head, tail } = writeForm(sent);
  const lines = await batch.saveLines();
  const answered = await batch.send(await prepare({ ...guarded, body: undefined }), type, head, `\n${tail}`);
  await answerWithStored(exchange, guarded.records, answered, { label, content: { is: 'requests', lines } });
}

async function guardUpload(
  exchange: FileExchange,
  given: Upload,
): Promise<{ guarded: GuardedExchange; sent: Upload; label: Stored['label'] }> {
  const body = await readAsInline(exchange, given);
  const endpoint = { ...exchange.endpoint, request: INLINE_FORM, stores: () => true };
  const guarded = await guardExchange({ ...exchange, endpoint, body, bytes: Buffer.alloc(0) });
  const sent = await withEdits(given, guarded.body ?? body, guarded.request.edits);
  const names = { sent: JSON.stringify(sent.filename), given: JSON.stringify(given.filename) };
  return { guarded, sent, label: names.sent === names.given ? undefined : { key: 'filename', ...names } };
}
