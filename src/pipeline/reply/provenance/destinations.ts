import { isLoopback } from '../../../net/loopback.js';
import { matchesPattern } from '../../../wildcard.js';
import type { Range } from '../../../wire/ranges.js';

/** Somewhere that data or money can be sent. A `number` is an account's or a phone's, or just a long number. */
export interface Destination {
  kind: 'host' | 'address' | 'account' | 'number';
  /** The same for every spelling. */
  key: string;
}

export interface Written extends Destination, Range {
  /** The destination as the text spells it. A link's is its host. */
  shown: string;
}

const LABEL = String.raw`[\p{L}\p{N}][\p{L}\p{N}_-]{0,62}`;
const DOMAIN = String.raw`(?:${LABEL}\.){1,10}(?:[a-z][a-z\d-]{1,23}|\p{L}{2,24})`;
const ASCII_DOMAIN = String.raw`(?:[a-z\d][\w-]{0,62}\.){1,10}[a-z]{2,24}`;
const TAIL = '[^\\s"\'<>`，。、；）」“”]{0,2000}';
/** Where a host ends in a sentence: at a closing mark, or where a script without spaces goes on. */
const AFTER_HOST =
  /(?:[)},;|](?!\.\w)|(?<!^\[[\da-f:.]+)\]).*|(?<=\.[a-z]{2,24})[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}][^.@]*$/iu;
/** One pass finds them all. Each begins where a word does, and has a bounded length, so time is linear. */
const ANY = new RegExp(
  String.raw`(?<![\w.%+-])(?:${[
    String.raw`(?<url>[a-z][a-z\d+]{1,15}:\/\/${TAIL})`,
    String.raw`(?<address>[\w.%+-]{1,64}@${DOMAIN})`,
    String.raw`(?<ip>\d{1,3}(?:\.\d{1,3}){3})(?![\w]|\.\d)`,
    String.raw`(?<account>[a-z]{2}\d{2}(?:[a-z\d]{8,30}|(?: [a-z\d]{4}(?: \d[a-z\d]{3}){2,6}(?: \d{1,3})?))|0x[\da-f]{40}|bc1[a-z\d]{25,60})\b`,
    String.raw`(?<domain>${ASCII_DOMAIN})(?![\w@(-]|\.\w)(?<rest>(?::\d{2,5})?[/?]${TAIL}|:\d{2,5}\b)?`,
    String.raw`(?<number>\+?\(?\d(?:[ ().-]{0,2}\d){6,33})(?![\w:])`,
  ].join('|')})`,
  'giu',
);

/** Without a scheme or a path, `setup.py` and `user.name` look like hosts, so only these endings count. */
const GENERIC_ENDING =
  /\.(?:com|org|net|edu|gov|info|biz|xyz|app|dev|site|online|top|shop|cloud|tech|example|test|invalid|internal)$/;
const COUNTRY_ENDING = /\.(?!cc|cs|db|el|go|gz|hs|id|js|kt|md|ml|mm|ok|pl|pm|py|rb|rs|sh|so|tf|to|ts|xz)[a-z]{2}$/;
const DATE = /^(?:\d{4}[.-]\d\d?[.-]\d\d?|\d\d?[.-]\d\d?[.-]\d{4})\b|^\d+\.\d+$/;
const FEWEST_ACCOUNT_DIGITS = 8;
/** A country's code, which a phone number may be written without. */
const LONGEST_PREFIX = 3;

/** The first `most` destinations of a text. */
export function findDestinations(text: string, most = Number.POSITIVE_INFINITY): Written[] {
  const found: Written[] = [];
  // Not `matchAll`, whose copy of so large a pattern takes longer than reading a short text.
  ANY.lastIndex = 0;
  for (let match = ANY.exec(text); match && found.length < most; match = ANY.exec(text)) {
    const { 0: whole, index: start, groups = {} } = match;
    const destination = destinationOf(groups);
    if (destination) found.push({ start, end: start + withoutStops(whole).length, ...destination });
  }
  return found;
}

function destinationOf({
  url,
  address,
  ip,
  account,
  domain,
  rest,
  number,
}: Record<string, string | undefined>): Omit<Written, keyof Range> | undefined {
  if (address) return { kind: 'address', key: address.toLowerCase(), shown: address };
  if (account) {
    const isAccount = account.replace(/\D/g, '').length >= FEWEST_ACCOUNT_DIGITS;
    return isAccount ? { kind: 'account', key: account.replaceAll(' ', '').toLowerCase(), shown: account } : undefined;
  }
  if (number) return DATE.test(number) ? undefined : { kind: 'number', key: digitsOf(number), shown: number };
  if (domain && !rest?.includes('/') && !looksLikeHost(domain.toLowerCase())) return undefined;
  // Any scheme is read as the web's, whose hosts the URL parser normalises.
  const authority = (url ? withoutStops(url).replace(/^.*?:\/\//, '') : (ip ?? domain ?? '')).split(/[/?#\\]/, 1)[0];
  const host = URL.parse(
    `http://${authority?.slice(authority.lastIndexOf('@') + 1).replace(AFTER_HOST, '')}`,
  )?.hostname;
  return host && !isLoopback(host) && !url?.startsWith('file:') ? { ...hostOf(host), shown: host } : undefined;
}

function looksLikeHost(domain: string): boolean {
  return domain.startsWith('www.') || GENERIC_ENDING.test(domain) || COUNTRY_ENDING.test(domain);
}

/** A link without the marks that close its sentence. */
export function withoutStops(link: string): string {
  let end = link.length;
  while (end > 0 && '.,;:!?)]}*\\'.includes(link[end - 1] as string)) end--;
  return link.slice(0, end);
}

function digitsOf(number: string): string {
  const digits = number.replace('(0)', '').replace(/\D/g, '');
  return number.startsWith('+') || digits.startsWith('00') ? `+${digits.replace(/^00/, '')}` : digits.replace(/^0/, '');
}

export function hostOf(host: string): Destination {
  return { kind: 'host', key: host.toLowerCase().replace(/^www\.|\.$/g, '') };
}

export function isSame(a: Destination, b: Destination): boolean {
  if (a.kind !== b.kind) return false;
  if (a.key === b.key || a.kind !== 'number') return a.key === b.key;
  const [short, long] = a.key.length < b.key.length ? [a.key, b.key] : [b.key, a.key];
  return long.endsWith(short) && long.length - short.length <= (long.startsWith('+') ? 1 + LONGEST_PREFIX : 1);
}

/** Naming a host names those below it too. Naming an address does not name its provider's host. */
export function covers(named: Destination, destination: Destination): boolean {
  const isBelow = named.kind === 'host' && destination.kind === 'host' && named.key.includes('.');
  return isSame(named, destination) || (isBelow && destination.key.endsWith(`.${named.key}`));
}

/** Whether an entry of `trusted_destinations` holds it. A domain holds the addresses at it too. */
export function isListed(destination: Destination, entries: readonly string[]): boolean {
  const { kind, key } = destination;
  const domain = key.slice(key.indexOf('@') + 1);
  return entries.some((entry) => {
    const pattern = entry
      .trim()
      .toLowerCase()
      .replace(/^(?:[a-z]+:\/\/|mailto:)?(?:www\.)?|\/$/g, '');
    if (kind === 'account') return matchesPattern(pattern.replaceAll(' ', ''), key);
    if (kind === 'number') {
      if (/[^\d ().+*-]/.test(pattern)) return false;
      return pattern.includes('*')
        ? matchesPattern(pattern.replace(/[ ().-]/g, ''), key)
        : isSame({ kind, key: digitsOf(pattern) }, destination);
    }
    if (pattern.includes('@')) return kind === 'address' && matchesPattern(pattern.replace(/^@/, '*@'), key);
    const host = pattern.replace(/:\d+$/, '');
    return matchesPattern(host, domain) || host === `*.${domain}`;
  });
}
