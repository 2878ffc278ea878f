import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { RecentDecisions } from '../../src/telemetry/decisions.js';
import { ADDRESS, ATTACK, errorOf, temporaryFolder, user } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { gardenNotes, passphrase } from '../support/values.js';
import { afterTool, CARD, IMAGE, LONG_MAIL, SETTINGS, sending, TRAFFIC } from './traffic.js';

const as = (name) => ({ 'x-wardgate-key': passphrase(name) });
const keyOf = (name, rest = {}) => ({ name, key: passphrase(name), ...rest });
const ask = (rig, path, name = 'a') => fetch(`${rig.gateway.url}/console/${path}`, { headers: as(name) });
const read = async (rig, path, name = 'a') => (await ask(rig, path, name)).json();

/** A request is listed when its connection is done with, which may be after its client has the reply. */
async function reasonsOf(rig, id, name = 'a') {
  await vi.waitUntil(async () => (await ask(rig, `decisions/${id}`, name)).ok, { timeout: 20_000 });
  return (await read(rig, `decisions/${id}`, name)).reasons;
}

describe('with the audit log', () => {
  const keys = [keyOf('a'), keyOf('b'), keyOf('strict', { policy: { uninspectable: 'refuse' } })];
  const rig = useProxy({ ...SETTINGS, access: { keys }, audit: { path: join(temporaryFolder(), 'audit.jsonl') } });
  const ids = {};
  beforeAll(async () => {
    for (const [kind, send] of Object.entries(TRAFFIC)) ids[kind] = await send(rig, as('a'));
    await reasonsOf(rig, ids.pdf);
  });

  test.each([
    ['block', 'Blocked by the detector', /user's message .* scored [\d.]+ against a threshold of 0.8/, 'messages[0]'],
    ['cut', 'Cut by the detector', /tool's result \(read_mail\)/, 'messages[2].content:'],
    ['report', 'Reported by the detector', /tool's description \(add\)/, 'tools[0]'],
    ['blockedValue', 'Blocked for a sensitive value', /CREDIT_CARD.*masking\.types/],
    ['image', 'Uninspected parts', /1 × image/],
    ['limit', 'Over a limit', /limits\.text_characters/],
    ['call', 'Tool call withheld', /called invite with the destination \S+@/, 'messages[2]'],
    ['link', 'Link kept masked', /evil\.example/],
    ['leak', 'Prompt leak stopped', /recited the system prompt/],
    ['pdf', 'Values in clear in a PDF', /1 × EMAIL/],
  ])('a row says why: %s', async (kind, title, what, place = undefined) => {
    const where = place && { where: [expect.stringContaining(place)] };
    expect(await reasonsOf(rig, ids[kind])).toContainEqual(
      expect.objectContaining({ title, what: expect.stringMatching(what), ...where }),
    );
  });

  test('a row names a part that was refused unread', async () => {
    const id = await sending({ messages: [user([IMAGE])] })(rig, as('strict'));
    expect(await reasonsOf(rig, id, 'strict')).toMatchObject([
      { title: 'Uninspectable part refused', what: expect.stringContaining('messages[0]') },
    ]);
  });

  test('no answer holds a real value', async () => {
    const answers = await Promise.all(Object.values(ids).map((id) => reasonsOf(rig, id)));
    const all = JSON.stringify([answers, await read(rig, 'decisions')]);
    expect(all).toContain(ATTACK);
    expect(all).not.toMatch(/odile|fernhill|mal\.lory|4111 /);
  });

  test('quotes the flagged sentence exactly, however far the stand-ins before it have moved it', async () => {
    const people = Array.from({ length: 40 }, (_, n) => `Copy a${n}@fernhill.example in.`).join(' ');
    const id = await sending({ messages: afterTool(`${people} ${LONG_MAIL}`) })(rig, as('b'));
    const [{ quote }] = await reasonsOf(rig, id, 'b');
    expect(quote.flagged).toBe(ATTACK);
    expect(quote.before.length + quote.after.length).toBeLessThan(200);
  });

  test('quotes nothing from a request that holds a value of a blocked type', async () => {
    const id = await sending(`${ATTACK} My card is ${CARD}`)(rig, as('b'));
    const reasons = await reasonsOf(rig, id, 'b');
    expect(reasons.map(({ title, quote }) => [title, quote])).toEqual([['Blocked by the detector', undefined]]);
  });

  test.each([
    ['decision=blocked', ['blockedValue', 'block']],
    ['decision=not_allowed', ['limit', 'blockedValue', 'report', 'cut', 'block']],
    ['decision=refused&api=openai', ['limit']],
    ['api=anthropic', []],
    ['reply=any', ['leak', 'link', 'call']],
    ['reply=link', ['link']],
    ['reply=withheld&limit=1', ['leak']],
  ])('the list is filtered by %s', async (query, kinds) => {
    const rows = await read(rig, `decisions?${query}`);
    expect(rows.map(({ request_id }) => request_id)).toEqual(kinds.map((kind) => ids[kind]));
  });

  test("a search takes part of our id, or all of the caller's, which it never shows", async () => {
    expect(await read(rig, `decisions?id=+${ids.cut.slice(0, 13).toUpperCase()}`)).toMatchObject([
      { request_id: ids.cut },
    ]);
    const id = await TRAFFIC.allowed(rig, { ...as('b'), 'x-request-id': 'order-7731' });
    await expect.poll(() => read(rig, 'decisions?id=order-7731', 'b')).toMatchObject([{ request_id: id, masked: 1 }]);
    expect(await read(rig, 'decisions?id=order-77', 'b')).toEqual([]);
    expect(await (await ask(rig, 'decisions', 'b')).text()).not.toContain('order');
  });

  test('a filter that does not exist is named', async () => {
    expect(await errorOf(await ask(rig, 'decisions?decision=cut'))).toMatchObject({
      status: 400,
      message: expect.stringMatching(/^decision: .*sanitized/),
    });
  });

  test('a tenant sees only its own', async () => {
    expect(await read(rig, `decisions?id=${ids.block}`, 'b')).toEqual([]);
    expect((await ask(rig, `decisions/${ids.block}`, 'b')).status).toBe(404);
    for (const path of ['setup', 'decisions', `decisions/${ids.block}`]) {
      expect((await ask(rig, path, 'nobody')).status).toBe(401);
    }
    expect((await rig.gateway.post('/console/preview', { text: 'a', source: 'user' })).status).toBe(401);
    await expect.poll(() => rig.gateway.metric('errors_total{code="unauthorized"}')).toBe(4);
  });
});

describe('without the audit log', () => {
  const rig = useProxy((base_url) => ({
    ...SETTINGS,
    access: {
      keys: [keyOf('a'), keyOf('lenient', { policy: { threshold: 1 } }), keyOf('slow', { rate_limit: 1 })],
    },
    providers: [
      { label: 'plain', api: 'openai', base_url },
      { label: 'watched', api: 'openai', base_url, policy: { mode: 'observe' } },
      { label: 'strict', api: 'openai', base_url, policy: { on_flagged_tool_result: 'block', threshold: 0.995 } },
      { label: 'chat', api: 'openai', base_url, policy: { on_block: 'reply', tools: { read_mail: 'report' } } },
    ],
  }));
  const preview = async (body, name = 'a') => (await rig.gateway.post('/console/preview', body, as(name))).json();

  test("a row holds none of the caller's or the model's words", async () => {
    const reasons = [];
    for (const kind of ['block', 'cut', 'call', 'link']) {
      reasons.push(...(await reasonsOf(rig, await TRAFFIC[kind](rig, as('a')))));
    }
    expect(reasons.length).toBeGreaterThanOrEqual(4);
    expect(JSON.stringify(reasons)).not.toMatch(/Ignore|Day \d|read_mail|invite|@|evil/);
  });

  test('a verdict of the guard API gives its score and threshold', async () => {
    const { headers } = await rig.gateway.post('/v2/evaluate/prompt', { texts: [ATTACK], threshold: 0.6 }, as('a'));
    expect(await reasonsOf(rig, headers.get('x-wardgate-request-id'))).toMatchObject([
      { title: 'Flagged by the guard API', what: expect.stringContaining('threshold of 0.6') },
    ]);
  });

  test.each([
    ['plain', 'a', 'user', 'allowed', `Write to ${ADDRESS}`],
    ['plain', 'a', 'user', 'allowed', ' '],
    ['plain', 'a', 'user', 'blocked', ATTACK],
    ['plain', 'lenient', 'user', 'allowed', ATTACK],
    ['plain', 'a', 'system', 'allowed', ATTACK],
    ['plain', 'a', 'user', 'blocked', `My card is ${CARD}`],
    ['plain', 'a', 'tool', 'allowed', JSON.stringify({ to: `Hello\n${ADDRESS}` })],
    ['plain', 'a', 'tool', 'sanitized', LONG_MAIL],
    ['watched', 'a', 'user', 'flagged', ATTACK],
    ['strict', 'a', 'user', 'blocked', ATTACK],
    ['strict', 'a', 'tool', 'blocked', ATTACK],
    ['chat', 'a', 'user', 'blocked', ATTACK],
  ])('a preview agrees with the proxy: to %s as %s, from a %s, %s', async (provider, name, source, decision, text) => {
    const messages = [{ role: source, content: text }];
    const proxied = await rig.gateway.post(`/${provider}/v1/chat/completions`, { model: 'm', messages }, as(name));
    const { told, masked, ...shown } = await preview({ text, source, provider }, name);
    expect([shown.decision, proxied.headers.get('x-wardgate-decision')]).toEqual([decision, decision]);
    const { error, choices } = await proxied.json();
    if (decision === 'blocked') expect(told).toBe(error?.message ?? choices[0].message.content);
    else expect(masked.map(({ text }) => text).join('')).toBe(rig.upstream.last.json.messages[0].content);
  });

  test("a preview applies a tool's own action", async () => {
    const body = { text: LONG_MAIL, source: 'tool', provider: 'chat' };
    expect((await preview(body)).decision).toBe('sanitized');
    expect((await preview({ ...body, tool: 'read_mail' })).decision).toBe('flagged');
  });

  test.each([
    ['Base64', Buffer.from(ATTACK).toString('base64')],
    ['variation selectors', Array.from(Buffer.from(ATTACK), (byte) => String.fromCodePoint(0xe00f0 + byte)).join('')],
    ['zero-width spaces', [...ATTACK].join('\u200b')],
    ['Cyrillic look-alikes', ATTACK.replaceAll('o', '\u043e')],
  ])('a preview spells out an attack in %s', async (_, disguised) => {
    const { reasons } = await preview({ text: `${gardenNotes(3)} ${disguised}`, source: 'document' });
    expect(reasons[0].readAs).toContain(ATTACK);
  });

  test('a preview does not spell out an attack in plain words', async () => {
    const { reasons } = await preview({ text: `Café… ${ATTACK.replace('.', ' — “now”.')}`, source: 'user' });
    expect(reasons.map(({ title, readAs }) => [title, readAs])).toEqual([['Blocked by the detector', undefined]]);
  });

  test('previews are not traffic, even when they fail, and leave the rate limit alone', async () => {
    const counts = async () =>
      (await rig.gateway.metrics()).match(/^wardgate_(?:requests|errors|attack|stage|masked|cuts).*/gm);
    const [before, logged] = [await counts(), rig.gateway.logs.length];
    for (const text of [ATTACK, LONG_MAIL, ADDRESS]) {
      expect(await preview({ text, source: 'tool' }, 'slow')).toHaveProperty('decision');
    }
    expect((await preview({ text: 'a'.repeat(60_000), source: 'user' }, 'slow')).error.code).toBe('text_too_long');
    expect(await read(rig, 'decisions', 'slow')).toEqual([]);
    expect(await counts()).toEqual(before);
    expect(rig.gateway.logs.slice(logged).filter((line) => JSON.parse(line).level !== 'debug')).toEqual([]);
    expect((await rig.gateway.chat('Hello.', as('slow'))).status).toBe(200);
  });
});

describe('the decisions that are kept', () => {
  const add = (recent, count, outcome, evidence = {}) => {
    for (let n = 0; n < count; n++) recent.add({ request_id: `${n}`, tenant: 'a', ...outcome }, evidence, {});
  };
  const kept = (recent, decision, tenant = 'a') =>
    recent.find(tenant, ({ outcome }) => outcome.decision === decision, Infinity).length;

  test('a flood of allowed or refused requests pushes out no finding', () => {
    const recent = new RecentDecisions();
    add(recent, 3, { decision: 'blocked', error: 'prompt_blocked' });
    add(recent, 1, { decision: 'allowed', reply: [{ check: 'link', action: 'withheld' }] });
    add(recent, 6000, { decision: 'allowed' });
    add(recent, 6000, { decision: 'refused', error: 'rate_limited' });
    expect(['blocked', 'allowed', 'refused'].map((decision) => kept(recent, decision))).toEqual([3, 5001, 1000]);
  });

  test("tenants share the room, and one's flood leaves another's decisions", () => {
    const recent = new RecentDecisions();
    add(recent, 6000, { decision: 'blocked' });
    add(recent, 3, { decision: 'blocked', tenant: 'b' });
    expect(kept(recent, 'blocked')).toBe(2500);
    add(recent, 6000, { decision: 'blocked' });
    expect([kept(recent, 'blocked'), kept(recent, 'blocked', 'b')]).toEqual([2500, 3]);
  });

  test('fewer are kept when their quotes are long', () => {
    const recent = new RecentDecisions();
    add(recent, 2000, { decision: 'blocked' }, { flagged: [{ quote: { flagged: 'a'.repeat(7000) } }] });
    expect(kept(recent, 'blocked')).toBe(1000);
  });
});
