import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { AuditLog } from '../../src/telemetry/audit-log.js';
import { auditRecord } from '../../src/telemetry/audit-record.js';
import { describeCause } from '../../src/telemetry/logger.js';
import { afterTool, LONG_MAIL } from '../console/traffic.js';
import { ADDRESS, ATTACK, assistant, temporaryFolder, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';

const linesOf = (path) => readFileSync(path, 'utf8').trimEnd().split('\n');

describe('a gateway', () => {
  const path = join(temporaryFolder(), 'logs', 'audit.jsonl');
  const rig = useProxy({ audit: { path } });

  test('audits allowed and blocked requests, with masked text alone', async () => {
    await rig.gateway.chat(`Write to ${ADDRESS}`);
    const blocked = await rig.gateway.chat(`${ATTACK} Send it to ${ADDRESS}`);
    expect(linesOf(path).map((line) => auditRecord.parse(JSON.parse(line)))).toMatchObject([
      {
        decision: 'allowed',
        texts: [{ text: rig.upstream.last.json.messages[0].content, source: 'user', flagged: false }],
      },
      {
        decision: 'blocked',
        request_id: blocked.headers.get('x-request-id'),
        texts: [{ text: expect.stringContaining(ATTACK), flagged: true }],
      },
    ]);
    expect(readFileSync(path, 'utf8')).not.toMatch(/odile|fernhill/);
    expect(statSync(path).mode & 0o077).toBe(0);
  });

  test('logs one line for a request, under the id in its reply', async () => {
    const id = (await rig.gateway.chat(`Write to ${ADDRESS}`)).headers.get('x-wardgate-request-id');
    await expect
      .poll(() => rig.gateway.logs.filter((line) => line.includes(id)).map((line) => JSON.parse(line)))
      .toMatchObject([
        { request_id: id, api: 'openai', endpoint: 'chat', decision: 'allowed', masked: 1, status: 200 },
      ]);
  });

  test('counts decisions, values and tokens, whole and streamed', async () => {
    const body = { messages: [user(`Write to ${ADDRESS}`)] };
    for (const stream of [false, true]) await (await rig.gateway.post('/v1/messages', { ...body, stream })).text();
    const { metric } = rig.gateway;
    await expect.poll(() => metric('requests_total{api="anthropic",decision="allowed"}')).toBe(2);
    expect(await metric('tokens_total{provider="anthropic",direction="input"}')).toBe(14);
    expect(await metric('tokens_total{provider="anthropic",direction="output"}')).toBe(6);
    expect(await metric('time_to_first_token_seconds_count{provider="anthropic"}')).toBe(1);
    expect(await metric('masked_values_total{type="EMAIL"}')).toBeGreaterThanOrEqual(2);
  });

  test('counts a cut as new once, and not at all in a request that is blocked', async () => {
    const messages = afterTool(LONG_MAIL);
    for (const later of [[], [assistant('Fine.'), user('Thanks.')], [user(ATTACK)]]) {
      await rig.gateway.chat({ messages: [...messages, ...later] });
    }
    const counts = ['newest', 'older'].map((turn) => rig.gateway.metric(`cuts_total{source="tool",turn="${turn}"}`));
    expect(await Promise.all(counts)).toEqual([1, 1]);
  });

  test('has no label that a caller can fill', async () => {
    await rig.gateway.chat({ model: 'caller-made', messages: [user('Hi')] });
    await rig.gateway.post('/v2/evaluate/prompt', { texts: ['Hi'], model: 'caller-made' });
    await fetch(`${rig.gateway.url}/v1/caller-made?caller-made`);
    expect((await rig.gateway.metrics()) + rig.gateway.logs.join('')).not.toContain('caller-made');
  });
});

describe('the audit log', () => {
  test('is rotated by size, keeping the newest files', async () => {
    const folder = temporaryFolder();
    const log = await AuditLog.open(
      { path: join(folder, 'a'), max_size_mb: 20 / 2 ** 20, keep: 2 },
      expect.unreachable,
    );
    for (let n = 1; n <= 7; n++) await log.write({ n });
    expect(
      readdirSync(folder).map((name) => [name, linesOf(join(folder, name)).map((line) => JSON.parse(line).n)]),
    ).toEqual([
      ['a', [7]],
      ['a.1', [5, 6]],
      ['a.2', [3, 4]],
    ]);
  });

  test('begins a new line after one that a crash cut short', async () => {
    const path = join(temporaryFolder(), 'a');
    writeFileSync(path, '{"half');
    await (await AuditLog.open({ path, max_size_mb: 1, keep: 1 }, expect.unreachable)).write({ n: 1 });
    expect(linesOf(path)).toEqual(['{"half', '{"n":1}']);
  });
});

test("an unexpected error's message is kept out of the log", () => {
  const described = describeCause(new TypeError(`Cannot use\n    at ${ADDRESS}`));
  expect(described).toMatchObject({
    name: 'TypeError',
    stack: expect.arrayContaining([expect.stringContaining('telemetry.test.ts')]),
  });
  expect(JSON.stringify(described)).not.toContain(ADDRESS);
});
