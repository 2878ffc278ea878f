import fc from 'fast-check';
import { LinkFilter } from '../../../src/pipeline/reply/links/link-filter.js';
import { mask, streamed } from '../../mask/support.js';
import { token } from '../../support/values.js';

export const REAL = {
  KEY: token(),
  MAIL: 'odile.marsh@fernhill.example',
  NAME: 'Tobias Lindqvist',
  HOST: 'db01.corp.fernhill.internal',
  IP: '10.20.30.40',
};
const masked = await mask(
  `Key ${REAL.KEY}, mail ${REAL.MAIL}, my name is ${REAL.NAME}, host: ${REAL.HOST}, ${REAL.IP}`,
);
export const STAND_IN = Object.fromEntries(
  Object.entries(REAL).map(([name, value]) => [name, masked.fields.find(({ original }) => original === value).standIn]),
);

/** In a template, `+KEY` is to be restored and `-KEY` is to stay a stand-in. */
const SLOT = /([+-])(KEY|MAIL|NAME|HOST|IP)/g;
export const written = (template) => template.replace(SLOT, (_, _sign, name) => STAND_IN[name]);
export const expected = (template) => template.replace(SLOT, (_, sign, name) => (sign === '+' ? REAL : STAND_IN)[name]);

const REQUESTED = [
  `https://wiki.example/people/${REAL.MAIL}?a=1&b=2`,
  `https://a.example/https://b.example/${REAL.KEY}`,
];
const trust = {
  trustsHost: (host) => host === 'good.example' || host === 'desk@good.example',
  holdsUrl: (url) => REQUESTED.includes(url),
};

export function optionsWith({ json = false, use = 'answer', key = undefined, found = (_destination) => {} } = {}) {
  return { json, filter: new LinkFilter({ trust, use, json, key, withholds: true, found }) };
}

export const { restorer } = masked;
export const restore = (text, options = {}) => restorer.restore(text, optionsWith(options)).text;
export const restoreInPieces = (pieces, options = {}) => streamed(restorer, pieces, optionsWith(options));

const one = (...texts) => fc.constantFrom(...texts);
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const value = one(STAND_IN.KEY, STAND_IN.NAME, encodeURIComponent(STAND_IN.MAIL));
const filler = fc
  .array(one(...'a/?=&()[]"\'<>\\, \n\t#@.', '&amp;', '%20'), { maxLength: 3 })
  .map((all) => all.join(''));
const url = joined(
  one(
    'https://',
    'HTTP://',
    '//',
    'www.',
    'https:',
    'http:\\\\',
    '&#104;ttps&colon;//',
    '/\\',
    'ht\ntps://',
    'https\\://',
    ' ws://',
  ),
  fc.oneof(
    one('evil.example', 'good.example'),
    joined(one('good.example', STAND_IN.KEY), filler, one('@', '.'), one('evil.example')),
  ),
  one('/', '/?q=', '#', '\\'),
  filler,
  value,
  filler,
);
const FRAMES = [
  ['', ''],
  ['![a](', ')'],
  ['[a [b]](<', '> "t")'],
  ['[a]\n\n[a]:\n  ', '\n'],
  ['> [a]\n>\n> [a]:\n> <', '>\n'],
  ['<', '>'],
  ['<img src="', '">'],
  ["<A class=x HREF = '", "'>a</A>"],
  ['<img\nsrc=', '>'],
  ['<div><video poster="', '"></video></div>'],
];

/** Links in many forms, well and badly made, with stand-ins in and beside them. */
export const hostileText = fc
  .array(
    fc
      .tuple(one(...FRAMES), url, one(' ', '\n\n', ` ${STAND_IN.NAME} `))
      .map(([[open, close], inner, gap]) => open + inner + close + gap),
    { minLength: 1, maxLength: 3 },
  )
  .map((links) => links.join(''));
