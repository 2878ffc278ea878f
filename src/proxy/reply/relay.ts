import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import type { Endpoint } from '../../dialects/dialect.js';
import { recogniseForm } from '../../dialects/recognise-stream.js';
import { restoreWhole } from '../../dialects/restore-reply.js';
import { WardgateError } from '../../errors.js';
import { secondsSince } from '../../telemetry/metrics.js';
import { decompressor } from '../../wire/compression.js';
import type { Framing } from '../../wire/framing.js';
import { FRAMINGS } from '../../wire/framings.js';
import type { JsonNode } from '../../wire/json-nodes.js';
import type { Answered } from '../exchange.js';
import { copyReplyHead } from '../headers.js';
import { upstreamFailure } from '../upstream-failure.js';
import { forEachChunk, write } from './backpressure.js';
import { peek } from './peek.js';
import { relayStream, tooLarge } from './relay-stream.js';

/** Sends the upstream's reply to the client, with the real values back in it. */
export async function relay(exchange: Answered): Promise<void> {
  const { metrics } = exchange.snapshot.telemetry;
  const provider = exchange.upstream.label;
  metrics.upstreamReplies.inc({ provider, status: `${String(exchange.answer.statusCode)[0]}xx` });
  await sendReply(exchange);
  metrics.upstreamSeconds.observe({ provider }, secondsSince(exchange.forwardedAt));
}

async function sendReply(exchange: Answered): Promise<void> {
  const { res, snapshot, endpoint, upstream, answer, replyGuard } = exchange;
  const status = answer.statusCode ?? 502;
  if (status >= 300 && status < 400 && status !== 304) {
    answer.destroy();
    // An SDK would follow it, and send the unmasked request there.
    throw new WardgateError(
      'upstream_failed',
      `The upstream "${upstream.label}" redirects (${status}). Configure the address that it moved to.`,
    );
  }
  if (status >= 300 || !endpoint?.restore) return passThrough(exchange);
  await replyGuard.accepted();

  const usage: ReturnType<NonNullable<Endpoint['usage']>> = {};
  const onEvent = (event: JsonNode): void => {
    const { input, output } = endpoint.usage?.(event) ?? {};
    usage.input = input ?? usage.input;
    usage.output = output ?? usage.output;
  };
  const source = decoded(answer, upstream.label);
  const head = { provider: upstream.label, status, contentType: answer.headers['content-type'] };
  const { body, framing } = await recognise(exchange, source);
  if (endpoint.stream && framing) {
    copyReplyHead(answer, res, true);
    await relayStream(exchange, { body, framing, dialect: endpoint.stream, onEvent });
  } else {
    const bytes = await readWhole(exchange, body);
    const restored = await restoreWhole(exchange, bytes.toString(), head, onEvent);
    copyReplyHead(answer, res, source !== answer || restored !== undefined);
    res.end(restored ?? bytes);
  }
  if (res.writableEnded) replyGuard.release();
  exchange.context.trace?.usedTokens(usage);
  for (const [direction, count] of Object.entries(usage)) {
    if (count > 0 && Number.isFinite(count))
      snapshot.telemetry.metrics.tokens.inc({ provider: upstream.label, direction }, count);
  }
}

/** Finds out whether the reply is a stream, and of which kind. */
async function recognise(exchange: Answered, source: Readable): Promise<{ body: Readable; framing?: Framing }> {
  const { endpoint, asked, answer, upstream } = exchange;
  if (!endpoint?.stream) return { body: source };
  const expected = { dialect: endpoint.stream, asked, contentType: answer.headers['content-type'] };
  const { answer: form = 'whole', body } = await peek(source, (start, last) =>
    recogniseForm(start, last, expected),
  ).catch((error: unknown) => {
    throw upstreamFailure(upstream, error);
  });
  return form === 'whole' ? { body } : { body, framing: new FRAMINGS[form].Framing() };
}

/** Errors may quote the masked prompt, and stay masked: they end up in logs. */
async function passThrough({ res, upstream, answer }: Answered): Promise<void> {
  copyReplyHead(answer, res, false);
  res.flushHeaders();
  await forEachChunk(answer, (chunk) => write(res, chunk)).catch((error: unknown) => {
    throw upstreamFailure(upstream, error);
  });
  res.end();
}

/** We ask for no compression, which not every server heeds. */
export function decoded(answer: IncomingMessage, label: string): Readable {
  const inflate = decompressor(answer.headers['content-encoding']);
  if (inflate !== 'unknown') return inflate ? pipeline(answer, inflate, () => {}) : answer;
  answer.destroy();
  throw new WardgateError(
    'upstream_failed',
    `The upstream "${label}" compresses its reply in a way that cannot be read. Have it use gzip, br or none.`,
  );
}

export async function readWhole({ upstream, snapshot }: Answered, body: Readable): Promise<Buffer> {
  const limit = snapshot.settings.limits.reply_bytes;
  const chunks: Buffer[] = [];
  let size = 0;
  await forEachChunk(body, (chunk) => {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
    return undefined;
  }).catch((error: unknown) => {
    throw upstreamFailure(upstream, error);
  });
  return Buffer.concat(chunks, size);
}
