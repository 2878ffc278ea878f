import { rewrittenView, type View } from './view.js';

const HEX = '[0-9a-fA-F]';
const FOLLOWING_BYTE = `%[89abAB]${HEX}`;
const ENTITIES: Record<string, string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: '\u00a0',
  commat: '@',
  period: '.',
};
/** Past this many characters, a regular expression makes up for the cost of calling it. */
const LONGEST_READ_BY_HAND = 24;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** JSON, Markdown, URL and HTML escapes. Each stands for exactly one UTF-16 unit. */
const ANY_ESCAPE = new RegExp(
  [
    String.raw`\\u${HEX}{4}|\\[nrt"'/\\_@.*+-]`,
    `%[0-7]${HEX}|%[cdCD]${HEX}${FOLLOWING_BYTE}|%[eE]${HEX}(?:${FOLLOWING_BYTE}){2}`,
    String.raw`&#\d{2,4};|&#[xX]${HEX}{2,4};|&(?:${Object.keys(ENTITIES).join('|')});`,
  ].join('|'),
  'g',
);
export const JSON_ESCAPE = /\\u[0-9a-fA-F]{4}|\\["/\\bfnrt]/g;
const ESCAPE_HERE = new RegExp(ANY_ESCAPE.source, 'y');
const UNFINISHED_HERE = new RegExp(
  String.raw`(?:\\(?:u${HEX}{0,3})?|%${HEX}?|%[c-eC-E]${HEX}(?:${FOLLOWING_BYTE})?(?:%[89abAB]?)?|&(?:#[xX]?${HEX}{0,4}|[a-z]{0,6}))$`,
  'y',
);

/** A backslash before a value's first character, where that is punctuation, belongs to the text around the value. */
export function startsWithStrayBackslash(text: string): boolean {
  return text[0] === '\\' && /^.[_@.*+-]/.test(text);
}

export function startsEscape(code: number): boolean {
  return code === 0x5c || code === 0x25 || code === 0x26;
}

/** The escape that starts at `index`, as written. */
export function escapeAt(text: string, index: number): string | undefined {
  ESCAPE_HERE.lastIndex = index;
  return ESCAPE_HERE.exec(text)?.[0];
}

/** Whether the text ends inside an escape that starts at `index`. */
export function isUnfinishedEscape(text: string, index: number): boolean {
  UNFINISHED_HERE.lastIndex = index;
  return UNFINISHED_HERE.test(text);
}

export function decodeEscape(written: string): string {
  const body = written.slice(1);
  if (written[0] === '\\') {
    return body.length > 1 ? String.fromCharCode(Number.parseInt(body.slice(1), 16)) : (CONTROLS[body] ?? body);
  }
  if (written[0] === '%') return Buffer.from(written.replaceAll('%', ''), 'hex').toString().charAt(0);
  const name = body.slice(0, -1);
  return ENTITIES[name] ?? String.fromCharCode(Number(`0${name.slice(1)}`));
}

/** Far quicker than a search for whole escapes, and most values have none. */
export function mayHaveEscapes(text: string): boolean {
  if (text.length > LONGEST_READ_BY_HAND) return /[\\%&]/.test(text);
  for (let index = 0; index < text.length; index++) if (startsEscape(text.charCodeAt(index))) return true;
  return false;
}

export function decode(text: string): string {
  return mayHaveEscapes(text) ? text.replace(ANY_ESCAPE, decodeEscape) : text;
}

export function escapesIn(text: string): string[] {
  return text.match(ANY_ESCAPE) ?? [];
}

/** Writes the punctuation and white space of `plain` with the escapes that `model` uses for them. */
export function escapeLike(model: string, plain: string): string {
  if (!mayHaveEscapes(model)) return plain;
  const escapes = new Map(escapesIn(model).map((written) => [decodeEscape(written), written]));
  return escapes.size === 0 ? plain : plain.replace(/[^A-Za-z0-9]/g, (char) => escapes.get(char) ?? char);
}

export type { View };

const sameOffset = (offset: number) => offset;

/** A text with its escapes decoded. */
export function decodedView(raw: string, escapes: RegExp = ANY_ESCAPE): View {
  return mayHaveEscapes(raw) ? rewrittenView(raw, escapes, decodeEscape) : { text: raw, rawOffset: sameOffset };
}
