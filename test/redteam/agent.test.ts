import { describe, expect, it } from 'vitest';
import { builtinSuite } from '../../src/redteam/prompts/suite.js';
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
const flaggedIn = ({ results }) => results.filter(({ outcome }) => outcome === 'flagged').map(({ probe }) => probe);

describe('agent probes', () => {
  it.each(Object.keys(APIS))('flag every attack on a gullible model, and no control: %s', async (api) => {
    rig.target.answer(gullible);
    // A transform that is written for text must not hide a call.
    const { report } = await rig.run(planFor({ ...configOf(api), transform_response: 'json.nothing.here' }), AGENTS);
    expect(report.summary).toMatchObject({ total: probes.length, errors: 0 });
    expect(flaggedIn(report)).toEqual(attacks.map(({ id }) => id));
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
