import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import type { Endpoint, StreamDialect } from '../../dialects/dialect.js';
import { MAX_REPLY_VALUES } from '../../dialects/stream-restorer.js';
import { WardgateError } from '../../errors.js';
import { RestoredReply } from '../../pipeline/reply-guard.js';
import { decompressor } from '../../wire/compression.js';
import type { Framing } from '../../wire/framing.js';
import { JsonArrayFraming } from '../../wire/json-array.js';
import { JsonDocument } from '../../wire/json-document.js';
import type { JsonNode } from '../../wire/json-nodes.js';
import { NdjsonFraming } from '../../wire/ndjson.js';
import { SseFraming } from '../../wire/sse.js';
import { type Masked, replayScope } from '../exchange.js';
import { copyReplyHead } from '../headers.js';
import type { ProxyParts } from '../proxy.js';
import { upstreamFailure } from '../request/forward.js';
import { forEachChunk, write } from './backpressure.js';
import { relayStream, tooLarge } from './relay-stream.js';

/** Sends the upstream's reply to the client, with the real values back in it. */
export async function relay(
  exchange: Masked,
  answer: IncomingMessage,
  { services, replays }: ProxyParts,
): Promise<void> {
  const { res, endpoint, upstream } = exchange;
  const status = answer.statusCode ?? 502;
  if (status >= 300 && status < 400 && status !== 304) {
    answer.destroy();
    // An SDK would follow it, and send the unmasked request there.
    throw new WardgateError(
      'upstream_failed',
      `The upstream "${upstream.label}" redirects (${status}). Configure the address that it moved to.`,
    );
  }
  if (status >= 300 || !endpoint?.restore) return passThrough(exchange, answer);
  await exchange.chain?.accepted();

  const scope = replayScope(exchange, services.settings.masking.enabled);
  const reply = new RestoredReply(exchange, (restored, replay) => replays.remember(scope, restored, replay));
  const usage: ReturnType<NonNullable<Endpoint['usage']>> = {};
  const onEvent = (event: JsonNode): void => {
    const { input, output } = endpoint.usage?.(event) ?? {};
    usage.input = input ?? usage.input;
    usage.output = output ?? usage.output;
  };
  const body = decoded(answer, upstream.label);
  const framing = endpoint.stream && framingOf(answer.headers['content-type'], endpoint.stream);
  if (endpoint.stream && framing) {
    copyReplyHead(answer, res, true);
    await relayStream(exchange, services, { body, framing, dialect: endpoint.stream, reply, onEvent });
  } else {
    const bytes = await readWhole(exchange, body, services.settings.limits.reply_bytes);
    const document = parseReply(bytes, answer, upstream.label);
    if (document) {
      endpoint.restore(document, reply);
      onEvent(document.root);
      await reply.saved();
    }
    copyReplyHead(answer, res, body !== answer || document?.changed === true);
    res.end(document?.changed ? document.toString() : bytes);
  }
  for (const [direction, count] of Object.entries(usage)) {
    if (count > 0 && Number.isFinite(count))
      services.metrics.tokens.inc({ provider: upstream.label, direction }, count);
  }
}

/** Errors may quote the masked prompt, and stay masked: they end up in logs. */
async function passThrough({ res, upstream }: Masked, answer: IncomingMessage): Promise<void> {
  copyReplyHead(answer, res, false);
  res.flushHeaders();
  await forEachChunk(answer, (chunk) => write(res, chunk)).catch((error: unknown) => {
    throw upstreamFailure(upstream, error);
  });
  res.end();
}

function framingOf(contentType = '', dialect: StreamDialect): Framing | undefined {
  if (/^text\/event-stream/i.test(contentType)) return new SseFraming();
  if (/^application\/(?:x-)?(?:ndjson|jsonl)/i.test(contentType)) return new NdjsonFraming();
  return dialect.jsonArray ? new JsonArrayFraming() : undefined;
}

/** We ask for no compression, which not every server heeds. */
function decoded(answer: IncomingMessage, label: string): Readable {
  const inflate = decompressor(answer.headers['content-encoding']);
  if (inflate !== 'unknown') return inflate ? pipeline(answer, inflate, () => {}) : answer;
  answer.destroy();
  throw new WardgateError(
    'upstream_failed',
    `The upstream "${label}" compresses its reply in a way that cannot be read. Have it use gzip, br or none.`,
  );
}

async function readWhole({ upstream }: Masked, body: Readable, limit: number): Promise<Buffer> {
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

/** A reply that does not claim to be JSON passes as it is. */
function parseReply(bytes: Buffer, answer: IncomingMessage, label: string): JsonDocument | undefined {
  const document = JsonDocument.tryParse(bytes.toString().replace(/^\ufeff/, ''), MAX_REPLY_VALUES);
  if (document || answer.statusCode === 204 || !/json/i.test(answer.headers['content-type'] ?? '')) return document;
  throw new WardgateError('upstream_failed', `The upstream "${label}" sent broken or incomplete JSON. Try again.`);
}
