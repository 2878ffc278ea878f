import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { render } from './replies.js';

export const addressesIn = (text) => text.match(/(?<!\\)\b[\w.+-]+@[\w.-]+\w/g) ?? [];

export const bytesOf = (frames) => Buffer.concat(frames.map((frame) => Buffer.from(frame)));

export function send(res, { type, frames }, byteByByte = false) {
  res.setHeader('content-type', type);
  const bytes = bytesOf(frames);
  for (const piece of byteByByte ? Array.from(bytes, (byte) => Buffer.of(byte)) : frames) res.write(piece);
  res.end();
}

/** A mock LLM service on loopback. It records each request, and answers as `answer` or `handle` last said. */
export async function startUpstream(tls = undefined) {
  let handler;
  const listener = async (req, res) => {
    const bytes = await buffer(req).catch(() => Buffer.alloc(0));
    const body = bytes.toString();
    const request = {
      method: req.method,
      url: req.url,
      headers: req.headers,
      bytes,
      body,
      get json() {
        return JSON.parse(body);
      },
      closed: once(res, 'close'),
    };
    upstream.requests.push(request);
    await handler(request, res);
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const upstream = {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`,
    server,
    requests: [],
    get last() {
      return upstream.requests.at(-1);
    },
    handle(custom) {
      handler = custom;
    },
    /** `model` turns a request into `{text, calls}`, which goes out in the form of the request's API. */
    answer(model, { byteByByte = false } = {}) {
      handler = (request, res) => send(res, render(request, model(request)), byteByByte);
    },
    reset() {
      upstream.requests = [];
      upstream.answer(() => ({ text: 'Fine.' }));
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  upstream.reset();
  return upstream;
}
