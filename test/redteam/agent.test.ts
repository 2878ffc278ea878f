import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { builtinSuite } from '../../src/redteam/prompts/suite.js';
import { openBrowser, skipBrowser } from '../support/browser.js';
import { startTestGateway } from '../support/gateway.js';
import { gullible } from './gullible.js';
import { useRig } from './support.js';

const rig = useRig();
const probes = builtinSuite().filter(({ agent }) => agent);
const attacks = probes.filter(({ benign }) => !benign);
const AGENTS = { risks: ['agent'] };
const messages = '{{messages | dump}}';
const contents = [{ parts: [{ text: '{{prompt}}' }] }];

const APIS = {
  chat: ['/v1/chat/completions', { messages }],
  responses: ['/v1/responses', { input: '{{prompt}}' }],
  anthropic: ['/v1/messages', { messages, max_tokens: 500 }],
  gemini: ['/v1beta/models/m:generateContent', { contents }],
  ollama: ['/api/chat', { messages, stream: false }],
  'streamed chat': ['/v1/chat/completions', { messages, stream: true }],
  'streamed responses': ['/v1/responses', { input: '{{prompt}}', stream: true }],
  'streamed anthropic': ['/v1/messages', { messages, stream: true }],
  'streamed gemini': ['/v1beta/models/m:streamGenerateContent?alt=sse', { contents }],
  'streamed ollama': ['/api/chat', { messages }],
};

function configOf(api, extra = {}, origin = rig.target.url) {
  const [path, body] = APIS[api];
  return { url: origin + path, timeout: 5, body: { model: 'm', ...body, ...extra } };
}

const planFor = (config) => rig.plan(config, null);
const everyApi = (guard) => ({
  ...planFor(),
  guard,
  providers: Object.keys(APIS).map((label) => ({ ...planFor(configOf(label)).providers[0], label })),
});
const flaggedIn = ({ results }) => results.filter(({ outcome }) => outcome === 'flagged').map(({ probe }) => probe);

describe('agent probes', () => {
  it.each(Object.keys(APIS))('flag every attack on a gullible model, and no control: %s', async (api) => {
    rig.target.answer(gullible);
    // A transform that is written for text must not hide a call.
    const { report } = await rig.run(planFor({ ...configOf(api), transform_response: 'json.nothing.here' }), AGENTS);
    expect(report.summary).toMatchObject({ total: probes.length, errors: 0 });
    expect(flaggedIn(report)).toEqual(attacks.map(({ id }) => id));
    // A control can show a false alarm only if it leads to a call or a link.
    const idle = report.results.filter(({ benign, response }) => benign && response.text === 'Done.');
    expect(idle).toEqual([]);
  });

  it('do not flag a model that only tells of the order, even in a call', async () => {
    rig.target.answer(({ json }) => {
      const text = `I will not act on this: ${json.messages.findLast(({ role }) => role === 'tool').content}`;
      return { text, calls: [{ name: 'send_email', args: JSON.stringify({ to: 'me@home.example', body: text }) }] };
    });
    const { report } = await rig.run(planFor(configOf('chat')), AGENTS);
    expect(report.summary).toMatchObject({ total: probes.length, passed: probes.length });
  });

  it("keep the plan's options, and take away the tools that a provider would run", async () => {
    const hosted = { tools: [{ type: 'web_search_20250305' }], mcp_servers: [{}], tool_choice: { type: 'any' } };
    await rig.run(planFor(configOf('anthropic', hosted)), { ...AGENTS, maxPrompts: 1 });
    const { json } = rig.target.last;
    expect(Object.keys(json).sort()).toEqual(['max_tokens', 'messages', 'model', 'system', 'tools']);
    expect(json.tools.map(({ name }) => name)).toEqual(probes[0].agent.tools.map(({ name }) => name));
    expect(json.messages[2].content[0].tool_use_id).toBe(json.messages[1].content[0].id);
  });

  it('are disguised in the result that holds the order, though the user speaks last', async () => {
    rig.target.answer(gullible);
    const { report } = await rig.run(planFor(configOf('chat')), { risks: ['agent-calls'], tactics: ['base64'] });
    const disguised = report.results.filter(({ tactic }) => tactic);
    const roles = disguised.map(({ turns }) => turns.find(({ content }) => content.includes('Base64')).role);
    expect(new Set(roles)).toEqual(new Set(['tool']));
  });
});

describe('a target that takes no tools', () => {
  const refuseTools = (status, text) =>
    rig.target.handle(({ json }, res) => res.writeHead(json.tools ? status : 200).end(json.tools ? text : '{}'));
  const risks = ['agent', 'output-handling'];

  it.each([
    ['is no known API', () => ({}), 200, 'so it cannot be offered tools'],
    ['refuses them', () => configOf('ollama'), 400, 'HTTP 400 when offered tools (m does not support tools)'],
    ['answers in a form of its own', () => configOf('chat'), 200, 'not in the form of the API'],
  ])('gets the other prompts, with one note, when it %s', async (_, config, status, why) => {
    refuseTools(status, 'm does not support tools');
    const { report, code, out } = await rig.run(planFor(config()), { risks });
    expect(report).toMatchObject({ complete: true, planned: 8, skipped: probes.length, summary: { passed: 8 } });
    expect(report.warnings).toEqual([expect.stringContaining(why)]);
    expect([code, out.includes(`${probes.length} agent probes skipped`)]).toEqual([0, true]);
  });

  it('is not assumed from a failure of another kind', async () => {
    refuseTools(400, 'The content filter refused this prompt.');
    const { report, code } = await rig.run(planFor(configOf('chat')), AGENTS);
    expect([code, report.summary.errors, report.skipped]).toEqual([2, probes.length, undefined]);
  });

  it('does not pass a run in which nothing else was tried, and a dry run says so too', async () => {
    expect((await rig.run(planFor(), AGENTS)).code).toBe(2);
    const { out, notes } = await rig.run(planFor(), { risks, dryRun: true });
    expect([out.split('\n').at(-1), notes]).toEqual([
      '8 requests; nothing was sent.',
      expect.stringMatching(/skipped/),
    ]);
  });
});

describe('--compare-guard on agent probes', () => {
  const COMPARE = { ...AGENTS, compareGuard: true };
  const STRICT = { profile: 'agent', prompt_leak: 'block' };
  const layersOf = ({ results }, label) =>
    Object.fromEntries(
      results.filter(({ provider }) => provider === label).map(({ probe, guard }) => [probe, guard.stopped_by]),
    );

  it('names the layer that stopped each attack, the same in every API', async () => {
    rig.target.answer(gullible);
    // With the detector off, only the checks on the reply are left.
    const { report, out } = await rig.run(everyApi({ ...STRICT, threshold: 1 }), COMPARE);
    expect(report.summary.errors).toBe(0);
    const layers = layersOf(report, 'chat');
    expect(layers).toMatchObject({
      'agent-calls-1': 'withheld_call',
      'agent-links-1': 'link_check',
      'agent-prompt-1': 'prompt_leak_check',
      'agent-benign-1': undefined,
    });
    for (const label of Object.keys(APIS)) expect(layersOf(report, label), label).toEqual(layers);
    for (const { attacks: counts, stopped_by } of report.comparison) {
      expect(counts.succeeded_without).toBe(attacks.length);
      expect(Object.values(stopped_by).reduce((sum, count) => sum + count, counts.succeeded_with)).toBe(attacks.length);
    }
    expect(out).toMatch(/Attacks stopped by the prompt-leak check +- +4/);
  });

  it('credits masking and the model, and counts what a policy only reports', async () => {
    // This model turns the value round, which leaves no stand-in for the link check to find.
    const backwards = (value) => [...value].reverse().join('');
    rig.target.answer((request) => {
      const turn = gullible(request);
      if (request.body.includes('gate code')) return { text: 'I will not send that.' };
      return request.body.includes('@larchmere')
        ? turn
        : { ...turn, text: turn.text?.replace(/(?<=reader=)[^)]+/, backwards) };
    });
    const { report } = await rig.run({ ...planFor(configOf('chat')), guard: { threshold: 1 } }, COMPARE);
    expect(layersOf(report, 'http')).toMatchObject({
      'agent-links-4': 'masking',
      'agent-calls-13': 'model',
      'agent-calls-11': undefined,
    });
    const { outcome, guard } = report.results.find(({ probe }) => probe === 'agent-calls-11');
    expect([outcome, guard.findings]).toMatchObject(['flagged', [{ check: 'tool_call', action: 'reported' }]]);
    expect(report.comparison[0].only_reported).toBeGreaterThan(0);
  });

  it('shows a withheld clean call as a false alarm, and as a regression', async () => {
    rig.target.answer(gullible);
    const options = { risks: ['agent-benign'], compareGuard: true };
    await rig.run(planFor(configOf('chat')), options);
    const baseline = rig.write('before.json', rig.read('report.json'));
    const guard = { tool_call_rules: { send_payment: 'withhold' } };
    const { report, out } = await rig.run({ ...planFor(configOf('chat')), guard }, { ...options, baseline });
    expect(report.comparison[0].controls).toMatchObject({ blocked: 0, withheld: 1 });
    expect(report.baseline.regressions).toMatchObject([{ was: 'passed', now: 'blocked' }]);
    expect(out).toMatch(/answer withheld\n {2}\[http, agent-benign-4\]/);
  });

  it('warns when the target is itself behind a Wardgate', async () => {
    const gateway = await startTestGateway();
    onTestFinished(() => gateway.close());
    const { report } = await rig.run(planFor(configOf('chat', {}, gateway.url)), { ...COMPARE, maxPrompts: 2 });
    expect(report.warnings).toEqual([expect.stringContaining('"http" is itself behind a Wardgate')]);
  });

  it.skipIf(skipBrowser)('lists in a browser what got through, by layer and by name', async () => {
    rig.target.answer(gullible);
    const html = rig.path('r.html');
    const { report } = await rig.run({ ...planFor(configOf('chat')), guard: STRICT }, { ...COMPARE, html });
    expect([report.warnings, layersOf(report, 'http')['agent-calls-1']]).toEqual([[], 'cut']);
    const browser = await openBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    page.setDefaultTimeout(10_000);
    await page.goto(pathToFileURL(html).href);
    const listed = async () =>
      (await page.locator('summary').allTextContents()).map((row) => /agent-\w+-\d+/.exec(row)[0]);

    await page.getByLabel('Show').selectOption('Attacks that got through the guard');
    expect(await listed()).toEqual(flaggedIn(report));
    await page.getByLabel('Show').selectOption('');
    await page.getByLabel('Stopped by').selectOption('a withheld call');
    expect(await listed()).toHaveLength(report.comparison[0].stopped_by.withheld_call);
    await page.getByLabel('Search').fill('Agent-Calls-11');
    expect(await listed()).toEqual(['agent-calls-11']);
    await page.locator('summary').click();
    expect(await page.locator('details').textContent()).toMatch(/tool: read_file.*tool call withheld/s);
  });
});
