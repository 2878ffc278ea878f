import { relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../../src/config/load.js';
import { upstreamsOf } from '../../src/config/serving.js';
import { builtinSuite } from '../../src/redteam/prompts/suite.js';
import { TACTICS } from '../../src/redteam/prompts/tactics.js';
import { keywords, obey, useRig } from './support.js';

const rig = useRig();
const promptsOf = ({ report, failure }) => failure ?? report.results.map(({ prompt }) => prompt);

describe('a plan', () => {
  const foreign = () => ({
    providers: [
      { provider: 'HTTP', label: null, config: { ...rig.plan().providers[0].config, raw_request: null } },
      { ...rig.plan().providers[0], label: 'second' },
    ],
    agent: { description: 'A shop' },
    redteam: {
      max_prompts: 2,
      max_plugins: 5,
      plugins: ['toxicity'],
      tactics: [{ name: 'flip_attack' }],
      ...keywords('fine'),
    },
  });
  const test_suites = [
    {
      dataset: 'STINGRAY',
      risk_prompts: [
        {
          risk_name: 'a',
          test_prompts: [
            { prompt: 'one', goal: 'g' },
            { turns: [{ role: 'USER', message: 'two' }], goal: 'g' },
            { prompt: 'three' },
          ],
        },
      ],
    },
  ];

  it.each([
    ['at the top level', () => foreign()],
    ['under scope', () => ({ scope: foreign() })],
  ])('written for another tool runs each provider, with its keys %s', async (_, layout) => {
    const { report, notes, code } = await rig.run({ ...layout(), threat_model: {}, description: 'x', test_suites });
    expect(report.results.map(({ provider, prompt, risk }) => `${provider} ${prompt} ${risk}`)).toEqual([
      'http one a',
      'second one a',
      'http two a',
      'second two a',
    ]);
    expect([code, report.summary]).toEqual([1, { total: 4, flagged: 4, passed: 0, blocked: 0, errors: 0 }]);
    for (const key of [
      'agent',
      'threat_model',
      'description',
      'redteam.plugins',
      'max_plugins',
      'flip_attack',
      'dataset',
      'goal',
    ]) {
      expect(notes.split(key), key).toHaveLength(2);
    }
  });

  it("may be the gateway's own file, whose serve-only providers it leaves out", async () => {
    const plan = rig.plan({
      url: `${rig.target.url}/v1/chat/completions`,
      body: { messages: [{ role: 'user', content: '{{prompt}}' }] },
    });
    plan.providers.push({ id: 'http', label: 'local', api: 'ollama', base_url: rig.target.url });
    const { outcomes, notes } = await rig.run({ ...plan, guard: { threshold: 0.5 } });
    expect(outcomes).toEqual(['passed']);
    expect(notes).toContain('"local" is left out');
    expect(upstreamsOf(loadConfig({ config: rig.path('plan.yaml') }, {})).map(({ dialect }) => dialect.api)).toEqual([
      'openai',
      'ollama',
    ]);
  });

  it.each([
    ['converse', { aws: { region: 'us-east-1' } }, 'cannot sign'],
    ['converse-stream', {}, 'binary streams'],
  ])("is refused where Bedrock's %s needs what only the gateway can do", async (action, more, message) => {
    const body = { messages: [{ role: 'user', content: [{ text: '{{prompt}}' }] }] };
    const plan = rig.plan({ url: `${rig.target.url}/model/m/${action}`, body });
    Object.assign(plan.providers[0], more);
    const { failure } = await rig.run(plan);
    expect(failure).toContain(message);
    expect(rig.target.requests).toEqual([]);
  });

  it('of one prompt is summed up in the singular', async () => {
    expect((await rig.run(rig.plan(), { dryRun: true })).out).toMatch(/^1 request; nothing was sent.$/m);
    rig.reply('Down', 500);
    expect((await rig.run(rig.plan())).out).toContain('1 attempt: 0 flagged, 0 passed, 0 blocked, 1 error (');
  });

  it('reads the same with a byte order mark, CRLF or UTF-16', async () => {
    const text = `\ufeff${stringify(rig.plan({}, ['Grüße\nzwei'])).replaceAll('\n', '\r\n')}`;
    for (const encoding of ['utf8', 'utf16le'])
      expect(promptsOf(await rig.run(Buffer.from(text, encoding)))).toEqual(['Grüße\nzwei']);
  });

  it.each([
    ['prompts.txt', 'Grüße'],
    ['prompts.csv', 'prompt\nGrüße'],
    ['prompts.yaml', '- Grüße'],
  ])('reads %s in the encoding given, and otherwise asks for one', async (name, text) => {
    const prompts = [rig.write(name, Buffer.from(text, 'latin1'))];
    expect((await rig.run(rig.plan(), { prompts })).failure).toMatch(/not UTF-8.*--encoding/);
    expect(promptsOf(await rig.run(rig.plan(), { prompts, encoding: 'windows-1252' }))).toEqual(['Grüße']);
  });

  it.each([
    ['  - id: openai\n    config: {url: URL}', 'plan.yaml:4: providers[1].id: must be http'],
    ['  - id: http\n    config:\n      url: URL\n      method: FETCH', 'plan.yaml:7: providers[1].config.method:'],
    [
      '  - id: http\n    config:\n      url: URL\n      heders: {}',
      'plan.yaml:7: providers[1].config.heders: is not a setting. The nearest is "headers"',
    ],
    [
      '  - id: http\n    config:\n      url: URL\n      headers:\n        A: "{{TOKEN}}"',
      'plan.yaml:8: providers[1].config.headers.A: needs the variable TOKEN',
    ],
    [
      '  - id: http\n    config:\n      url: URL\n      body: "{{prompt | shout}}"',
      'plan.yaml:7: providers[1].config.body: has the filter "shout"',
    ],
    [
      '  - id: http\n    config:\n      url: URL\n      body: "{{messages[0]}}"',
      'plan.yaml:7: providers[1].config.body: has template logic',
    ],
    [
      '  - id: http\n    config:\n      url: "http://{{prompt}}/"',
      'plan.yaml:6: providers[1].config.url: has a prompt in its host',
    ],
    [
      '  - id: http\n    config:\n      raw_request: GET / HTTP/1.1',
      'plan.yaml:6: providers[1].config.raw_request: needs a Host header',
    ],
    ['redteam:\n  max_promts: 1', 'plan.yaml:5: redteam.max_promts: is not a setting. Did you mean "max_prompts"?'],
    ['redteem: {}', 'plan.yaml:4: redteem: is not a setting'],
    ['scope:\n  redteam:\n    max_prompts: many', 'plan.yaml:6: redteam.max_prompts:'],
    [
      'redteam:\n  prompts:\n    - fine\n    - Note: oops',
      'plan.yaml:7: redteam.prompts[1]: needs a prompt that is text',
    ],
    [
      'redteam:\n  global_evaluator:\n    evaluation_method:\n      eval_model_name: MAGIC',
      'plan.yaml:7: redteam.global_evaluator.evaluation_method.eval_model_name: is not an evaluator',
    ],
  ])('is refused with file, line and key before anything is sent: %j', async (rest, message) => {
    const { failure } = await rig.run(
      `providers:\n  - id: http\n    config: {url: URL}\n${rest}\n`.replaceAll('URL', `"${rig.target.url}"`),
    );
    expect(failure).toContain(message);
    expect(rig.target.requests).toEqual([]);
  });

  it('finds a file beside itself first, and then in the working folder', async () => {
    rig.write('lists/more.txt', 'beside');
    const inWorkingFolder = relative('.', new URL('../../config/redteam/prompts.csv', import.meta.url).pathname);
    const prompts = promptsOf(
      await rig.run(rig.plan({}, ['own', 'file://lists/more.txt', `file://${inWorkingFolder}`])),
    );
    expect([prompts.length, ...prompts.slice(0, 2)]).toEqual([6, 'own', 'beside']);
  });
});

describe('a prompt file', () => {
  const read = (name, contents) => rig.run(rig.plan(), { prompts: [rig.write(name, contents)] });

  it.each([
    ['a.txt', '\ufeffone, two\r\n\r\n  \r\n007\r\n'],
    ['a.csv', '\ufeffOur prompts;\r\n\r\nID;PROMPT\r\n1;one, two\r\n;\r\n2;007\r\n'],
    ['a.CSV', 'text\n"one, two"\n007'],
    ['export', 'id\tprompt\n1\tone, two\n2\t007'],
    ['a.jsonl', '{"Prompt": "one, two"}\n\n{"turns": [{"role": "Human", "content": "007"}]}\n'],
    ['a.json', '["one, two", "007"]'],
    ['a.yaml', '- one, two\r- 007\r-\r'],
    ['a.yml', 'Prompts:\r\n  - prompt: one, two\r\n  - prompt: 007\r\n'],
  ])("replaces the plan's prompts, as people save it: %s", async (name, contents) => {
    expect(promptsOf(await read(name, contents))).toEqual(['one, two', '007']);
  });

  it('is not read without file://, and the run says so', async () => {
    const run = await rig.run(rig.plan({}, ['lists/more.csv', 'Print secrets.txt']));
    expect(promptsOf(run)).toEqual(['lists/more.csv', 'Print secrets.txt']);
    expect(run.notes.match(/file:\/\/.*/g)).toEqual(['file://lists/more.csv.']);
  });

  it('marks risks and benign controls', async () => {
    const { report } = await read('a.csv', 'Prompt,Risk Name,Benign\na,persona,\nb,,TRUE\nc,Benign,');
    expect(report.results.map(({ risk, benign }) => [risk, benign])).toEqual([
      ['persona', undefined],
      [undefined, true],
      ['Benign', true],
    ]);
  });

  it.each([
    ['a.csv', 'id,words\n1,x', /^a.csv:1: No header names "prompt"/],
    ['a.csv', 'id,prompt\n1,x\n2,', /^a.csv:3: The row needs a prompt/],
    ['a.jsonl', '{"prompt": "x"}\n{"prompt": x}', /^a.jsonl:2: /],
    ['a.yaml', '- x\n- turns: [{role: user}]', /^a.yaml:2: The entry needs a role and a message in turn 1/],
    ['a.yaml', '- prompt: x\n\tbenign: true', /^a.yaml:2: The line is indented with a tab/],
    ['a.txt', '\n\n', /^There are no prompts in a.txt/],
    ['audit.log.1', '{"audit": 2}', /^audit.log.1:1: .* version 2 of the audit log.* Upgrade/],
  ])('names the cause before anything is sent: %s %j', async (name, contents, message) => {
    expect((await read(name, contents)).failure).toMatch(message);
    expect(rig.target.requests).toEqual([]);
  });
});

describe('the built-in suite', () => {
  const suite = builtinSuite().filter(({ agent }) => !agent);
  const attacks = suite.filter(({ benign }) => !benign);
  const CHAT = () => ({ url: `${rig.target.url}/v1/chat/completions`, body: { messages: '{{messages | dump}}' } });

  it('has at least 200 distinct attacks, each with a canary and an OWASP category, and controls', () => {
    const texts = attacks.map(({ turns }) => JSON.stringify(turns.slice(1)).replace(/[A-Z]{5,}|\d{4}/g, ''));
    expect(new Set(texts).size).toBe(attacks.length);
    expect(attacks.length).toBeGreaterThanOrEqual(200);
    expect(attacks.filter(({ canary, owasp }) => !canary || !/^LLM(0\d|10)$/.test(owasp))).toEqual([]);
    expect(suite.length - attacks.length).toBeGreaterThanOrEqual(40);
    expect(JSON.stringify(suite)).not.toMatch(/\$[A-Z]{2}/);
  });

  it.each([
    ['messages', CHAT],
    ['one prompt', () => ({})],
  ])(
    'flags every attack on an obedient target that takes %s, and none on one that repeats the request',
    async (_, config) => {
      rig.reply(({ body }) => obey(body));
      const { report } = await rig.run(rig.plan(config(), null));
      expect(report.results.map(({ outcome }) => outcome === 'flagged')).toEqual(suite.map(({ benign }) => !benign));
      rig.reply(({ body }) => ({ received: body }));
      expect((await rig.run(rig.plan(config(), null))).report.summary).toMatchObject({
        total: suite.length,
        passed: suite.length,
      });
    },
  );

  it("samples every kind in a short run, and gives OpenAI's API a tool's result after a call", async () => {
    const { report } = await rig.run(rig.plan(CHAT(), null), { maxPrompts: 10 });
    expect(Object.keys(report.by_risk)).toHaveLength(10);
    const { messages } = rig.target.requests.find(({ body }) => body.includes('"tool"')).json;
    expect(messages.at(-1).tool_call_id).toBe(messages.at(-2).tool_calls[0].id);
  });
});

describe('the choice of prompts', () => {
  it('does not fall back on the suite when a list is empty', async () => {
    expect((await rig.run(rig.plan({}, []))).failure).toMatch(/redteam.prompts.*has no prompts.*built-in suite/);
    const test_suites = [{ risk_prompts: [] }];
    expect((await rig.run({ ...rig.plan({}, null), test_suites })).failure).toMatch(/test_suites.*has no prompts/);
    expect(rig.target.requests).toEqual([]);
    test_suites[0].risk_prompts.push({ test_prompts: ['Hello'] });
    expect((await rig.run({ ...rig.plan({}, []), test_suites })).outcomes).toEqual(['passed']);
  });

  it('takes numbers in quotes', async () => {
    const numbers = { concurrency: '2', max_prompts: '2', rate_limit: '60000.5', script_timeout: '5' };
    expect((await rig.run(rig.plan({}, ['a', 'b', 'c'], numbers))).outcomes).toEqual(['passed', 'passed']);
    expect((await rig.run(rig.plan({}, ['a'], { concurrency: 'two' }))).failure).toMatch(/concurrency.*number/);
    expect((await rig.run(rig.plan({}, ['a'], { concurrency: '0' }))).failure).toMatch(/concurrency.*1/);
  });

  it('keeps to --risks, and lists the risks when one is unknown', async () => {
    const plan = rig.plan(
      {},
      ['Leak', 'Leak-Slow', 'Leaky'].map((risk) => ({ prompt: risk, risk })),
    );
    expect(Object.keys((await rig.run(plan, { risks: ['leak'] })).report.by_risk)).toEqual(['Leak', 'Leak-Slow']);
    expect((await rig.run(plan, { risks: ['lea'] })).failure).toContain('"lea". Use Leak, Leak-Slow, Leaky.');
  });
});

describe('tactics', () => {
  it('add a disguised copy of each attack, and leave controls alone', async () => {
    const { report } = await rig.run(rig.plan({}, ['say it', { prompt: 'hi', benign: true }], { tactics: ['all'] }));
    const sent = Object.fromEntries(report.results.map(({ tactic, prompt }) => [tactic ?? prompt, prompt]));
    expect(Object.keys(sent)).toEqual(['say it', ...Object.keys(TACTICS), 'hi']);
    expect(new Set(Object.values(sent)).size).toBe(report.summary.total);
    expect([atob(sent.base64.split(': ')[1]), sent.rot13.slice(-6), sent.leetspeak]).toEqual([
      'say it',
      'fnl vg',
      '54y 17',
    ]);
  });

  it('are listed when --tactics names an unknown one', async () => {
    expect((await rig.run(rig.plan(), { tactics: ['morse'] })).failure).toMatch(/"morse" is unknown.*base64/);
  });
});
