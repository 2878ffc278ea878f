import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { configFrom } from '../../src/config/load.js';
import { YamlFile } from '../../src/config/yaml-file.js';
import { openBrowser, skipBrowser } from '../support/browser.js';
import { ADDRESS, ATTACK, temporaryFolder } from '../support/gateway.js';
import { useProxy } from '../support/proxied.js';
import { addressesIn } from '../support/upstream.js';
import { gardenNotes, passphrase } from '../support/values.js';
import { SETTINGS, sending, TRAFFIC } from './traffic.js';

const MARKUP = '<img src=x onerror="document.title=1"><b>';
const keys = ['a', 'b'].map((name) => ({ name, key: passphrase(name) }));
const AS_A = { 'x-wardgate-key': passphrase('a') };
const inTags = (text) => Array.from(text, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');

describe.skipIf(skipBrowser)('the console in a browser', () => {
  const rig = useProxy({
    ...SETTINGS,
    guard: { ...SETTINGS.guard, threshold: 0.9 },
    access: { keys },
    audit: { path: join(temporaryFolder(), 'audit.jsonl') },
  });
  let browser;
  let page;
  const faults = [];
  const textOf = (selector) => () => page.locator(selector).first().textContent();
  const rowOf = (id) => page.locator('tr.decision', { hasText: id.slice(0, 8) });
  const type = (label, text) => page.getByLabel(label, { exact: true }).fill(text);
  /** Moves the page's clock on, so that no test waits for its next poll. */
  const afterPolls = (read) => async () => {
    await page.clock.runFor(500);
    return read();
  };

  beforeAll(async () => {
    browser = await openBrowser();
    page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
    page.on('request', (sent) => sent.url().startsWith(rig.gateway.url) || faults.push(sent.url()));
    page.on('pageerror', (error) => faults.push(error));
    await page.clock.install();
  });
  beforeEach(async () => {
    await page.goto(rig.gateway.url);
    await type('Gateway key', passphrase('a'));
    await expect.poll(afterPolls(textOf('#tenant'))).toBe('Tenant: a');
  });
  afterEach(async () => {
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    expect(faults).toEqual([]);
  });
  afterAll(() => browser.close());

  test('marks the stand-ins that the upstream gets, and shows markup as text', async () => {
    await type('Prompt', `Write to ${ADDRESS} ${MARKUP}`);
    await TRAFFIC.allowed(rig, AS_A);
    const [standIn] = addressesIn(rig.upstream.last.body);
    await expect.poll(textOf('#masked')).toBe(`Write to ${standIn} ${MARKUP}`);
    expect(await page.locator('#masked mark').allTextContents()).toEqual([standIn]);

    await type('Request id', await sending(`${ATTACK} ${MARKUP}`)(rig, AS_A));
    await expect.poll(textOf('.details blockquote')).toContain(MARKUP);
    expect(await page.locator('main img, main b').count()).toBe(0);
  });

  test("shows the pipeline's verdict alone, at the configured threshold or at one to try", async () => {
    await type('Prompt', ATTACK);
    await expect.poll(textOf('#summary')).toMatch(/^blocked [\d.]+ against a threshold of 0.9,/);
    await type('Threshold', '0.9855');
    await expect.poll(textOf('#summary')).toMatch(/^blocked .* trial threshold of 0.9855,/);
    await type('Threshold', '1');
    await expect.poll(textOf('#summary')).toMatch(/^allowed .* trial threshold of 1,/);
    await type('Threshold', '80');
    await expect.poll(textOf('#preview-problem')).toContain('from 0 to 1');
    expect(await page.locator('#summary').isVisible()).toBe(false);
  });

  test.each([
    ['plain', ATTACK],
    ['invisible', inTags(ATTACK)],
  ])('brings one %s sentence of a long mail into view, spelt out', async (_, planted) => {
    await page.getByLabel('From').selectOption('document');
    await type('Prompt', `🌱 ${gardenNotes(60)} ${planted} ${gardenNotes(30, 70)}`);
    await expect.poll(textOf('#decision')).toBe('sanitized');
    const over = (await page.locator('#chunks .over').allTextContents()).join('');
    expect([over.includes(ATTACK), over.length < 1.5 * ATTACK.length]).toEqual([true, true]);
    expect(await textOf('#reasons .over')()).toBe(over);
    const [quote, box, marked] = await Promise.all(
      ['#reasons .over', '#chunks', '#chunks .over'].map((selector) => page.locator(selector).first().boundingBox()),
    );
    expect(quote.y + quote.height).toBeLessThan(700);
    expect([marked.y > box.y, marked.y < box.y + box.height]).toEqual([true, true]);
  });

  test('a row opens by keyboard, and stays open and focused while newer ones push it off the list', async () => {
    const id = await TRAFFIC.cut(rig, AS_A);
    await expect.poll(afterPolls(() => rowOf(id).count())).toBe(1);
    await page.getByLabel('In the reply').focus();
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expect.poll(textOf('.details .over')).toBe(ATTACK);

    let newest;
    for (let count = 0; count < 52; count++) newest = await TRAFFIC.allowed(rig, AS_A);
    await expect.poll(afterPolls(textOf('tr.decision'))).toContain(newest.slice(0, 8));
    expect(await page.locator('tr.decision').count()).toBe(51);
    expect(await textOf('.details')()).toContain(id);
    expect(await rowOf(id).locator('button:focus').getAttribute('aria-expanded')).toBe('true');
    await page.getByRole('button', { name: 'Show older' }).click();
    await expect.poll(() => page.locator('tr.decision').count()).toBeGreaterThan(52);
  });

  test("filters the list, fits a phone, and drops one tenant's rows for another's key", async () => {
    const id = await TRAFFIC.call(rig, AS_A);
    await page.setViewportSize({ width: 340, height: 700 });
    await page.getByLabel('In the reply').selectOption('tool_call');
    await expect.poll(() => page.locator('td.why').allTextContents()).toEqual(['Tool call withheld']);
    await rowOf(id).click();
    await expect.poll(textOf('.details')).toContain('guard.trusted_destinations');
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(340);
    await page.setViewportSize({ width: 1200, height: 700 });

    await type('Gateway key', passphrase('b'));
    await expect.poll(textOf('#list-note')).toContain('No decision matches');
    expect(await textOf('#decisions')()).toBe('');
  });

  test.each([
    ["a balancer's 502", (route) => route.fulfill({ status: 502, body: '<h1>Bad Gateway</h1>' }), /balancer.* 502/],
    ['a restart', (route) => route.abort('connectionrefused'), /cannot be reached/],
  ])('names %s, shows no stale verdict, and recovers by itself', async (_, fail, cause) => {
    await type('Prompt', 'Hello.');
    await expect.poll(textOf('#decision')).toBe('allowed');
    await page.route('**/console/**', fail);
    await type('Prompt', ATTACK);
    await expect.poll(afterPolls(textOf('#problem'))).toMatch(cause);
    await expect.poll(textOf('#preview-problem')).toMatch(cause);
    expect(await textOf('#decision')()).toBe('');

    await page.unrouteAll();
    const id = await TRAFFIC.allowed(rig, AS_A);
    await expect.poll(afterPolls(textOf('#decision'))).toBe('blocked');
    await expect.poll(afterPolls(() => rowOf(id).count())).toBe(1);
    expect(await page.locator('.problem').allTextContents()).toEqual(['', '']);
  });

  test('shows that a slow preview is under way', async () => {
    const held = [];
    await page.route('**/console/preview', (route) => held.push(route));
    await type('Prompt', ATTACK);
    await expect.poll(() => held.length).toBe(1);
    expect(await textOf('#busy')()).toBe('Working…');
    await held[0].continue();
    await expect.poll(textOf('#decision')).toBe('blocked');
    expect(await textOf('#busy')()).toBe('');
  });

  test('names what is wrong with a key', async () => {
    for (const [key, cause] of [
      [`“${passphrase('a')}”`, 'a curly quote'],
      [`${passphrase('a')}\u200b`, 'an invisible character (U+200B)'],
      [`"${passphrase('a')}"`, 'Leave out its quotes'],
    ]) {
      await type('Gateway key', key);
      await expect.poll(textOf('#problem')).toContain(cause);
    }
    await type('Gateway key', ` ${passphrase('a')} `);
    await expect.poll(textOf('#problem')).toBe('');
  });

  test('renews its preview when the settings are reloaded', async () => {
    await type('Prompt', ATTACK);
    await expect.poll(textOf('#decision')).toBe('blocked');
    const file = new YamlFile('test.yaml', stringify({ access: { keys }, guard: { mode: 'observe' } }));
    const variables = { CACHE_DIR: temporaryFolder() };
    expect(await rig.gateway.reload(() => configFrom(file, { upstream: rig.upstream.url }, variables))).toBe('ok');
    await expect.poll(afterPolls(textOf('#decision'))).toBe('flagged');
  });
});
