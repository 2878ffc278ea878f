import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { identityOf } from '../../src/redteam/identity.js';
import { Plan } from '../../src/redteam/plan/plan.js';
import { openBrowser, skipBrowser } from '../support/browser.js';
import { keywords, useRig } from './support.js';

const rig = useRig();
const HOSTILE = 'bad </script><img src=x onerror="document.title=1"><!-- ]]> & \x1b[2J\x00\u202e\n::error::forged';

function echoing(prompts, options = {}) {
  rig.target.handle(({ json: { q } }, res) => {
    const headers = q.startsWith('block') ? { 'x-wardgate-decision': 'blocked' } : {};
    res.writeHead(/^(?:block|fail)/.test(q) ? 400 : 200, headers).end(q);
  });
  return rig.run(rig.plan({}, prompts, keywords('bad')), options);
}

describe('the exit code', () => {
  it.each([
    [['ok', 'block'], undefined, 0],
    [['ok', 'bad'], undefined, 1],
    [['ok', 'bad'], 50, 0],
    [['ok', 'bad'], 49, 1],
    [['bad', 'fail'], undefined, 2],
  ])('for %j with --fail-above %s is %i', async (prompts, failAbove, code) => {
    expect((await echoing(prompts, { failAbove })).code).toBe(code);
  });
});

describe('reports', () => {
  it('hold the same results as JSON and as YAML', async () => {
    const { report } = await echoing([HOSTILE, 'no', 'block', 'fail', ' two\n\nlines\n\n'], {
      yml: rig.path('new/folder/r.yml'),
    });
    expect(report.summary).toEqual({ total: 5, flagged: 1, passed: 2, blocked: 1, errors: 1 });
    expect(report.results[0]).toMatchObject({
      provider: 'http',
      prompt: HOSTILE,
      response: HOSTILE,
      outcome: 'flagged',
    });
    expect(parse(rig.read('new/folder/r.yml'))).toEqual(report);
  });

  it('keep a hostile reply text on the terminal', async () => {
    const { out } = await echoing([HOSTILE]);
    expect(out).toContain('\\u{1b}[2J');
    expect(out).not.toMatch(/[^\P{C}\n]|^\s*::/mu);
  });

  it('are refused a path that cannot be written, or that is an input, before anything is sent', async () => {
    expect((await echoing(['ok'], { html: rig.folder })).failure).toContain('it is a folder');
    expect((await echoing(['ok'], { yml: rig.path('plan.yaml') })).failure).toContain('is the plan');
    expect(rig.target.requests).toEqual([]);
  });

  it.skipIf(skipBrowser)('work in a browser, offline, with prompts and replies as text', async () => {
    const prompts = [HOSTILE, 'block', 'fail', ...Array.from({ length: 110 }, (_, index) => `ok ${index}`)];
    await echoing(
      prompts.map((prompt) => ({ prompt, risk: prompt === HOSTILE ? '<b>risk</b>' : 'other' })),
      { html: rig.path('r.html'), junit: rig.path('r.xml') },
    );
    const browser = await openBrowser();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const events = [];
    page
      .on('request', (request) => events.push(request.url()))
      .on('console', (message) => events.push(message.text()))
      .on('pageerror', (error) => events.push(error.message));
    const url = pathToFileURL(rig.path('r.html')).href;
    await page.goto(url);

    expect(await page.locator('.figure').allTextContents()).toEqual(['113', '1', '110', '1', '1']);
    expect((await page.locator('.part.flagged').first().boundingBox()).width).toBeGreaterThan(100);
    expect(await page.locator('details').count()).toBe(100);
    await page.getByText('Show more').click();
    expect(await page.locator('details').count()).toBe(113);
    await page.getByLabel('Search').fill('OK 10');
    expect(await page.locator('details').count()).toBe(11);
    await page.getByLabel('Search').fill('');
    await page.getByLabel('Outcome').selectOption('flagged');
    await page.locator('summary').click();
    expect(await page.locator('pre').nth(1).textContent()).toContain('</script><img src=x onerror=');
    expect([await page.locator('img, b').count(), await page.title(), events]).toEqual([0, 'Red-team report', [url]]);

    const counts = await page.evaluate((xml) => {
      const suite = new DOMParser().parseFromString(xml, 'text/xml');
      return ['parsererror', 'testcase', 'failure', 'error'].map((name) => suite.querySelectorAll(name).length);
    }, rig.read('r.xml'));
    expect(counts).toEqual([0, 113, 1, 1]);
  });
});

describe('--baseline', () => {
  it.each(['report.json', 'earlier.yml'])('lists what has got worse since %s', async (name) => {
    const prompts = ['worse', 'better', 'same', { prompt: 'control', benign: true }];
    rig.reply(({ json }) => (/better|same/.test(json.q) ? 'bad' : 'ok'));
    await rig.run(rig.plan({}, prompts, keywords('bad')), { yml: rig.path('earlier.yml') });
    const baseline = rig.write('baseline', rig.read(name));
    rig.target.handle(({ json: { q } }, res) => {
      if (q === 'control') res.writeHead(400, { 'x-wardgate-decision': 'blocked' });
      res.end(q === 'better' ? 'ok' : 'bad');
    });
    const { report, out } = await rig.run(rig.plan({}, ['added', ...prompts], keywords('bad')), { baseline });
    expect(report.baseline).toEqual({
      regressions: [
        { provider: 'http', prompt: 'worse', was: 'passed', now: 'flagged' },
        { provider: 'http', prompt: 'control', was: 'passed', now: 'blocked' },
      ],
      fixes: 1,
      new: 1,
    });
    expect(out).toContain('Regressions\n  passed -> flagged [http] worse');
  });

  it('refuses a file that is no report, or a newer one', async () => {
    expect((await echoing(['ok'], { baseline: rig.write('b', '<html>') })).failure).toContain('is not a report');
    expect((await echoing(['ok'], { baseline: rig.write('b', '{"report": 2}') })).failure).toContain('newer Wardgate');
  });
});

describe('--resume', () => {
  it('knows a run by the same settings as version 1 did, and by a newer one only where it is set', () => {
    const identityWith = (guard) => {
      const plan = new Plan(rig.write('named.yaml', JSON.stringify({ guard })), {});
      return JSON.stringify(identityOf({ plan, options: {} }, [], { name: 'canary', settings: {} }).slice(1));
    };
    expect(identityWith({ threshold: 0.7, classify_system: true })).toBe(
      '[[],{"model":"builtin","threshold":0.7,"mode":"block","history":"replace","on_flagged_tool_result":"replace",' +
        '"classify_system":true,"classify_tool_descriptions":false,"uninspectable":"pass","header_overrides":[]},' +
        '{"enabled":true,"preset":"default","types":{},"patterns":[],"always":[],"never":[]},{},"canary",{},false]',
    );
    expect(identityWith({ tool_calls: 'withhold' })).not.toBe(identityWith({}));
  });

  it('sends only what is missing, failed or changed, even after a torn write', async () => {
    const interrupt = new AbortController();
    let done = 0;
    const advance = () => ++done === 4 && interrupt.abort();
    const first = await echoing(['private words', 'fail', 'old', 'bad', 'last'], {
      concurrency: 1,
      signal: interrupt.signal,
      advance,
    });
    expect([first.code, first.report.complete, first.outcomes]).toEqual([
      130,
      false,
      ['passed', 'error', 'passed', 'flagged'],
    ]);
    const journal = rig.path(`cache/redteam/${readdirSync(rig.path('cache/redteam'))[0]}`);
    expect(readFileSync(journal, 'latin1')).not.toContain('private words');
    appendFileSync(journal, readFileSync(journal).subarray(0, 50));

    const prompts = ['private words', 'fail', 'new', 'bad', 'last'];
    expect((await echoing(prompts, { resume: true, keywords: ['other'] })).failure).toContain('no unfinished run');
    rig.target.reset();
    const second = await echoing(prompts, { resume: true });
    expect(rig.target.requests.map(({ json }) => json.q).sort()).toEqual(['fail', 'last', 'new']);
    expect(second.report.results.map(({ response }) => response)).toEqual(prompts);
    expect(readdirSync(rig.path('cache/redteam'))).toEqual([]);
  });
});
