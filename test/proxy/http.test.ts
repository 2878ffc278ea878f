import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ADDRESS, errorOf, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { rawRequest } from '../support/raw-http.js';
import { openai } from '../support/sdks.js';
import { gardenNotes } from '../support/values.js';

const rig = useProxy({ proxy: { allow_paths: ['/v1/files', '/v1/Chat/*', '/v1/chat/*'] } });
const CHAT = '/v1/chat/completions';
const body = JSON.stringify({ model: 'm', messages: [user(`Write to ${ADDRESS}`)] });
const send = (path, options = {}) => rawRequest(rig.gateway.url, path, { body, ...options });

describe('paths', () => {
  test.each([
    '//v1/chat/completions',
    '/v1//chat/completions',
    '/v1/./chat/completions',
    '/v1/x/../chat/completions',
    '/v1/files/../chat/completions',
    '/v1/%63hat/completions',
    '/v1/chat%2Fcompletions',
    '/v1/chat/completions;x',
    '/v1/chat/completions#x',
    '/v1\\chat\\completions',
    '/v1/Chat/Completions',
    '/v1/chat/completions/',
    '/v1beta/models/m%3AgenerateContent',
    '/v1beta/models/m:GenerateContent',
  ])('%s is refused, even where a pattern of allow_paths matches it', async (path) => {
    const response = await send(path);
    expect([response.status, response.text]).toEqual([400, expect.stringContaining('invalid_path')]);
    expect(rig.upstream.requests).toEqual([]);
  });

  test('no request line or header chooses the upstream', async () => {
    expect((await send(rig.upstream.url + CHAT)).status).toBe(400);
    expect(rig.upstream.requests).toEqual([]);
    await send(CHAT, {
      headers: { host: 'localhost:1', 'x-forwarded-host': 'localhost:1', 'x-http-method-override': 'PUT' },
    });
    expect(rig.upstream.last.headers.host).toBe(new URL(rig.upstream.url).host);
    expect(Object.keys(rig.upstream.last.headers).filter((name) => name.startsWith('x-'))).toEqual([]);
  });

  test.each([
    ['POST', '/v1/assistants'],
    ['POST', '/somewhere'],
    ['PUT', '/api/create'],
    ['GET', '/v1/models'],
  ])('an unknown %s %s with a body is refused, naming the setting', async (method, path) => {
    const response = await send(path, { method, headers: { 'transfer-encoding': 'chunked' } });
    expect([response.status, response.text]).toEqual([403, expect.stringContaining('proxy.allow_paths')]);
    expect(rig.upstream.requests).toEqual([]);
  });

  test('a known path with another method is refused', async () => {
    expect((await send(CHAT, { method: 'PUT' })).status).toBe(405);
    expect(rig.upstream.requests).toEqual([]);
  });

  test('a listed path is forwarded unread, and reported', async () => {
    const response = await send('/v1/files', { headers: { 'content-type': 'text/plain' } });
    expect(rig.upstream.last).toMatchObject({ body, headers: { 'content-type': 'text/plain' } });
    expect(response.headers['x-wardgate-uninspected']).toBe('body=1');
  });

  test('requests without a body pass', async () => {
    rig.upstream.handle((_, res) => res.setHeader('content-type', 'application/json').end('{"data":[{"id":"m"}]}'));
    const { models } = openai(rig.gateway.url);
    expect((await models.list()).data).toEqual([{ id: 'm' }]);
    await models.retrieve('org/name');
    expect(rig.upstream.requests.map(({ url }) => url)).toEqual(['/v1/models', '/v1/models/org%2Fname']);
    expect(rig.upstream.last.headers.authorization).toBe('Bearer test');
  });

  test('an upgrade gets 426, on which clients fall back to HTTP', async () => {
    const headers = { connection: 'Upgrade', upgrade: 'websocket' };
    expect((await send('/v1/responses', { method: 'GET', body: undefined, headers })).status).toBe(426);
    expect(rig.upstream.requests).toEqual([]);
  });
});

describe('request bodies', () => {
  test.each([
    ['no content type', {}, body],
    ['a type of text/plain', { 'content-type': 'text/plain' }, body],
    ['another charset', { 'content-type': 'application/json; charset=utf-7' }, body],
    ['chunks', { 'transfer-encoding': 'chunked' }, body],
    ['an Expect header', { expect: '100-continue' }, body],
    ['a byte order mark', {}, `\ufeff${body}`],
    ['gzip', { 'content-encoding': 'gzip' }, gzipSync(body)],
    ['deflate', { 'content-encoding': 'deflate' }, deflateSync(body)],
    ['brotli', { 'content-encoding': 'br' }, brotliCompressSync(body)],
    ['more than 100 kB', {}, body.replace('Write', `${gardenNotes(2000)} Write`)],
  ])('with %s are masked and sent with their new length', async (_, headers, body) => {
    expect((await send(CHAT, { headers, body })).status).toBe(200);
    const { json, bytes, headers: sent } = rig.upstream.last;
    expect(json.messages[0].content).toMatch(/Write to (?!odile)\S+@\S+$/);
    expect(sent).toMatchObject({
      'content-length': `${bytes.length}`,
      'content-type': 'application/json',
      'accept-encoding': 'identity',
    });
    expect([sent['transfer-encoding'], sent['content-encoding'], sent.expect]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  test.each([
    ['compress', 415],
    ['gzip, gzip', 415],
    ['gzip', 400],
  ])('that claim to be %s and cannot be read are refused', async (encoding, status) => {
    expect((await send(CHAT, { headers: { 'content-encoding': encoding } })).status).toBe(status);
    expect(rig.upstream.requests).toEqual([]);
  });
});

describe('replies', () => {
  test("an upstream's error passes through, with its headers", async () => {
    const error = { message: 'Slow down.', code: 'rate_limit_exceeded' };
    const headers = { 'content-type': 'application/json', 'retry-after': '7', 'x-request-id': 'req_1' };
    rig.upstream.handle((_, res) => res.writeHead(429, headers).end(JSON.stringify({ error })));
    const raised = await openai(rig.gateway.url, { maxRetries: 0 })
      .chat.completions.create(JSON.parse(body))
      .catch((error) => error);
    expect(raised).toMatchObject({ status: 429, error, requestID: 'req_1' });
    expect([raised.headers.get('retry-after'), raised.headers.get('x-wardgate-decision')]).toEqual(['7', 'allowed']);
  });

  test('a redirect is neither followed nor handed to the client, which would send the unmasked request there', async () => {
    rig.upstream.handle((_, res) => res.writeHead(307, { location: `${rig.upstream.url}/moved` }).end());
    const response = await rig.gateway.post(CHAT, body);
    expect(response.headers.get('location')).toBeNull();
    expect(await errorOf(response)).toMatchObject({ status: 502, code: 'upstream_failed' });
    expect(rig.upstream.requests).toHaveLength(1);
  });

  test('headers that no longer match the body, or that speak for the gateway, are dropped', async () => {
    const headers = {
      etag: '"a"',
      'content-encoding': 'gzip',
      'access-control-allow-origin': '*',
      'x-wardgate-decision': 'x',
    };
    rig.upstream.handle((_, res) => res.writeHead(200, headers).end(gzipSync('{}')));
    const response = await send(CHAT);
    expect(response).toMatchObject({
      text: '{}',
      headers: { 'x-wardgate-decision': 'allowed', 'content-length': '2' },
    });
    expect(Object.keys(headers).filter((name) => name in response.headers)).toEqual(['x-wardgate-decision']);
  });

  test('connections to the upstream are reused, and do not limit the number of streams', async () => {
    const ports = new Set();
    rig.upstream.handle((_, res) => res.end(`${ports.add(res.socket.remotePort).size}`));
    for (let count = 0; count < 3; count++) await send(CHAT);
    expect(ports.size).toBe(1);
    const waiting = [];
    rig.upstream.handle((_, res) => {
      if (waiting.push(res) === 300) for (const open of waiting) open.end('done');
    });
    const replies = await Promise.all(Array.from({ length: 300 }, () => send(CHAT)));
    expect(new Set(replies.map(({ text }) => text))).toEqual(new Set(['done']));
  });
});
