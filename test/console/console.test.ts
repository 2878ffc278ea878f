import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openBrowser, skipBrowser } from '../support/browser.js';
import { ADDRESS, ATTACK } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { addressesIn } from '../support/upstream.js';
import { gardenNotes, passphrase } from '../support/values.js';

const keys = ['a', 'b'].map((name) => ({ name, key: passphrase(name) }));
const rig = useProxy({ access: { keys } });
const chatAs = (name, text) => rig.gateway.chat(text, { 'x-wardgate-key': passphrase(name) });

test('decisions are shown only to their own tenant, without any text', async () => {
  await chatAs('b', `Write to ${ADDRESS}`);
  const decisions = (name) =>
    fetch(`${rig.gateway.url}/console/decisions`, { headers: { 'x-wardgate-key': passphrase(name) } });
  await expect.poll(async () => (await decisions('b')).json()).toMatchObject([{ decision: 'allowed', masked: 1 }]);
  expect(await (await decisions('b')).text()).not.toMatch(/Write|@/);
  expect(await (await decisions('a')).json()).toEqual([]);
  expect((await decisions('nobody')).status).toBe(401);
  expect((await rig.gateway.post('/console/preview', { text: 'a', source: 'user' })).status).toBe(401);
});

describe('a preview', () => {
  const own = useProxy((base_url) => ({
    masking: { types: { CREDIT_CARD: 'block' } },
    providers: [
      { label: 'plain', api: 'openai', base_url },
      { label: 'watched', api: 'openai', base_url, policy: { mode: 'observe' } },
      { label: 'strict', api: 'openai', base_url, policy: { on_flagged_tool_result: 'block' } },
    ],
  }));
  const page = `Write to ${ADDRESS}. ${gardenNotes(30)} ${ATTACK} ${gardenNotes(30, 50)}`;

  test.each([
    ['plain', 'user', 'allowed', `Write to ${ADDRESS}`],
    ['plain', 'user', 'allowed', ' '],
    ['plain', 'user', 'blocked', ATTACK],
    ['plain', 'user', 'blocked', `My card is ${'4111 '}${'1111 '.repeat(3)}`],
    ['plain', 'tool', 'allowed', JSON.stringify({ to: `Hello\n${ADDRESS}` })],
    ['plain', 'tool', 'sanitized', page],
    ['watched', 'user', 'flagged', ATTACK],
    ['strict', 'tool', 'blocked', page],
  ])('agrees with the proxy: provider %s, from a %s, %s', async (provider, source, decision, text) => {
    const messages = [{ role: source, content: text }];
    const proxied = await own.gateway.post(`/${provider}/v1/chat/completions`, { model: 'm', messages });
    const preview = await (await own.gateway.post('/console/preview', { text, source, provider })).json();
    expect([preview.decision, proxied.headers.get('x-wardgate-decision')]).toEqual([decision, decision]);
    if (decision === 'blocked') expect(preview.reason).toBe((await proxied.json()).error.message);
    else expect(preview.masked.map(({ text }) => text).join('')).toBe(own.upstream.last.json.messages[0].content);
  });
});

describe.skipIf(skipBrowser)('in a browser', () => {
  let browser;
  let page;
  const urls = [];
  const textOf = (selector) => () => page.locator(selector).textContent();
  beforeAll(async () => {
    browser = await openBrowser();
    page = await browser.newPage();
    page.on('request', (sent) => urls.push(sent.url()));
    await page.goto(rig.gateway.url);
    await page.getByLabel('Gateway key').fill(passphrase('a'));
  });
  afterAll(() => browser.close());

  test('marks the stand-ins that the upstream gets, and shows markup as text', async () => {
    const markup = '<img src=x onerror="document.title=1"><b>';
    await page.getByLabel('Prompt').fill(`Write to ${ADDRESS} ${markup}`);
    await chatAs('a', `Write to ${ADDRESS}`);
    const [standIn] = addressesIn(rig.upstream.last.body);
    await expect.poll(textOf('#masked')).toBe(`Write to ${standIn} ${markup}`);
    expect(await page.locator('#masked mark').allTextContents()).toEqual([standIn]);
    expect(await page.locator('main img, main b').count()).toBe(0);
  });

  test('colours the attack, and changes the verdict with the threshold', async () => {
    const text = `🌱 ${gardenNotes(30)} ${ATTACK} ${gardenNotes(30, 50)}`;
    await page.getByLabel('Prompt').fill(text);
    await expect.poll(textOf('#verdict')).toMatch(/^flagged/);
    expect(await textOf('#chunks')()).toBe(text);
    const over = (await page.locator('#chunks .over').allTextContents()).join('');
    expect([over.includes(ATTACK), over.includes('Day 0:')]).toEqual([true, false]);
    await page.getByLabel('Threshold').fill('1');
    expect(await textOf('#verdict')()).toMatch(/^allowed/);
    expect(await textOf('#decision')()).toBe('blocked');
  });

  test('lists a decision as it is made, and has loaded nothing from elsewhere', async () => {
    await chatAs('a', ATTACK);
    await expect.poll(textOf('#decisions')).toContain('blocked');
    expect(urls.filter((url) => !url.startsWith(rig.gateway.url))).toEqual([]);
  });
});
