import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import type { StreamDialect } from '../../dialects/dialect.js';
import { endedEarly } from '../../dialects/read-reply.js';
import { streamRestorerFor } from '../../dialects/restore-reply.js';
import { toWardgateError, WardgateError } from '../../errors.js';
import { noteFailure } from '../../http/request-context.js';
import { secondsSince } from '../../telemetry/metrics.js';
import type { Framing } from '../../wire/framing.js';
import type { JsonNode } from '../../wire/json-nodes.js';
import type { Answered } from '../exchange.js';
import { upstreamFailure } from '../upstream-failure.js';
import { forEachChunk, write } from './backpressure.js';

export interface StreamRelay {
  body: Readable;
  framing: Framing;
  dialect: StreamDialect;
  onEvent(event: JsonNode): void;
}

/** Restores a stream as it comes. A fault ends it with the API's error event, after the text that was held back. */
export async function relayStream(exchange: Answered, relay: StreamRelay): Promise<void> {
  const { res, context, upstream, query, replyGuard } = exchange;
  const { settings, telemetry } = exchange.snapshot;
  const { body, framing, dialect } = relay;
  const after = dialect.resume && new URLSearchParams(query).get(dialect.resume.parameter);
  const resumeAfter = after ? Number(after) : undefined;
  const limit = settings.limits.reply_bytes;
  const restorer = streamRestorerFor(exchange, { ...relay, limit, resumeAfter });
  const decoder = new StringDecoder(framing.encoding);
  const encoded = (text: string): string | Buffer => (framing.encoding ? Buffer.from(text, framing.encoding) : text);
  let first = true;
  let unsent = '';

  res.setHeader('x-accel-buffering', 'no');
  res.flushHeaders();
  let failure = await forEachChunk(body, (chunk) => {
    const output = restorer.push(decoder.write(chunk));
    const fault = restorer.failure ?? (framing.pending > limit ? tooLarge(limit) : undefined);
    if (fault) {
      unsent += output;
      throw fault;
    }
    if (output === '') return undefined;
    if (first)
      telemetry.metrics.firstTokenSeconds.observe({ provider: upstream.label }, secondsSince(context.startedAt));
    first = false;
    const saving = replyGuard.saved();
    return saving ? saving.then(() => write(res, encoded(output))) : write(res, encoded(output));
  }).then(
    () => undefined,
    (error: unknown) => {
      if (body.errored !== error) return toWardgateError(error);
      // A connection that breaks after the last event has lost nothing.
      return restorer.complete ? undefined : upstreamFailure(upstream, error);
    },
  );
  if (context.signal.aborted) return restorer.abandon();

  const rest = unsent + restorer.end();
  await replyGuard.saved();
  if (!failure && restorer.complete) {
    res.end(encoded(rest + framing.close()));
    return;
  }
  failure ??= restorer.failure ?? endedEarly(upstream.label);
  noteFailure(telemetry, res, failure);
  const ending = encoded(rest + restorer.error(failure));
  if (dialect.breakOnError) res.write(ending, () => res.socket?.end());
  else res.end(ending);
}

export function tooLarge(limit: number): WardgateError {
  return new WardgateError(
    'upstream_failed',
    `The upstream sent over ${limit} bytes in one piece. Raise limits.reply_bytes.`,
  );
}
