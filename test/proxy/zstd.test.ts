import { expect, test } from 'vitest';
import { ADDRESS, errorOf } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';

const rig = useProxy({ limits: { body_bytes: 1_000_000 } });
const send = (...pieces) =>
  rig.gateway.post('/v1/chat/completions', Buffer.concat(pieces), { 'content-encoding': 'zstd' });

/** What `zstd -3` makes of a chat request that says one sentence twenty times. */
const CHAT = Buffer.from(
  'KLUv/QRY3QIAQkYUGICpbca4KFZQqBO0iPkeNwkAitoAzB1Ju4kgcTEJlHDLzXAIcWOmjpUnGIcmOnNTCQtu+aoE+HjXd+HAhfN68PEN00jgWF9Aqj8XPh/bE56RAQAgVVipKKv22po=',
  'base64',
);

/** A frame of `blocks` blocks, each of `size` spaces. */
function spaces(blocks, size, windowLog = 21) {
  const block = (isLast) => {
    const bytes = Buffer.alloc(4, ' ');
    bytes.writeUIntLE((size << 3) | 2 | Number(isLast), 0, 3);
    return bytes;
  };
  const header = Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3);
  return Buffer.concat([header, ...Array(blocks - 1).fill(block(false)), block(true)]);
}

test('a zstd body of several frames is read and masked', async () => {
  expect((await send(spaces(1, 1), CHAT, spaces(3, 100_000))).status).toBe(200);
  expect(rig.upstream.last.json.messages[0].content).toMatch(/^(?:Write to \S+@\S+ today\. ){20}$/);
  expect(rig.upstream.last.body).not.toContain(ADDRESS);
});

test.each([
  ['inflates past the limit', spaces(10_000, 128 * 1024), 413, /limits.body_bytes/],
  ['asks for a huge window', Buffer.concat([CHAT, spaces(1, 1, 30)]), 415, /window over 8 MiB/],
  ['is all tiny blocks', spaces(5000, 1, 10), 415, /too many small blocks/],
  ['is cut short', CHAT.subarray(0, -9), 400, /does not match/],
])('one that %s is refused', async (_, body, status, message) => {
  expect(await errorOf(await send(body))).toMatchObject({ status, message: expect.stringMatching(message) });
  expect(rig.upstream.requests).toEqual([]);
});
