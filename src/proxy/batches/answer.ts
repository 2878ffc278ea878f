import type { Readable } from 'node:stream';
import { secondsSince } from '../../telemetry/metrics.js';
import type { Answered } from '../exchange.js';
import { decoded, relay } from '../reply/relay.js';

/** Has `send` answer with the body of a successful reply. Any other reply is relayed as usual. */
export async function answerWith(answered: Answered, send: (body: Readable) => Promise<void>): Promise<void> {
  const { answer, upstream, snapshot, forwardedAt } = answered;
  if ((answer.statusCode ?? 502) >= 300) return relay(answered);
  const { metrics } = snapshot.telemetry;
  metrics.upstreamReplies.inc({ provider: upstream.label, status: '2xx' });
  try {
    await send(decoded(answer, upstream.label));
  } finally {
    if (!answer.complete) answer.destroy();
  }
  metrics.upstreamSeconds.observe({ provider: upstream.label }, secondsSince(forwardedAt));
}
