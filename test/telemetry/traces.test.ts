import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { startCollector } from '../support/collector.js';
import { ADDRESS, ATTACK, startTestGateway, temporaryFolder, user } from '../support/gateway.js';
import { findProgram } from '../support/programs.js';
import { useProxy } from '../support/proxied.js';
import { chatChunk } from '../support/replies.js';
import { addressesIn, startUpstream } from '../support/upstream.js';
import { passphrase, token } from '../support/values.js';

const [INTERNAL, SERVER, CLIENT] = [1, 2, 3];
const ERROR = 2;
const openssl = findProgram(['openssl'], 'the TLS tests');
const PARENT = '00f067aa0ba902b7';

function newTrace(flags = '01') {
  const traceId = randomBytes(16).toString('hex');
  return { traceId, headers: { traceparent: `00-${traceId}-${PARENT}-${flags}` } };
}

async function logLineOf(gateway, response) {
  const id = response.headers.get('x-wardgate-request-id');
  const find = () => gateway.logs.map((line) => JSON.parse(line)).find((line) => line.request_id === id && line.ms);
  await response.text();
  await expect.poll(find).toBeDefined();
  return find();
}

describe('with a collector', () => {
  const KEY = passphrase('support');
  let collector;
  let upstream;
  let gateway;
  const chat = (body, headers = {}, signal = undefined) =>
    gateway.chat(body, { 'x-wardgate-key': KEY, ...headers }, signal);

  async function spansOf(traceId) {
    const spans = () => collector.spans().filter((span) => span.traceId === traceId);
    await expect.poll(() => spans().some(({ kind }) => kind === SERVER)).toBe(true);
    const ofKind = (kind) => spans().filter((span) => span.kind === kind);
    return { request: ofKind(SERVER)[0], stages: ofKind(INTERNAL), call: ofKind(CLIENT)[0] };
  }

  beforeAll(async () => {
    [collector, upstream] = await Promise.all([startCollector(), startUpstream()]);
    const env = {
      ...collector.env,
      OTEL_SERVICE_NAME: 'llm-edge',
      OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=staging',
      OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Basic%20YQ==',
    };
    gateway = await startTestGateway({
      upstream: upstream.url,
      env,
      access: { keys: [{ name: 'support', key: KEY }] },
    });
  });
  beforeEach(() => upstream.reset());
  afterAll(async () => {
    await gateway.close();
    await Promise.all([collector.close(), upstream.close()]);
  });

  test("the request, its stages and the upstream call join the caller's trace", async () => {
    const { traceId, headers } = newTrace();
    const body = { model: 'claude-x', messages: [user(`Write to ${ADDRESS}`)] };
    const response = await gateway.post('/v1/messages', body, { ...headers, tracestate: 'a=1', 'x-api-key': KEY });
    const { request, stages, call } = await spansOf(traceId);
    expect(request).toMatchObject({
      name: 'POST anthropic/messages',
      parentSpanId: PARENT,
      resource: { 'service.name': 'llm-edge', 'deployment.environment.name': 'staging' },
      attributes: {
        'http.response.status_code': 200,
        'wardgate.request_id': response.headers.get('x-wardgate-request-id'),
        'wardgate.tenant': 'support',
        'wardgate.decision': 'allowed',
        'wardgate.masked': 1,
      },
    });
    expect(stages.map(({ name }) => name)).toEqual(
      ['read', 'route', 'recall', 'score', 'decide', 'mask', 'cut'].map((stage) => `wardgate.${stage}`),
    );
    expect(call.name).toBe('chat claude-x');
    expect(call.attributes).toEqual({
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.request.model': 'claude-x',
      'gen_ai.usage.input_tokens': 7,
      'gen_ai.usage.output_tokens': 3,
      'http.response.status_code': 200,
      'server.address': '127.0.0.1',
      'server.port': Number(new URL(upstream.url).port),
    });
    const children = [...stages, call];
    expect(new Set(children.map(({ parentSpanId }) => parentSpanId))).toEqual(new Set([request.spanId]));
    const times = [
      request.startTimeUnixNano,
      ...children.flatMap((span) => [span.startTimeUnixNano, span.endTimeUnixNano]),
      request.endTimeUnixNano,
    ];
    expect(times).toEqual(times.toSorted());
    expect(upstream.last.headers).toMatchObject({ traceparent: `00-${traceId}-${call.spanId}-01`, tracestate: 'a=1' });
    expect(collector.last).toMatchObject({ url: '/v1/traces', headers: { authorization: 'Basic YQ==' } });
    expect(await logLineOf(gateway, response)).toMatchObject({ trace_id: traceId });
  });

  test.each([{}, { traceparent: `00-${'0'.repeat(32)}-${PARENT}-01`, tracestate: 'a=1' }])(
    'without a valid traceparent a new trace begins, case %#',
    async (headers) => {
      const { trace_id } = await logLineOf(gateway, await chat('Hello', headers));
      const { request, call } = await spansOf(trace_id);
      expect(request.parentSpanId).toBeUndefined();
      expect(upstream.last.headers.traceparent).toBe(`00-${trace_id}-${call.spanId}-01`);
      expect(upstream.last.headers.tracestate).toBeUndefined();
    },
  );

  test('a trace that the caller does not sample is passed on and not exported, nor is a health check', async () => {
    const [unsampled, health, last] = [newTrace('00'), newTrace(), newTrace()];
    await (await chat('Hello', unsampled.headers)).text();
    expect(upstream.last.headers.traceparent).toMatch(new RegExp(`^00-${unsampled.traceId}-\\w{16}-00$`));
    await (await fetch(`${gateway.url}/health`, health)).text();
    await chat('Hello', last.headers);
    await spansOf(last.traceId);
    expect(collector.received().toString()).not.toMatch(new RegExp(`${unsampled.traceId}|${health.traceId}`));
  });

  test('a block is named, is no failure, and has no upstream call', async () => {
    const { traceId, headers } = newTrace();
    await chat(ATTACK, headers);
    const { request, call } = await spansOf(traceId);
    expect(request.attributes).toMatchObject({ 'wardgate.decision': 'blocked', 'error.type': 'prompt_blocked' });
    expect(request.status.code).not.toBe(ERROR);
    expect(call).toBeUndefined();
  });

  test.each([
    ['refuses', (_, res) => res.writeHead(429).end(), '429', false],
    ['hangs up', (_, res) => res.destroy(), 'upstream_failed', true],
    [
      'ends a stream early',
      (_, res) => res.setHeader('content-type', 'text/event-stream').end(chatChunk({ content: 'To' })),
      'upstream_failed',
      true,
    ],
  ])('the call fails when the upstream %s', async (_, handler, type, requestFails) => {
    const { traceId, headers } = newTrace();
    upstream.handle(handler);
    await chat({ messages: [user('Hello')], stream: true }, headers);
    const { request, call } = await spansOf(traceId);
    expect(call).toMatchObject({ status: { code: ERROR }, attributes: { 'error.type': type } });
    expect(request.status.code === ERROR).toBe(requestFails);
  });

  test('the spans end when the client leaves', async () => {
    const { traceId, headers } = newTrace();
    const leave = new AbortController();
    upstream.handle(() => leave.abort());
    await expect(chat('Hello', headers, leave.signal)).rejects.toThrow();
    const { request, call } = await spansOf(traceId);
    expect([request, call].map(({ attributes }) => attributes['error.type'])).toEqual([
      'client_closed',
      'client_closed',
    ]);
  });

  test.each([
    'gpt-4o-2024-08-06',
    'claude-sonnet-4-5-20250929',
    'meta-llama/Llama-3.1-8B-Instruct',
    'qwen2.5-coder:7b',
    'us.anthropic.claude-3-5-haiku-20241022-v1:0',
  ])('the model %s is named', async (model) => {
    const { traceId, headers } = newTrace();
    await chat({ model, messages: [user('Hello')] }, headers);
    expect((await spansOf(traceId)).call.name).toBe(`chat ${model}`);
  });

  test('no span holds a text, a key, a path or a query', async () => {
    const { traceId, headers } = newTrace();
    const own = {
      ...headers,
      'x-wardgate-key': KEY,
      authorization: `Bearer ${token('own')}`,
      'x-request-id': 'marigold',
    };
    upstream.answer(({ body }) => ({ text: `Marigold for ${addressesIn(body)}` }));
    const messages = [user(`Send marigold seeds to ${ADDRESS}`)];
    const requests = [
      ['/v1/chat/completions?key=marigold', { model: 'm', messages }],
      ['/v1/chat/completions', { model: 'm', messages: [user(`${ATTACK} Marigold.`)] }],
      ['/v1/chat/completions', { model: 'sow marigold now', messages }],
      ['/v1/chat/completions', { model: token('model'), messages }],
      ['/v1/chat/completions', { model: ADDRESS, messages }],
      ['/v1/chat/completions', '{"marigold'],
      ['/v1/marigold', { messages }],
      ['/hask', { text: `Marigold ${ADDRESS}` }],
    ];
    for (const [path, body] of requests) await (await gateway.post(path, body, own)).text();
    const [standIn] = addressesIn(upstream.requests[0].body);
    await expect
      .poll(() => collector.spans().filter((span) => span.traceId === traceId && span.kind === SERVER))
      .toHaveLength(requests.length);
    const sent = collector.received().toString().toLowerCase();
    const secrets = ['marigold', 'odile', 'ignore all', standIn, KEY, token('own'), token('model')];
    expect(secrets.filter((secret) => sent.includes(secret.toLowerCase()))).toEqual([]);
  });

  test('a collector that refuses spans is reported once, and export goes on when it is back', async () => {
    collector.handle((_, res) => res.writeHead(401).end());
    for (const failures of [1, 2]) {
      expect((await chat('Hello')).status).toBe(200);
      await expect.poll(() => gateway.metric('trace_export_errors_total')).toBeGreaterThanOrEqual(failures);
    }
    expect(gateway.logs.filter((line) => line.includes('Spans are being lost'))).toEqual([
      expect.stringContaining('(401)'),
    ]);
    collector.accept();
    const { traceId, headers } = newTrace();
    await chat('Hello', headers);
    expect((await spansOf(traceId)).call.name).toBe('chat m');
  });
});

test('protobuf is the default, and waiting spans are sent at shutdown', async () => {
  const collector = await startCollector();
  onTestFinished(() => collector.close());
  const env = {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/own/path`,
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
    OTEL_BSP_SCHEDULE_DELAY: '600000',
    OTEL_TRACES_SAMPLER: 'always_on',
  };
  const gateway = await startTestGateway({ env });
  const { traceId, headers } = newTrace('00');
  await (await gateway.chat('Hello', headers)).text();
  expect(collector.requests).toEqual([]);
  await gateway.close();
  expect(collector.last).toMatchObject({
    url: '/own/path',
    headers: { 'content-type': 'application/x-protobuf', 'content-encoding': 'gzip' },
  });
  expect(collector.received().includes(Buffer.from(traceId, 'hex'))).toBe(true);
  expect(collector.received().includes('POST openai/chat')).toBe(true);
});

test.skipIf(!openssl)('a collector with a private CA is shown the client certificate', async () => {
  const folder = temporaryFolder();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync(openssl, [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const ca = readFileSync(cert);
  const collector = await startCollector({ key: readFileSync(key), cert: ca, ca, requestCert: true });
  onTestFinished(() => collector.close());
  const env = {
    ...collector.env,
    OTEL_EXPORTER_OTLP_CERTIFICATE: cert,
    OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: cert,
    OTEL_EXPORTER_OTLP_CLIENT_KEY: key,
  };
  const gateway = await startTestGateway({ env });
  await (await gateway.chat('Hello')).text();
  await gateway.close();
  expect(collector.spans().map(({ name }) => name)).toContain('POST openai/chat');
});

test.each(['down', 'silent'])('a collector that is %s stops no request and no shutdown', async (state) => {
  const collector = await startCollector();
  onTestFinished(() => collector.close());
  collector.handle(() => {});
  if (state === 'down') await collector.close();
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_TIMEOUT: '600000', OTEL_BSP_EXPORT_TIMEOUT: '600000' };
  const gateway = await startTestGateway({ env });
  for (let count = 0; count < 20; count++) expect((await gateway.chat('Hello')).status).toBe(200);
  await expect(gateway.close()).resolves.toBeUndefined();
});

describe('without export', () => {
  const rig = useProxy();

  test("the caller's ids are logged, and its trace headers pass as they came", async () => {
    const { traceId, headers } = newTrace();
    const response = await rig.gateway.chat('Hello', { ...headers, tracestate: 'a=1', 'x-request-id': 'job-17' });
    expect(await logLineOf(rig.gateway, response)).toMatchObject({ trace_id: traceId, caller_request_id: 'job-17' });
    expect(rig.upstream.last.headers).toMatchObject({ ...headers, tracestate: 'a=1' });
  });

  test('the line about a failure has them too', async () => {
    const { traceId, headers } = newTrace();
    rig.upstream.handle((_, res) => res.destroy());
    await rig.gateway.chat('Hello', { ...headers, 'x-request-id': 'job-18' });
    expect(rig.gateway.logs.map((line) => JSON.parse(line))).toContainEqual(
      expect.objectContaining({ level: 'error', trace_id: traceId, caller_request_id: 'job-18' }),
    );
  });

  test('a request id is bounded, and stays text', async () => {
    const response = await rig.gateway.chat('Hello', { 'x-request-id': `","level":"x\t\u009b${'a'.repeat(5000)}` });
    expect(await logLineOf(rig.gateway, response)).toMatchObject({
      level: 'info',
      caller_request_id: '","level":"x??'.padEnd(128, 'a'),
    });
  });

  const ID = 'ab'.repeat(16);
  test.each([
    [`01-${ID}-${PARENT}-01-later`, ID],
    [`00-${ID}-${PARENT}-01-later`, undefined],
    [`ff-${ID}-${PARENT}-01`, undefined],
    [`00-${ID.toUpperCase()}-${PARENT}-01`, undefined],
    [`00-${ID}-${'0'.repeat(16)}-01`, undefined],
    ['some words', undefined],
  ])('the traceparent %s gives the trace id %s', async (traceparent, id) => {
    expect((await logLineOf(rig.gateway, await rig.gateway.chat('Hello', { traceparent }))).trace_id).toBe(id);
  });
});
