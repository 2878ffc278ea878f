import { describe, expect, test } from 'vitest';
import { ADDRESS, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { render } from '../support/replies.js';
import { addressesIn } from '../support/upstream.js';

const rig = useProxy();
const text = `Write to ${ADDRESS}`;
const messages = [user(text)];
const contents = [{ parts: [{ text }] }];
const STREAMS = [
  ['/v1/chat/completions', { messages, stream: true }],
  ['/v1/responses', { input: text, stream: true }],
  ['/v1/messages', { messages, stream: true }],
  ['/v1beta/models/m:streamGenerateContent?alt=sse', { contents }],
  ['/v1beta/models/m:streamGenerateContent', { contents }],
  ['/api/chat', { messages }],
];
const TYPES = [undefined, 'text/plain', 'application/json', 'text/event-stream', 'application/x-ndjson'];

describe.each(STREAMS)('%s', (path, body) => {
  test.each(TYPES)('labelled %s is restored before it ends', async (type) => {
    let finish;
    rig.upstream.handle((request, res) => {
      const { frames } = render(request, { text: [`Sent to ${addressesIn(request.body)[0]} today.`, ' The end.'] });
      const held = frames.findIndex((frame) => frame.includes('The end.'));
      if (type) res.setHeader('content-type', type);
      for (const byte of Buffer.from(frames.slice(0, held).join(''))) res.write(Buffer.of(byte));
      finish = () => res.end(frames.slice(held).join(''));
    });
    let seen = '';
    for await (const bytes of (await rig.gateway.post(path, body)).body) {
      const waiting = !seen.includes(ADDRESS);
      seen += Buffer.from(bytes);
      if (waiting && seen.includes(ADDRESS)) finish();
    }
    expect(seen).toContain('end.');
    expect(seen).not.toContain('upstream_failed');
  });
});

test.each([
  ['one line', (json) => `${json}\n`],
  ['many lines', (json) => JSON.stringify(JSON.parse(json), null, 2)],
])('a whole reply of %s to a request for a stream is restored', async (_, write) => {
  rig.upstream.handle(({ url, body }, res) => {
    res.write(write(render({ url, body: '' }, { text: addressesIn(body)[0] }).frames[0]), () => res.end());
  });
  const { choices } = await (await rig.gateway.chat({ messages, stream: true })).json();
  expect(choices[0].message.content).toBe(ADDRESS);
});
