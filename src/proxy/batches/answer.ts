import { secondsSince } from '../../telemetry/metrics.js';
import type { Answered } from '../exchange.js';
import { decoded, relay } from '../reply/relay.js';
import { tooLarge } from '../reply/relay-stream.js';
import { upstreamFailure } from '../upstream-failure.js';

/** Has `send` answer with the body of a successful reply. Any other reply is relayed as usual. */
export async function answerWith(
  answered: Answered,
  send: (body: AsyncIterable<Buffer>) => Promise<void>,
): Promise<void> {
  const { answer, upstream, snapshot, forwardedAt } = answered;
  if ((answer.statusCode ?? 502) >= 300) return relay(answered);
  const { metrics } = snapshot.telemetry;
  metrics.upstreamReplies.inc({ provider: upstream.label, status: '2xx' });
  try {
    await send(bodyOf(answered));
  } finally {
    if (!answer.complete) answer.destroy();
  }
  metrics.upstreamSeconds.observe({ provider: upstream.label }, secondsSince(forwardedAt));
}

async function* bodyOf({ answer, upstream }: Answered): AsyncGenerator<Buffer> {
  const body = decoded(answer, upstream.label);
  try {
    yield* body;
  } catch (error) {
    throw upstreamFailure(upstream, error);
  }
}

export async function readWhole({ snapshot }: Answered, body: AsyncIterable<Buffer>): Promise<Buffer> {
  const limit = snapshot.settings.limits.reply_bytes;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}
