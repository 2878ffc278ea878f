import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { withDocuments } from '../../content/body.js';
import type { Field } from '../../content/content.js';
import type { GuardRequest } from '../../pipeline/request.js';
import { splitJsonText } from '../../wire/json-text.js';
import type { Answered } from '../exchange.js';
import { copyReplyHead } from '../headers.js';
import { write } from '../reply/backpressure.js';
import { readWhole, relay } from '../reply/relay.js';
import { tooLarge } from '../reply/relay-stream.js';
import { prepare } from '../request/prepare.js';
import { read } from '../request/read.js';
import { upstreamFailure } from '../upstream-failure.js';
import { answerWith } from './answer.js';
import { type FileExchange, guardExchange } from './file-exchange.js';
import { readAsInline, withEdits } from './inline-form.js';
import { reopen } from './line-work.js';
import { Records } from './records.js';
import { type LineRestorer, lineRestorer } from './restore-line.js';
import { inGroups, linesOf } from './split.js';

/** Sends a file's content or a batch's results, restored for the credential that sent them, and otherwise as they are. */
export async function download(exchange: FileExchange): Promise<void> {
  const { req, res, forward } = exchange;
  const found = await Records.find(exchange, exchange.pathId);
  const guarded = await guardExchange(await read({ ...exchange, named: found?.upstream ?? exchange.named }));
  const content = found?.stored.content;
  res.setHeader('x-wardgate-restored', String(content !== undefined));
  if (!content) return relay(await forward(await prepare(guarded)));

  // A range of the masked bytes is no range of the restored ones.
  delete req.headers.range;
  const fetch = content.is === 'results' ? guarded.entered : withoutReplyChecks(guarded.entered);
  if (content.is === 'document') {
    const answered = await forward(await prepare(guarded));
    return answerWith(answered, async (body) => {
      const restored = await restoreDocument(exchange, fetch, await readWhole(answered, body), content.mimeType);
      copyReplyHead(answered.answer, res, true);
      res.end(restored);
    });
  }
  const records = await guarded.records.loadLines(content.lines);
  const answered = await forward(await prepare(guarded));
  return answerWith(answered, (body) => sendLines(answered, body, lineRestorer(exchange, fetch, content, records)));
}

/** The checks are for what a model wrote, and not for the caller's own file. */
function withoutReplyChecks(request: GuardRequest): GuardRequest {
  return { ...request, policy: { ...request.policy, trusted_destinations: ['*'], prompt_leak: 'off' } };
}

async function restoreDocument(
  exchange: FileExchange,
  fetch: GuardRequest,
  bytes: Buffer,
  mimeType: string,
): Promise<Buffer | undefined> {
  const { snapshot, pathId } = exchange;
  const { budget, signal } = fetch;
  const file = { filename: '', fields: new Map(), mimeType, bytes };
  const reader = { documents: snapshot.pipeline.documents, limits: snapshot.settings.limits, budget, signal };
  const body = await withDocuments(await readAsInline(exchange, file), reader);
  const replyGuard = await reopen(exchange, fetch, { chain: pathId });
  const edits = new Map<Field, string>();
  for (const field of body.content.fields.filter(({ isPdf }) => !isPdf)) {
    const { parts, join } = splitJsonText(field.text);
    const restore = ({ text }: { text: string }): string => replyGuard.restoreText(text);
    edits.set(field, join(budget ? await budget.map(parts, restore, signal) : parts.map(restore)));
  }
  return (await withEdits(file, body, edits)).bytes;
}

async function sendLines(answered: Answered, body: Readable, restore: LineRestorer): Promise<void> {
  const { res, answer, upstream, snapshot } = answered;
  const limit = snapshot.settings.limits.reply_bytes;
  const decoder = new StringDecoder();
  async function* texts(): AsyncGenerator<string> {
    try {
      for await (const chunk of body) yield decoder.write(chunk);
    } catch (error) {
      throw upstreamFailure(upstream, error);
    }
    yield decoder.end();
  }
  const lines = linesOf(texts(), (length) => {
    if (length > limit) throw tooLarge(limit);
  });
  for await (const group of inGroups(lines)) {
    const restored = await Promise.all(group.map(({ text }) => restore(text)));
    // The head waits for the first lines, so that a fault in the vault can still be told as an error.
    if (!res.headersSent) copyReplyHead(answer, res, true);
    await write(res, `${restored.join('\n')}\n`);
  }
  if (!res.headersSent) copyReplyHead(answer, res, true);
  res.end();
}
