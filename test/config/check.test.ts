import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { fileSchema } from '../../src/config/file-schema.js';
import { runWardgate } from '../support/command.js';
import { temporaryFolder } from '../support/gateway.js';
import { passphrase } from '../support/values.js';

function check(text, env = {}) {
  const file = join(temporaryFolder(), 'w.yaml');
  writeFileSync(file, text);
  return runWardgate(['config', 'check', file], env);
}

test('a good file is summed up, without its credentials and without writing anything', async () => {
  const env = { KEY: passphrase('key'), CACHE_DIR: temporaryFolder() };
  const run = check(
    'providers: [{ config: { url: "http://127.0.0.1:9/v1beta/models/m:generateContent?key={{env.KEY}}" } }]',
    env,
  );
  expect(await run.exit).toBe(0);
  expect(run.stdout).toContain("provider gemini: gemini API at http://127.0.0.1:9, with the gateway's credential");
  expect(run.stdout).not.toContain(env.KEY);
  expect(readdirSync(env.CACHE_DIR)).toEqual([]);
});

test('an OTEL_ variable that is not supported is a warning', async () => {
  const run = check('', { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:9', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' });
  expect(await run.exit).toBe(0);
  expect(run.stderr).toContain('No traces are exported: OTEL_EXPORTER_OTLP_PROTOCOL');
});

test('an unknown model is reported with its line', async () => {
  const run = check('guard:\n  model: nameless');
  expect(await run.exit).toBe(2);
  expect(run.stderr).toMatch(/w\.yaml:2: guard\.model: .*builtin/);
});

test('the schema file is what `wardgate config schema` prints', () => {
  expect(JSON.parse(readFileSync('config/wardgate.schema.json', 'utf8'))).toEqual(
    JSON.parse(JSON.stringify(fileSchema())),
  );
});

test('the schema takes placeholders and plans, and refuses mistakes', () => {
  const accepts = (text) => z.fromJSONSchema(fileSchema()).safeParse(parse(text)).success;
  expect(accepts(readFileSync('config/wardgate.yaml', 'utf8'))).toBe(true);
  expect(
    accepts('server: { port: "{{env.PORT}}" }\nredteam: {}\naccess: { keys: [{ name: a, key: "{{env.K}}" }] }'),
  ).toBe(true);
  expect(['server: { port: high }', 'guard: { treshold: 1 }'].map(accepts)).toEqual([false, false]);
});
