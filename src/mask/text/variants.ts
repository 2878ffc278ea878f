import { decodedView } from './escapes.js';
import { rewrittenView, type View } from './view.js';

/** HTML names an accented letter by its base and its accent, as in `&uuml;`. */
const ACCENTS: Record<string, string> = {
  grave: '\u0300',
  acute: '\u0301',
  circ: '\u0302',
  tilde: '\u0303',
  uml: '\u0308',
  ring: '\u030a',
  caron: '\u030c',
  cedil: '\u0327',
  ogon: '\u0328',
};
const NAMED: Record<string, string> = {
  szlig: 'ß',
  aelig: 'æ',
  AElig: 'Æ',
  oelig: 'œ',
  OElig: 'Œ',
  oslash: 'ø',
  Oslash: 'Ø',
  lstrok: 'ł',
  Lstrok: 'Ł',
  eth: 'ð',
  ETH: 'Ð',
  thorn: 'þ',
  THORN: 'Þ',
  rsquo: '’',
};
const ENTITY = `&(?:[A-Za-z](?:${Object.keys(ACCENTS).join('|')})|${Object.keys(NAMED).join('|')});`;
const ENTITIES = new RegExp(ENTITY, 'g');

/** Arabic, Persian, Devanagari and full-width digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0xff10];
const OTHER_DIGIT = '\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\uff10-\uff19';
const OTHER_DIGITS = new RegExp(`[${OTHER_DIGIT}]`, 'g');
const DIGIT = `[0-9${OTHER_DIGIT}]`;
const DASH = /[\u2010-\u2013\u2212\uff0d]/;
const SPACE = /[\u00a0\u2002-\u200a\u202f\u3000]/;
const INVISIBLE = /[\u00ad\u200b-\u200d\u2060\ufeff]/;
/** Spreadsheets and data frames write a long whole number as a fraction. */
const EMPTY_FRACTION = String.raw`\.0(?<=\d{7}\.0)(?!\w|\.\d)`;

const VARIANT = new RegExp(
  [
    ENTITY,
    `[${OTHER_DIGIT}]`,
    // Elsewhere a dash or a wide space is punctuation, and tells the tagger something.
    `(?<=${DIGIT}|\\))(?:${DASH.source}|${SPACE.source})(?=${DIGIT}|\\()`,
    `(?<=[\\w@.-])${INVISIBLE.source}{1,4}(?=[\\w@.-])`,
    '(?<=\\w)[\uff20\uff0e\u2010\u2011](?=\\w)',
    '[A-Za-z\u0370-\u052f][\u0300-\u036f]{1,3}',
    EMPTY_FRACTION,
  ].join('|'),
  'g',
);
/** Far quicker to rule out than the whole pattern. */
const MAY_VARY = new RegExp(
  `[&.\u00a0-\uffff](?:${[
    `(?<=[\u0300-\u036f${OTHER_DIGIT}\u2010\u2011\uff0e\uff20]|${INVISIBLE.source})`,
    `(?<=[\\d)](?:${DASH.source}|${SPACE.source}))`,
    String.raw`(?<=&)\w{3,7};|(?<=\d{7}\.)0`,
  ].join('|')})`,
);

function letterOf(entity: string): string {
  const name = entity.slice(1, -1);
  return NAMED[name] ?? `${name[0]}${ACCENTS[name.slice(1)]}`.normalize();
}

function zeroOf(digit: string): number | undefined {
  return ZEROS.find((zero) => digit.charCodeAt(0) >= zero && digit.charCodeAt(0) <= zero + 9);
}

function plainOf(written: string): string {
  if (written[0] === '&') return letterOf(written);
  if (written === '.0' || INVISIBLE.test(written)) return '';
  if (DASH.test(written)) return '-';
  const zero = zeroOf(written);
  return zero ? String(written.charCodeAt(0) - zero) : written.normalize('NFKC');
}

/** The text as a person reads it: without escapes, and with one way to write each letter, digit and separator. */
export function plainView(raw: string): View {
  const decoded = decodedView(raw);
  const isPlainAscii = !/[&\u00a0-\uffff]/.test(decoded.text) && !decoded.text.includes('.0');
  if (isPlainAscii || !MAY_VARY.test(decoded.text)) return decoded;
  const plain = rewrittenView(decoded.text, VARIANT, plainOf);
  return { text: plain.text, rawOffset: (offset) => decoded.rawOffset(plain.rawOffset(offset)) };
}

export function withPlainLetters(value: string): string {
  return value.includes('&') ? value.replace(ENTITIES, letterOf) : value;
}

/** Changes a number as if it had ASCII digits and no empty fraction, and writes the result as the number was written. */
export function asPlainNumber(value: string, change: (plain: string) => string): string {
  const fraction = /\d{7}\.0$/.test(value) ? '.0' : '';
  const zero = zeroOf(value.match(OTHER_DIGITS)?.[0] ?? '0');
  const changed = change(value.slice(0, value.length - fraction.length).replace(OTHER_DIGITS, plainOf));
  return (zero ? changed.replace(/\d/g, (digit) => String.fromCharCode(zero + Number(digit))) : changed) + fraction;
}
