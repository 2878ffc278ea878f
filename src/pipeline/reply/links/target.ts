import { decode } from '../../../mask/text/escapes.js';
import type { Range } from '../../../wire/ranges.js';
import { splice } from '../../../wire/splice.js';
import type { Link } from './link.js';

/** A URL that has not named its host by here is not trusted. */
const LONGEST_HEAD = 2048;
const STARTS = ['http:', 'https:', 'ws:', 'wss:', 'ftp:', 'mailto:', '//', 'www.'];
const IGNORED = /[\0- ]/g;
/** What comes before the URL in `<meta http-equiv="refresh">`. */
const REFRESH = /^\d[\d.]*[;,]?(?:url=)?["']?/;
const PLAIN_START = /^\s*(?:(?:(?:https?|wss?|ftp):)?(?:\\?\/){2}|(?=www\.))/i;
const AUTHORITY_END = /\\?\/|[?#]/;
const HOST = /^(?:\[[\da-f:.]+\]|[\p{L}\p{M}\p{N}_%-]+(?:\.[\p{L}\p{M}\p{N}_%-]+)*)/iu;
const PLAIN_USER = /^[\w.~%:+${}-]*$/;
/** After a host, these could make more of it: an escape, or a dot of any width with a further label. */
const MORE_HOST = /[&%]|\\(?![nrt"'])|[.。．｡][^\s!-/:-@[-`{-~]/;

/** Where a URL leads. `name` is missing where two programs could read two hosts. */
export interface Host {
  name: string | undefined;
  /** Where it stands in the link's text, if that is sure enough for a value that is the host itself. */
  range?: Range;
}

/** Undefined until enough of it has arrived. An escape in the scheme can only be there to hide one. */
export function isWebUrl({ text, complete, overflowed }: Link): boolean | undefined {
  const head = text.slice(0, LONGEST_HEAD).replace(IGNORED, '').toLowerCase().replace(REFRESH, '');
  const escapeAt = head.search(/[&\\]/);
  const lead = escapeAt < 0 ? head : head.slice(0, escapeAt);
  if (STARTS.some((start) => lead.startsWith(start))) return true;
  if (!STARTS.some((start) => start.startsWith(lead))) return false;
  if (escapeAt >= 0 || overflowed || text.length > LONGEST_HEAD) return true;
  return complete ? false : undefined;
}

/** Undefined until the host has ended, and `none` for what only looks like the start of a URL, such as `//TODO`. */
export function hostOf(link: Link): Host | 'none' | undefined {
  const text = link.text.slice(0, LONGEST_HEAD);
  const isWhole = link.ended && text === link.text;
  const isFinal = link.complete || text.length === LONGEST_HEAD;
  const start = PLAIN_START.exec(text)?.[0].length;
  const isMarkup = ['inline', 'reference', 'attribute', 'css'].includes(link.form);
  if (start === undefined) {
    if (!isFinal) return undefined;
    return isMarkup || !isWhole || /[./\\]/.test(text) ? { name: undefined } : 'none';
  }
  const length = text.slice(start).search(AUTHORITY_END);
  if (length < 0 && !isWhole) return isFinal ? { name: undefined } : undefined;
  const authority = text.slice(start, length < 0 ? undefined : start + length);
  const hasScheme = text.slice(0, start).includes(':');
  if (!isMarkup && !hasScheme && !authority.includes('.')) return 'none';

  const hostStart = start + authority.lastIndexOf('@') + 1;
  const host = HOST.exec(text.slice(hostStart, start + authority.length))?.[0];
  if (host === undefined || !hasPlainUser(link, { start, end: hostStart - 1 })) return { name: undefined };
  const bracket = host.startsWith('[') ? 1 : 0;
  const range = { start: hostStart + bracket, end: hostStart + host.length - bracket };
  const rest = text.slice(hostStart + host.length, start + authority.length).replace(/^:\d*/, '');
  // A browser reads a host on through spaces, line breaks and signs. Outside markup, they lead on to prose.
  const goesOn = isMarkup
    ? MORE_HOST.test(rest) || (link.encloses ? /\S/ : /^[\t\n\r]+\S/).test(rest)
    : MORE_HOST.test(rest.replace(/ .*/s, ''));
  if (!goesOn) return { name: URL.parse(`http://${host}`)?.hostname, range };
  const isBeforeCode = link.form === 'bare' && /^["'`][),;\]]/.test(rest);
  return { name: undefined, range: isBeforeCode ? range : undefined };
}

/** A password may hold any sign. In the model's own text, one could end the URL early for some readers. */
function hasPlainUser({ text, values }: Link, user: Range): boolean {
  const ranges = [...values.values()];
  const chars = text.slice(user.start, Math.max(user.start, user.end)).split('');
  return chars.every((char, index) => {
    const at = user.start + index;
    return PLAIN_USER.test(char) || (/\S/.test(char) && ranges.some(({ start, end }) => start <= at && at < end));
  });
}

export function isMail({ text }: Link): boolean {
  return /^\s*mailto:/i.test(text);
}

/** Everyone whom a `mailto:` link writes to, or undefined where an escape could hide one. */
export function recipientsOf(text: string): string[] | undefined {
  const [path = '', ...query] = text.replace(/^\s*mailto:/i, '').split('?');
  const fields = decode(query.join('?')).split('&');
  if (fields.some((field) => field !== '' && !/^[a-z-]+=/i.test(field))) return undefined;
  const copies = fields.flatMap((field) => /^(?:to|cc|bcc)=(.*)/is.exec(field)?.[1] ?? []);
  return [decode(path), ...copies].flatMap((list) => list.split(/[,;]/)).flatMap((one) => one.trim() || []);
}

/** The host or address as the model wrote it, which holds no real value. */
export function writtenDestination(link: Link): string | undefined {
  if (link.overflowed && link.values.size === 0) return undefined;
  const edits = [...link.values].map(([{ written }, range]) => ({ ...range, text: written }));
  const written = splice(link.overflowed ? link.text.slice(0, edits.at(-1)?.end) : link.text, edits);
  if (isMail(link)) return recipientsOf(written)?.join(',').slice(0, 255);
  const url = decode(written.replace(/[\t\n\r]/g, '')).replace(/^\s*(?:[a-z]+:)?[/\\]*/i, '');
  return HOST.exec(url.replace(/[/\\?#].*/s, '').replace(/^.*@/s, ''))?.[0]
    .slice(0, 255)
    .toLowerCase();
}
