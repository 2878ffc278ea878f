// For tests whose upstream writes a reply in a form of their own.
import { createHash } from 'node:crypto';
import { addressesIn, send } from '../support/upstream.js';

export const standIn = (request) => addressesIn(request.body)[0];
export const halves = (text) => [text.slice(0, text.indexOf('@') + 3), text.slice(text.indexOf('@') + 3)];
export const json = (res, body) => send(res, { type: 'application/json', frames: [JSON.stringify(body)] });

/** Anthropic's events are named by their `type`. */
export function sse(res, events, last = undefined) {
  const frames = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  );
  send(res, { type: 'text/event-stream', frames: last ? [...frames, `data: ${last}\n\n`] : frames });
}

/** Base64 of a file that begins with `signature`. */
export function bytes(signature) {
  const noise = createHash('shake256', { outputLength: 3000 }).update(signature).digest();
  return Buffer.concat([Buffer.from(signature, 'latin1'), noise]).toString('base64');
}

export async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}
