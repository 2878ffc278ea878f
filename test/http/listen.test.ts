import { once } from 'node:events';
import { connect } from 'node:net';
import { afterEach, expect, test, vi } from 'vitest';
import { listen } from '../../src/http/listen.js';

afterEach(() => vi.useRealTimers());

test('a body that goes on after its answer is given five minutes', async () => {
  const listener = await listen((_req, res) => res.writeHead(401).end(), '127.0.0.1', 0);
  const socket = connect(Number(new URL(listener.url).port), '127.0.0.1');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  socket.write('POST / HTTP/1.1\r\nHost: gateway\r\nContent-Length: 100\r\n\r\nbegun');
  expect(String(await once(socket, 'data'))).toContain('401');
  vi.advanceTimersByTime(300_000);
  await once(socket, 'close');
  await listener.close(0);
});
