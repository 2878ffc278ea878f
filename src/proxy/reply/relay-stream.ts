import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import type { Services } from '../../app/resources.js';
import type { StreamDialect } from '../../dialects/dialect.js';
import { StreamRestorer } from '../../dialects/stream-restorer.js';
import { toWardgateError, WardgateError } from '../../errors.js';
import { noteFailure, secondsSince } from '../../http/request-context.js';
import type { RestoredReply } from '../../pipeline/reply-guard.js';
import type { Framing } from '../../wire/framing.js';
import type { JsonNode } from '../../wire/json-nodes.js';
import type { Masked } from '../exchange.js';
import { upstreamFailure } from '../request/forward.js';
import { forEachChunk, write } from './backpressure.js';

export interface StreamRelay {
  body: Readable;
  framing: Framing;
  dialect: StreamDialect;
  reply: RestoredReply;
  onEvent(event: JsonNode): void;
}

/** Restores a stream as it comes. A fault ends it with the API's error event, after the text that was held back. */
export async function relayStream(exchange: Masked, services: Services, relay: StreamRelay): Promise<void> {
  const { res, context, upstream, query } = exchange;
  const { body, framing, dialect, reply } = relay;
  const after = dialect.resume && new URLSearchParams(query).get(dialect.resume.parameter);
  const resumeAfter = after ? Number(after) : undefined;
  const restorer = new StreamRestorer({ ...relay, reader: dialect.reader(reply), resumeAfter });
  const decoder = new StringDecoder();
  const limit = services.settings.limits.reply_bytes;
  let first = true;

  res.setHeader('x-accel-buffering', 'no');
  res.flushHeaders();
  let failure = await forEachChunk(body, (chunk) => {
    const output = restorer.push(decoder.write(chunk));
    if (framing.pending > limit) throw tooLarge(limit);
    if (output === '') return undefined;
    if (first)
      services.metrics.firstTokenSeconds.observe({ provider: upstream.label }, secondsSince(context.startedAt));
    first = false;
    const saving = reply.saved();
    return saving ? saving.then(() => write(res, output)) : write(res, output);
  }).then(
    () => undefined,
    (error: unknown) => {
      if (body.errored !== error) return toWardgateError(error);
      // A connection that breaks after the last event has lost nothing.
      return restorer.complete ? undefined : upstreamFailure(upstream, error);
    },
  );
  if (context.signal.aborted) return;

  const rest = restorer.end();
  await reply.saved();
  if (!failure && restorer.complete) {
    res.end(rest + framing.close());
    return;
  }
  failure ??= new WardgateError(
    'upstream_failed',
    `The upstream "${upstream.label}" ended its reply early. Try again.`,
  );
  noteFailure(services, res, failure);
  if (dialect.breakOnError) res.write(rest + restorer.error(failure), () => res.socket?.end());
  else res.end(rest + restorer.error(failure));
}

export function tooLarge(limit: number): WardgateError {
  return new WardgateError(
    'upstream_failed',
    `The upstream sent over ${limit} bytes in one piece. Raise limits.reply_bytes.`,
  );
}
