import { textBefore } from '../span.js';
import { quotedAt } from '../structure/scalars.js';
import { isPlaceholder } from './secret-values.js';

/** What follows a secret's name. */
export interface Value {
  start: number;
  text: string;
  quoted: boolean;
}

const LOOK_BACK = 200;
const ESCAPED_QUOTES = /\\"((?:[^"\\\n]|\\[^"]){1,4096})\\"/y;
const LONGEST_RUN = 4096;
const RUN = new RegExp(String.raw`[^\s\u3000-\udfff\uff00-\uff0f\uff1a-\uff1f]{1,${LONGEST_RUN}}`, 'y');
const CODE_AFTER_STRING = /^"?[)\]}]*(?:[,;&][A-Za-z_]{2,40}(?:[=:(]|$)|[.+][a-z_]{2}|\\[nr]|<\/)/;
const REST_OF_BASE64 = /[\w+/=-]*/y;
/** The next field of a connection string. Otherwise & and ; may be part of a password. */
const NEXT_FIELD =
  /[;&,](?:[A-Z]?[a-z]{2,20}|[A-Z]{3,20})(?:[_-]?(?:[A-Z]?[a-z]{1,20}|[A-Z]{2,20})){0,4}=|;[A-Z][a-z]+$/;
const MARKUP = /<\/[A-Za-z][\w:.-]*>|<br ?\/?>/;

/** The part of the line before `index`, as far back as is looked. */
export function lineBefore(text: string, index: number): string {
  const before = textBefore(text, index, LOOK_BACK);
  return before.slice(before.lastIndexOf('\n') + 1);
}

function quotedValueAt(text: string, index: number): Value | undefined {
  ESCAPED_QUOTES.lastIndex = index;
  const escaped = ESCAPED_QUOTES.exec(text)?.[1];
  const string = quotedAt(text, /^[bru]["']/.test(text.slice(index, index + 2)) ? index + 1 : index);
  const start = escaped ? index + 2 : string?.start;
  if (start === undefined) return undefined;
  const inner = escaped ?? text.slice(start, string?.end);
  return { start: start + inner.length - inner.trimStart().length, text: inner.trim(), quoted: true };
}

/** A value without quotes may hold any character, and ends where whatever holds the assignment goes on. */
function bareLength(run: string, line: string): number {
  const isOpen = (quote: string) => line.length === LOOK_BACK || line.includes(quote);
  const isInString = isOpen('"') || isOpen("'") || isOpen('\\n');
  const ends = [
    ...['"', "'", '`'].map((quote) => run.search(isOpen(quote) ? `\\\\{0,7}${quote}` : `${quote}\\W{0,3}$`)),
    run.search(isInString ? /\\[nrt]/ : /\\[nr](?:$|\\n|[A-Za-z_]{3,40}[=:])/),
    run.search(isOpen('<') ? /</ : MARKUP),
    run.search(/[?&][\w-]+=$/.test(line) ? /&/ : NEXT_FIELD),
  ];
  let end = Math.min(run.length, ...ends.filter((index) => index >= 0));
  if (isPlaceholder(run.slice(0, end))) return 0;
  while (end > 0 && '.,;:)]}'.includes(run.charAt(end - 1))) end--;
  return end;
}

export function valueAt(text: string, index: number): Value | undefined {
  RUN.lastIndex = index;
  const run = RUN.exec(text)?.[0] ?? '';
  const line = lineBefore(text, index);
  const quoted = quotedValueAt(text, index);
  // A generated password may begin with a quote and hold another, and then more of it follows.
  const rest = quoted && /^[^"'`<]*[=:] ?$/.test(line) ? run.slice(quoted.start + quoted.text.length + 1 - index) : '';
  if (quoted && (!/\w/.test(rest) || CODE_AFTER_STRING.test(rest))) return quoted;
  let end = index + bareLength(run, line);
  REST_OF_BASE64.lastIndex = end;
  if (end - index === LONGEST_RUN && REST_OF_BASE64.test(text)) end = REST_OF_BASE64.lastIndex;
  // A cookie's name is no secret.
  const start = index + (/cookie\W{1,4}$/i.test(line.slice(-10)) ? run.indexOf('=') + 1 : 0);
  return end > start ? { start, text: text.slice(start, end), quoted: false } : undefined;
}
