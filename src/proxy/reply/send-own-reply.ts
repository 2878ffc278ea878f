import type { ServerResponse } from 'node:http';
import type { OwnReply } from '../../dialects/dialect.js';
import { JsonArrayFraming } from '../../wire/json-array.js';
import { NdjsonFraming } from '../../wire/ndjson.js';
import { SseFraming } from '../../wire/sse.js';

const FRAMINGS = {
  sse: { type: 'text/event-stream', Framing: SseFraming },
  ndjson: { type: 'application/x-ndjson', Framing: NdjsonFraming },
  array: { type: 'application/json', Framing: JsonArrayFraming },
};

export function sendOwnReply(res: ServerResponse, reply: OwnReply): void {
  if ('body' in reply) {
    res.setHeader('content-type', 'application/json').end(`${JSON.stringify(reply.body, null, 2)}\n`);
    return;
  }
  const { type, Framing } = FRAMINGS[reply.framing];
  const framing = new Framing();
  const frames = reply.events.map(({ data, name }) => framing.encode(JSON.stringify(data), name));
  if (reply.last) frames.push(framing.encode(reply.last));
  res.setHeader('content-type', type).end(frames.join('') + (reply.framing === 'array' ? ']' : ''));
}
