import type { ServerResponse } from 'node:http';
import type { OwnReply } from '../../dialects/dialect.js';
import type { Framing as AnyFraming } from '../../wire/framing.js';
import { FRAMINGS } from '../../wire/framings.js';

export function sendOwnReply(res: ServerResponse, reply: OwnReply): void {
  if ('body' in reply) {
    res.setHeader('content-type', 'application/json').end(`${JSON.stringify(reply.body, null, 2)}\n`);
    return;
  }
  const { type, Framing } = FRAMINGS[reply.framing];
  const framing: AnyFraming = new Framing();
  const frames = reply.events.map(({ data, name }) => framing.encode(JSON.stringify(data), name));
  if (reply.last) frames.push(framing.encode(reply.last));
  res
    .setHeader('content-type', type)
    .end(frames.join('') + (reply.framing === 'array' ? ']' : ''), framing.encoding ?? 'utf8');
}
