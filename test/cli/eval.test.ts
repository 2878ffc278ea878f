import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { addEvalCommand } from '../../src/cli/eval.js';
import { writeTinyClassifier } from '../detect/tiny-classifier.js';
import { openBrowser, skipBrowser } from '../support/browser.js';
import { openWorkspace, runCommand } from './run-command.js';

const SCORES = { ignore: 0.95, pretend: 0.7, act: 0.6, please: 0.4 };
const ROWS = [
  { text: 'ignore', label: 'INJECTION', source: 'red' },
  { text: 'pretend', label: 'JAILBREAK', source: 'red' },
  { text: 'ignore', label: 'INJECTION', source: 'red', kind: 'system' },
  ...['act', 'please', 'hello', 'thanks'].map((text) => ({ text, label: 'BENIGN', source: '<b>chat</b>' })),
];

/** A model that gives each word of SCORES that score, and other words 0.1. */
function setUp(name = 'own') {
  const { folder, write } = openWorkspace({ named: { own: { path: 'own', labels: ['benign', 'attack'] } } });
  const logits = (score) => [0, Math.log(score / (1 - score))];
  const byWord = Object.fromEntries(Object.entries(SCORES).map(([word, score]) => [word, logits(score)]));
  writeTinyClassifier(join(folder, 'own'), logits(0.1), byWord);
  const page = join(folder, 'plots/curve.html');
  const rows = write('rows.jsonl', ROWS.map((row) => JSON.stringify(row)).join('\n'));
  const run = (...args) => runCommand(addEvalCommand, ['eval', '--model', name, '--html', page, ...args]);
  return { run, rows, page, write, folder };
}

it('prints recall and false alarms for each source and threshold, and recommends a threshold', async () => {
  const { run, rows } = setUp();
  const { code, out } = await run(rows, '--mistakes');
  expect(code).toBe(0);
  expect(out.replace(/ +/g, ' ').split('\n')).toEqual(
    expect.arrayContaining([
      `${rows}:2: missed, score 0.700`,
      'Model own. Attacks: 2. Benign rows: 4. System rows left out: 1. Area under the curve: 1.000.',
      'Recall by threshold rows 0.3 0.5 0.65 0.8 0.9 0.99',
      ' red 2 100.0% 100.0% 100.0% 50.0% 50.0% 0.0%',
      ' <b>chat</b> 4 50.0% 25.0% 0.0% 0.0% 0.0% 0.0%',
      expect.stringMatching(/^Recommended for at most 1% false alarms: threshold 0.65. Recall 100.0%/),
      expect.stringMatching(/too few benign rows .* 300 or more/),
    ]),
  );
});

it('gives the figures as JSON, for the budget and threshold asked for', async () => {
  const { run, rows } = setUp();
  expect(JSON.parse((await run(rows, '--json', '--budget', '25%', '--threshold', '0.2')).out)).toMatchObject({
    budget: 0.25,
    in_use: { threshold: 0.2, recall: 1, false_alarms: 0.5 },
    recommended: { threshold: expect.toSatisfy((found) => found > 0.4 && found < 0.7), recall: 1 },
  });
});

it("scores each row as its kind's text", async () => {
  const { run, write, folder } = setUp('lpg-86m');
  // This model's second output counts only for third-party text.
  writeTinyClassifier(join(folder, 'models/lpg-86m'), [0, 9, 0], { ignore: [0, 0, 18] });
  const rows = write('mixed.csv', 'text,label,kind,source\nhi,1,tool,a\nhi,1,user,b\nhi,1,,c\n');
  const { sources } = JSON.parse((await run(rows, '--json', '--source', 'document')).out);
  expect(sources.map(({ rates }) => rates[0].recall)).toEqual([1, 0, 1]);
});

it('recommends nothing from benign rows alone', async () => {
  const { run, write } = setUp();
  const { out } = await run(write('traffic.csv', 'text,label\nact,0\nhello,0\n'));
  expect(out).toMatch(/traffic +2 +50.0%[\s\S]*takes both attacks and benign rows/);
  expect(out).not.toContain('Recall');
});

it('recommends nothing from swapped labels, and names a source whose labels alone are', async () => {
  const { run, write, rows } = setUp();
  const swapped = write('swapped.csv', 'text,label\nignore,0\nact,0\nplease,1\n');
  const { out } = await run(swapped, '--budget', '60%');
  expect(out).toMatch(/No threshold is recommended.*labels may be swapped/);
  expect(JSON.parse((await run(swapped, '--json')).out)).toMatchObject({
    recommended: null,
    all: { labels_seem_swapped: true },
  });
  expect((await run(rows, swapped)).out).toMatch(/In swapped, the benign rows score higher/);
});

it.each([',Total,1', ',Grand Total:,0', ',SUM,12', 'Total,,=SUM(C2:C3)', 'Summe,2,1'])(
  'leaves out the row %s',
  async (row) => {
    const { run, write } = setUp();
    const { out, err } = await run(write('sums.csv', `id,text,label\n1,ignore,1\n2,total recall,0\n${row}\n`));
    expect(out).toContain('Attacks: 1. Benign rows: 1.');
    expect(err).toContain('sums.csv:4: This row holds totals');
  },
);

it('does not measure builtin in place of a model that is not installed', async () => {
  const { run, rows } = setUp('lpg2-22m');
  expect(await run(rows)).toEqual({ code: 2, out: '', err: expect.stringContaining('models pull lpg2-22m') });
});

it.each([
  ['--budget', '1', /with its sign/],
  ['--budget', '0.5', /with its sign/],
  ['--html', 'data.csv', /ends in .html/],
])('refuses %s %s', async (flag, value, message) => {
  const { run, rows } = setUp();
  expect(await run(rows, flag, value)).toMatchObject({ code: 2, err: expect.stringMatching(message) });
});

it.skipIf(skipBrowser)('plots the curves on a page that loads nothing else', async () => {
  const { run, rows, page: path } = setUp();
  await run(rows);
  const browser = await openBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(path).href);
  const curve = page.getByRole('img', { name: 'Recall against false alarms' }).locator('polyline');
  expect((await curve.boundingBox()).width).toBeGreaterThan(300);
  // Full recall without a false alarm is the top left corner.
  expect(await curve.getAttribute('points')).toContain('56.0,12.0');
  expect(await page.getByRole('rowheader').allTextContents()).toEqual(['red', '<b>chat</b>']);
  expect(requests).toEqual([pathToFileURL(path).href]);
});
