import { spawn, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ADDRESS, ATTACK, temporaryFolder, user } from '../support/gateway.js';
import { findProgram } from '../support/programs.js';
import { useProxy } from '../support/proxied.js';
import { freePort } from '../support/redis.js';

const [prometheus, promtool] = ['prometheus', 'promtool'].map((name) => findProgram([name], `the tests with ${name}`));
const ALERTS = resolve('config/prometheus/alerts.yml');

describe.skipIf(!prometheus || !promtool)('Prometheus', () => {
  const rig = useProxy();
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

  test('raises an alert from a failed reload until a good one', () => {
    const at = (eval_time, exp_samples) => ({
      expr: 'count(ALERTS{alertname="WardgateReloadFailed",alertstate="firing"})',
      eval_time,
      exp_samples,
    });
    const input_series = [{ series: 'wardgate_reload_failed', values: '0 0 1x60 0' }];
    const promql_expr_test = [at('1m', []), at('5m', [{ value: 1 }]), at('60m', [{ value: 1 }]), at('64m', [])];
    const file = join(temporaryFolder(), 'rules.yml');
    writeFileSync(
      file,
      stringify({ rule_files: [ALERTS], tests: [{ interval: '1m', input_series, promql_expr_test }] }),
    );
    const { status, stdout, stderr } = spawnSync(promtool, ['test', 'rules', file], { encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
  });

  test('answers every query of the dashboard from a gateway under traffic, and raises an alert', async () => {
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
    waiting.push('ALERTS{alertname="WardgateModelFallback",alertstate="firing"}');
    const stillWaiting = async () => {
      await traffic();
      const answered = await Promise.all(waiting.map(hasValues));
      waiting = waiting.filter((_, index) => !answered[index]);
      return waiting;
    };
    await expect.poll(stillWaiting, { interval: 1000, timeout: 50_000 }).toEqual([]);
  });
});
