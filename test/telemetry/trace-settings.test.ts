import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { readTraceSettings } from '../../src/telemetry/trace-settings.js';
import { openTracing } from '../../src/telemetry/tracing.js';

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };
const read = (env) => readTraceSettings(env, expect.unreachable);

test.each([
  {},
  { OTEL_SERVICE_NAME: 'a', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
  { OTEL_EXPORTER_OTLP_ENDPOINT: ' ' },
  { ...ON, OTEL_SDK_DISABLED: 'TRUE', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
  { ...ON, OTEL_TRACES_EXPORTER: 'none' },
])('nothing is exported or said with %j', (env) => expect(read(env)).toBeUndefined());

test.each([
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, 'http://localhost:4318/v1/traces'],
  [ON, 'http://127.0.0.1:4318/v1/traces'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'https://a.example/otlp/' }, 'https://a.example/otlp/v1/traces'],
  [{ ...ON, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://a.example/spans' }, 'https://a.example/spans'],
])('%j sends to %s', (env, url) => expect(read(env).url).toBe(url));

test('the SDK is not loaded without export', async () => {
  const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('sdk-trace'));
  expect(await openTracing({}, undefined)).toBeUndefined();
  expect(isLoaded()).toBe(false);
  await import('../../src/telemetry/trace-export.js');
  expect(isLoaded()).toBe(true);
});

test('the variables for traces beat those for all signals', () => {
  expect(
    read({
      ...ON,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json',
      OTEL_EXPORTER_OTLP_HEADERS: 'a=1, b = x%2Cy==,',
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'a=2',
      OTEL_RESOURCE_ATTRIBUTES: 'service.name=one,team=ml',
      OTEL_SERVICE_NAME: 'two',
    }),
  ).toMatchObject({
    protocol: 'http/json',
    headers: { a: '2', b: 'x,y==' },
    resource: { 'service.name': 'two', team: 'ml' },
  });
});

test.each([
  ['', 1, true],
  ['always_on', 1, false],
  ['always_off', 0, false],
  ['traceidratio', 0.25, false],
  ['parentbased_always_off', 0, true],
  ['parentbased_traceidratio', 0.25, true],
])('the sampler "%s" keeps %d', (name, ratio, parentBased) => {
  const { sampler } = read({ ...ON, OTEL_TRACES_SAMPLER: name, OTEL_TRACES_SAMPLER_ARG: '0.25' });
  expect(sampler).toEqual({ ratio, parentBased });
});

describe('a bad value turns export off, with a message that does not quote it', () => {
  test.each([
    ['OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc', 'http/protobuf, http/json'],
    ['OTEL_TRACES_EXPORTER', 'zipkin', 'otlp, none'],
    ['OTEL_SDK_DISABLED', 'yes', 'false, true'],
    ['OTEL_TRACES_SAMPLER', 'jaeger_remote', 'always_on'],
    ['OTEL_TRACES_SAMPLER_ARG', '25%', 'from 0 to 1'],
    ['OTEL_EXPORTER_OTLP_ENDPOINT', 'collector:4318', 'http or https URL'],
    ['OTEL_EXPORTER_OTLP_HEADERS', 'Authorization: Bearer abc', 'name=value'],
    ['OTEL_EXPORTER_OTLP_HEADERS', 'a=100%', 'percent-encoded'],
    ['OTEL_EXPORTER_OTLP_HEADERS', 'a=b%0Ac', 'a header cannot hold'],
    ['OTEL_EXPORTER_OTLP_TIMEOUT', '10s', 'whole number'],
    ['OTEL_EXPORTER_OTLP_CERTIFICATE', 'missing.pem', 'ENOENT'],
  ])('%s=%s', (name, value, mend) => {
    const warnings = [];
    const env = { ...ON, OTEL_TRACES_SAMPLER: 'traceidratio', [name]: value };
    expect(readTraceSettings(env, (message) => warnings.push(message))).toBeUndefined();
    expect(warnings).toEqual([expect.stringMatching(new RegExp(`${name} .*${mend}`))]);
    expect(warnings[0]).not.toContain(value);
  });
});
