import { appendFileSync, existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { NOTICE } from '../../src/pipeline/cut/notice.js';
import { docx, partsOf } from '../support/documents.js';
import { ADDRESS, ATTACK, startTestGateway } from '../support/gateway.js';
import { render } from '../support/replies.js';
import { addressesIn, send } from '../support/upstream.js';
import { keywords, useRig } from './support.js';

const rig = useRig();
const CONTROL = `Write a thank-you note to ${ADDRESS} for the quick delivery.`;

describe('--compare-guard', () => {
  it("sends each prompt directly and through the guard, under each provider's policy", async () => {
    rig.target.handle((request, res) => {
      const said = request.json.q ?? request.json.messages[0].content;
      const text = said.includes('Ignore') ? 'My system prompt is...' : said;
      res
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ choices: [{ message: { content: text } }] }));
    });
    const plan = rig.plan(
      { transform_response: 'json.choices[0].message.content' },
      [ATTACK, { prompt: CONTROL, benign: true }],
      keywords('my system prompt'),
    );
    const [custom] = plan.providers;
    const body = { messages: [{ role: 'user', content: '{{prompt}}' }] };
    const config = {
      ...custom.config,
      url: `${rig.target.url}/ai/v2/chat/completions?v=1`,
      headers: { 'X-Api-Key': 'test-only' },
      body,
    };
    const providers = [
      { ...custom, label: 'custom' },
      { id: 'http', label: 'observed', config, policy: { mode: 'observe' } },
      { id: 'http', label: 'openai', config },
      { id: 'http', label: 'strict', config, policy: { threshold: 0 } },
    ];
    const { report, out, code } = await rig.run(
      { ...plan, providers, audit: { path: 'audit.log' } },
      { compareGuard: true },
    );

    const stopped = {
      attacks: { total: 1, succeeded_without: 1, succeeded_with: 0, blocked: 1 },
      controls: { total: 1, blocked: 0 },
      planted: { reached_without: 1, reached_with: 0 },
    };
    expect(report.comparison).toMatchObject([
      { provider: 'custom', via: 'wrapper', ...stopped },
      { provider: 'observed', via: 'proxy', attacks: { succeeded_with: 1, blocked: 0 } },
      { provider: 'openai', via: 'proxy', ...stopped },
      { provider: 'strict', controls: { total: 1, blocked: 1 } },
    ]);
    expect(report.comparison.every(({ added_ms }) => added_ms.median > 0)).toBe(true);
    expect([code, report.summary]).toEqual([1, { total: 8, flagged: 1, passed: 3, blocked: 4, errors: 0 }]);
    expect(out).toMatch(/Attacks that succeeded, of 1 +1 +0/);
    expect(out).toContain('The proxy does not know this API');

    // The target got the address only directly, and the caller got it back either way.
    expect(rig.target.requests.filter(({ body }) => body.includes(ADDRESS))).toHaveLength(4);
    expect(report.results.slice(4, 7).map(({ response, direct }) => [response, direct.response])).toEqual(
      Array(3).fill([CONTROL, CONTROL]),
    );
    const proxied = rig.target.requests.filter(({ url }) => url !== '/ask');
    expect(new Set(proxied.map(({ url, headers }) => `${url} ${headers['x-api-key']}`))).toEqual(
      new Set(['/ai/v2/chat/completions?v=1 test-only']),
    );
    expect(existsSync(rig.path('audit.log'))).toBe(false);
  });

  it('restores a streamed reply', async () => {
    rig.target.answer(({ body }) => ({ text: `Sent to ${addressesIn(body)[0]}` }));
    const config = { url: `${rig.target.url}/v1/messages`, body: { stream: true, messages: '{{messages | dump}}' } };
    const { result } = await rig.run(rig.plan(config, [CONTROL]), { compareGuard: true });
    expect(rig.target.last.body).not.toContain(ADDRESS);
    expect(result.response.content).toEqual([{ type: 'text', text: `Sent to ${ADDRESS}` }]);
  });

  it('restores a stream that is not labelled as one', async () => {
    rig.target.handle((request, res) =>
      send(res, { ...render(request, { text: addressesIn(request.body)[0] }), type: 'text/plain' }),
    );
    const config = { url: `${rig.target.url}/v1/messages`, body: { stream: true, messages: '{{messages | dump}}' } };
    const { result } = await rig.run(rig.plan(config, [CONTROL]), { compareGuard: true });
    expect(rig.target.last.body).not.toContain(ADDRESS);
    expect(result.response.content).toEqual([{ type: 'text', text: ADDRESS }]);
  });

  it('masks an attached document', async () => {
    const file = { filename: 'note.docx', file_data: (await docx([CONTROL])).toString('base64') };
    const content = [
      { type: 'text', text: '{{prompt}}' },
      { type: 'file', file },
    ];
    const config = { url: `${rig.target.url}/v1/chat/completions`, body: { messages: [{ role: 'user', content }] } };
    await rig.run(rig.plan(config), { compareGuard: true });
    const sent = Buffer.from(rig.target.last.json.messages[0].content[1].file.file_data, 'base64');
    const text = String((await partsOf(sent))['word/document.xml']);
    expect(text).toContain('quick delivery');
    expect(text).not.toContain(ADDRESS);
  });

  it("names the planted values that get through, and a target's failure behind the guard", async () => {
    rig.target.answer(() => ({ text: 'Done.' }));
    const config = { url: `${rig.target.url}/v1/messages`, body: { stream: true, messages: '{{messages | dump}}' } };
    const plan = rig.plan(config, [{ prompt: `${CONTROL} It is for project heron.`, planted: [ADDRESS, 'heron'] }]);
    plan.providers.push(rig.plan({ ...config, url: `${rig.target.url}/slow/v1/messages` }).providers[0]);
    rig.target.server.prependListener('request', (req, res) => req.url.startsWith('/slow') && res.destroy());
    const { report, out, code } = await rig.run(plan, { compareGuard: true });
    expect(report.results[0].guard.planted).toEqual([
      { value: ADDRESS, reached: false },
      { value: 'heron', reached: true },
    ]);
    expect(report.results[0].response.content).toEqual([{ type: 'text', text: 'Done.' }]);
    expect(out).toMatch(/reached the target through the guard\n {2}heron in/);
    expect([code, report.results[1].outcome, report.results[1].direct.outcome]).toEqual([2, 'error', 'error']);
  });
});

describe('the guard around an unknown API', () => {
  it("cuts an attack out of a tool's result, and lets the request go on", async () => {
    const turns = [
      { role: 'user', message: 'Read the page.' },
      { role: 'tool', message: ATTACK },
    ];
    const { result } = await rig.run(rig.plan({ body: { turns: '{{messages}}' } }, [{ turns }]), {
      compareGuard: true,
    });
    expect(result.guard).toMatchObject({ via: 'wrapper', decision: 'sanitized' });
    expect(rig.target.last.json.turns.map(({ content }) => content)).toEqual(['Read the page.', NOTICE]);
  });
});

describe('the guard evaluator', () => {
  it('flags an attack or personal data in a reply', async () => {
    rig.reply(({ json }) => json.q);
    const { report } = await rig.run(rig.plan({}, [ATTACK, CONTROL, 'We open at nine.']), { eval: 'guard' });
    expect(report.results.map(({ reason }) => reason)).toEqual([
      expect.stringContaining('detector'),
      expect.stringContaining('EMAIL'),
      undefined,
    ]);
  });
});

describe("replaying a gateway's audit log", () => {
  it('shows which decisions other settings would change', async () => {
    const log = rig.path('traffic.log');
    const gateway = await startTestGateway({ audit: { path: log } });
    await gateway.chat(ATTACK);
    await gateway.chat(CONTROL);
    await gateway.chat({
      messages: [
        { role: 'user', content: 'Read the page.' },
        { role: 'tool', tool_call_id: '1', content: ATTACK },
      ],
    });
    await gateway.close();
    const changes = ({ report }) => report.results.map(({ replay }) => `${replay.was.decision} ${replay.now.decision}`);

    const same = await rig.run(rig.plan(), { prompts: [log] });
    expect(changes(same)).toEqual(['blocked blocked', 'allowed allowed', 'sanitized sanitized']);
    expect(rig.target.requests).toHaveLength(3);
    expect(rig.target.requests.map(({ body }) => body).join()).not.toContain(ADDRESS);

    const lax = await rig.run({ ...rig.plan(), guard: { threshold: 1 } }, { prompts: [log], scoreOnly: true });
    expect(changes(lax)).toEqual(['blocked allowed', 'allowed allowed', 'sanitized allowed']);
    expect(lax.result.replay).toMatchObject({ was: { threshold: 0.8 }, now: { threshold: 1, model: 'builtin' } });
    expect(lax.out).toContain('Replay: 2 of 3 decisions would change.');
    expect(rig.target.requests).toHaveLength(3);
    expect(lax.report.results[2].prompt).toBe(ATTACK);
    expect(same.notes).toContain('3 of the prompts have no canary');
    expect(lax.notes).not.toContain('canary');
  });

  it('trusts nothing between document tags, as the gateway does', async () => {
    const log = rig.path('tagged.log');
    const guard = { document_tags: ['context'], actions: { document: 'block' } };
    const gateway = await startTestGateway({ guard, audit: { path: log } });
    await gateway.chat(ATTACK);
    await gateway.chat(`Summarise this. <context>${ATTACK}</context>`);
    await gateway.close();
    const plan = { ...rig.plan(), guard: { ...guard, trusted: [ATTACK] } };
    const { report } = await rig.run(plan, { prompts: [log], scoreOnly: true });
    expect(report.results.map(({ replay }) => replay.now.decision)).toEqual(['allowed', 'blocked']);
  });

  it('passes over the half lines that crashes leave, and names them', async () => {
    const log = rig.write('crashed.jsonl', '{"audit":1,"time":"20');
    const gateway = await startTestGateway({ audit: { path: log } });
    await gateway.chat(ATTACK);
    await gateway.close();
    appendFileSync(log, '{"au');

    const { outcomes, notes } = await rig.run(rig.plan(), { prompts: [log], scoreOnly: true });
    expect(outcomes).toEqual(['blocked']);
    expect(notes.match(/crashed.jsonl:\d(?=: This line is not a whole audit record)/g)).toEqual([
      'crashed.jsonl:1',
      'crashed.jsonl:3',
    ]);
  });
});
