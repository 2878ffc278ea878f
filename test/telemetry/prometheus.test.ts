import { spawn, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { SETTINGS, TRAFFIC } from '../console/traffic.js';
import { ADDRESS, ATTACK, temporaryFolder, user } from '../support/gateway.js';
import { findProgram } from '../support/programs.js';
import { useProxy } from '../support/proxied.js';
import { freePort } from '../support/redis.js';

const [prometheus, promtool] = ['prometheus', 'promtool'].map((name) => findProgram([name], `the tests with ${name}`));
const ALERTS = resolve('config/prometheus/alerts.yml');

const MINUTES = [1, 5, 12, 30, 80];
/** A counter's value in each minute. */
const ONCE = '0 0 0 1x80';
const NEVER = '0x80';
const REQUESTS = { requests_total: '0+100x80' };
const OVER_SHARE = 'over_share_total{tenant="a",limit="limits.open_requests"}';
const found = (check, action) => ({ [`reply_findings_total{check="${check}",action="${action}"}`]: ONCE });

const ALERT_CASES = [
  ['ReloadFailed', 'from a failed reload until a good one', [5, 12, 30], { reload_failed: '0 0 1x60 0x20' }],
  ['CuttingMuch', 'at 10% for 40 minutes', [30], { ...REQUESTS, 'cuts_total{turn="newest"}': '0+10x40 400x40' }],
  [
    'CuttingMuch',
    'at 2% beside repeats in history',
    [],
    { ...REQUESTS, 'cuts_total{turn="newest"}': '0+2x80', 'cuts_total{turn="older"}': '0+90x80' },
  ],
  ['CallWithheld', 'after one call', [5, 12], found('tool_call', 'withheld')],
  ['CallWithheld', 'after other findings', [], { ...found('tool_call', 'reported'), ...found('link', 'withheld') }],
  ['FindingInReply', 'after a reported call', [5, 12, 30], found('tool_call', 'reported')],
  ['FindingInReply', 'after a reported link', [5, 12, 30], found('link', 'reported')],
  ['FindingInReply', 'after a stopped leak', [5, 12, 30], found('prompt_leak', 'withheld')],
  ['FindingInReply', 'after a withheld call', [], found('tool_call', 'withheld')],
  ['ValuesInPdf', 'after one value', [5, 12, 30], { 'unmasked_values_total{type="SSN"}': ONCE }],
  ['ValuesInPdf', 'with masked values alone', [], { unmasked_values_total: NEVER, masked_values_total: ONCE }],
  ['TenantOverShare', 'for 20 minutes of refusals', [12], { [OVER_SHARE]: '1+5x20 101x60' }],
  ['TenantOverShare', 'after one burst', [], { [OVER_SHARE]: '1 1 1 500x80' }],
];

describe.skipIf(!prometheus || !promtool)('Prometheus', () => {
  const rig = useProxy({ ...SETTINGS, limits: { open_requests: 3 } });
  let round = 0;

  /** Something for every panel. */
  async function traffic() {
    const { chat, post } = rig.gateway;
    const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };
    const content = [{ type: 'text', text: `Write to ${ADDRESS} about order ${round++}.` }, image];
    const responses = [
      chat({ messages: [user(content)], stream: true }),
      chat(ATTACK),
      post('/v2/evaluate/prompt', { texts: ['Hi'], model: 'lpg2-22m' }),
    ];
    for (const response of responses) await (await response).text();
    for (const kind of ['cut', 'call', 'link', 'pdf']) await TRAFFIC[kind](rig);
    await passShare();
    await rig.gateway.reload(() => {
      throw new Error('A broken file.');
    });
  }

  /** The upstream holds its replies until one request too many has been refused. */
  async function passShare() {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    rig.upstream.handle((_, res) => released.then(() => res.end('{}')));
    const replies = Array.from({ length: 4 }, async () => (await rig.gateway.chat('Hello.')).text());
    await Promise.race(replies);
    release();
    await Promise.all(replies);
    rig.upstream.reset();
  }

  const check = (args, input = undefined) => {
    const { status, stdout, stderr } = spawnSync(promtool, ['check', ...args], { input, encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
  };

  test('accepts the exposition, the rules and the configuration', async () => {
    await traffic();
    check(['metrics'], await rig.gateway.metrics());
    check(['config', 'config/prometheus/prometheus.yml']);
  });

  test('has rules that name only metrics which exist', async () => {
    const exposed = await rig.gateway.metrics();
    const names = parse(readFileSync(ALERTS, 'utf8')).groups[0].rules.flatMap(
      ({ expr }) => expr.match(/wardgate_\w+/g) ?? [],
    );
    expect(names.length).toBeGreaterThan(5);
    expect(names.filter((name) => !exposed.includes(`\n${name}`))).toEqual([]);
  });

  test.each(ALERT_CASES)('%s, %s, fires at minutes %j', (alert, _, firing, series) => {
    const promql_expr_test = MINUTES.map((minute) => ({
      expr: `count(ALERTS{alertname="Wardgate${alert}",alertstate="firing"})`,
      eval_time: `${minute}m`,
      exp_samples: firing.includes(minute) ? [{ value: 1 }] : [],
    }));
    const input_series = Object.entries(series).map(([name, values]) => ({ series: `wardgate_${name}`, values }));
    const file = join(temporaryFolder(), 'rules.yml');
    writeFileSync(
      file,
      stringify({ rule_files: [ALERTS], tests: [{ interval: '1m', input_series, promql_expr_test }] }),
    );
    const { status, stdout, stderr } = spawnSync(promtool, ['test', 'rules', file], { encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
  });

  test('answers every query of the dashboard from a gateway under traffic, and raises its alerts', async () => {
    const folder = temporaryFolder();
    const scrape_configs = [{ job_name: 'wardgate', static_configs: [{ targets: [new URL(rig.gateway.url).host] }] }];
    const global = { scrape_interval: '1s', evaluation_interval: '1s' };
    writeFileSync(join(folder, 'p.yml'), stringify({ global, rule_files: [ALERTS], scrape_configs }));
    const address = `127.0.0.1:${await freePort()}`;
    const flags = [
      `--config.file=${folder}/p.yml`,
      `--storage.tsdb.path=${folder}/data`,
      `--web.listen-address=${address}`,
    ];
    const server = spawn(prometheus, flags, { stdio: 'ignore' });
    onTestFinished(() => void server.kill('SIGKILL'));

    const hasValues = async (query) => {
      const reply = await (await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)).json();
      return reply.data?.result.some(({ value }) => Number.isFinite(Number(value[1])));
    };
    const { panels } = JSON.parse(readFileSync('config/grafana/dashboard.json', 'utf8'));
    let waiting = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '1m')));
    // Those that must last for minutes before they fire are only seen to begin.
    const states = {
      firing: ['ModelFallback', 'CallWithheld', 'FindingInReply', 'ValuesInPdf'],
      pending: ['CuttingMuch', 'TenantOverShare', 'ReloadFailed'],
    };
    for (const [state, alerts] of Object.entries(states)) {
      waiting.push(...alerts.map((alert) => `ALERTS{alertname="Wardgate${alert}",alertstate="${state}"}`));
    }
    const stillWaiting = async () => {
      await traffic();
      const answered = await Promise.all(waiting.map(hasValues));
      waiting = waiting.filter((_, index) => !answered[index]);
      return waiting;
    };
    await expect.poll(stillWaiting, { interval: 1000, timeout: 50_000 }).toEqual([]);
  });
});
