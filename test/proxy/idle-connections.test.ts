import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { errorOf, startTestGateway } from '../support/gateway.js';
import { startUpstream } from '../support/upstream.js';

/** A gateway that has used one connection to its upstream, and `socket`, the upstream's end of it. */
async function afterOneRequest(proxy = {}) {
  const upstream = await startUpstream();
  // The mock would otherwise tell the gateway its own idle time.
  upstream.server.keepAliveTimeout = 0;
  const gateway = await startTestGateway({ upstream: upstream.url, proxy: { idle_timeout: 60, ...proxy } });
  onTestFinished(() => upstream.close().then(gateway.close));
  const sockets = [];
  upstream.server.on('connection', (socket) => sockets.push(socket));
  await (await gateway.chat('Hello')).text();
  const whole = () => upstream.requests.filter(({ body }) => body.includes('Again'));
  return { upstream, gateway, sockets, socket: sockets[0], whole };
}

describe('an idle connection', () => {
  test.each(['destroy', 'resetAndDestroy', 'end'])(
    'that the upstream closes (%s) just as it is reused is replaced, and the request is served once',
    async (close) => {
      const { gateway, sockets, socket, whole } = await afterOneRequest();
      socket.prependOnceListener('data', () => socket[close]());
      expect((await gateway.chat('Again')).status).toBe(200);
      expect([sockets.length, whole().length]).toEqual([2, 1]);
    },
  );

  test('that breaks once the upstream has the whole request gives 502, and nothing is sent again', async () => {
    const { upstream, gateway, sockets, whole } = await afterOneRequest();
    upstream.handle((_, res) => res.destroy());
    expect(await errorOf(await gateway.chat('Again'))).toMatchObject({ status: 502, code: 'upstream_failed' });
    expect([sockets.length, whole().length]).toEqual([1, 1]);
  });

  test('that breaks under a GET is replaced, since a GET changes nothing', async () => {
    const { upstream, gateway, socket } = await afterOneRequest();
    upstream.handle((_, res) => (res.socket === socket ? res.destroy() : res.end('{}')));
    expect((await fetch(`${gateway.url}/v1/models`)).status).toBe(200);
  });

  test('is reused while it is open', async () => {
    const { gateway, sockets } = await afterOneRequest();
    for (let count = 0; count < 5; count++) expect(await (await gateway.chat('Again')).text()).toContain('Fine.');
    expect(sockets).toHaveLength(1);
  });

  test.each([0, 0.05])('is closed after a proxy.idle_timeout of %d s', async (idle_timeout) => {
    const { socket } = await afterOneRequest({ idle_timeout });
    if (!socket.closed) await once(socket, 'close', { signal: AbortSignal.timeout(3000) });
    expect(socket.closed).toBe(true);
  });
});
