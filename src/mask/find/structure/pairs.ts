import { NAME_KEYS, VALUE_KEYS } from '../../../wire/json-labels.js';
import { eachMatch, textBefore } from '../span.js';
import { changedTo } from './changes.js';
import { isTelling, type LabelledValue } from './labels.js';
import { quotedAt, type Scalar } from './scalars.js';

const KEY = `(?:(${NAME_KEYS})|${VALUE_KEYS})`;
/** The search starts at the sign, as that is quickest. */
const HAS_VALUE = /[:=>](?:(?<=(?:value|default)["']?[ \t]{0,30}.|key>)|(?<=key=)")/i;
const TOKEN = new RegExp(
  [
    String.raw`(?<![\w.])${KEY}["']?[ \t]{0,30}(?:=>|[:=](?!=))[ \t]{0,30}`,
    `<(?:(${NAME_KEYS})|${VALUE_KEYS}|string)>`,
    // What opens or closes a record: a brace, a tag, or a YAML key with nothing after it.
    String.raw`[{}]|<\w|:[ \t]{0,8}\r?\n`,
  ].join('|'),
  'gi',
);
/** The name of the record that opens next, as in `variable "db_password" {` or `"db_password": {`. */
const OWNER = /(?<![\w.-])([\w.-]{1,64})["']?[ \t]{0,30}[:=]?[ \t]?$/;
const NUMBER = /\d[\d.-]{0,40}(?=[,}]?(?:\s|$)|,["']|\}[,\]])/y;
const WORD = /\S{1,4096}/y;
const REST_OF_LINE = /\S{1,4096}(?:(?<!,) [^\s#]\S{0,40}){0,7}(?=[ \t]{0,8}(?:[\r\n]|$)| +#)/y;
const FLOW_ITEM = /[^\s,}]{1,200}(?= ?\}(?:\r?\n|$))/y;
const BARE_NAME = /[\w.-]{1,64}/y;
const NOT_DATA =
  /^(?:[{[(]|\[\]|\{\}|[|>][+-]?|[a-z_]+(?:\.[a-z_]+)*(?:[;,]|\.[a-z_]+|\(.*\)[;,]?))$|^[{[]["']| .*[,;{(]$/i;
const ELEMENT_TEXT = /[^<\n]{1,4096}(?=<\/)/y;
const LABEL = /^[\p{L}_/][\p{L}\d _.:/'-]{0,99}$/u;
/** How far apart the two halves of a pair may be, with other fields and line prefixes between them. */
const REACH = 500;

function matchAt(pattern: RegExp, text: string, start: number): Scalar | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? { start, end: pattern.lastIndex, next: pattern.lastIndex } : undefined;
}

/** Without quotes a value is data if it is a number, ends a line of YAML or is a command's parameter. Else it is code. */
function scalarAfter(token: string, text: string, index: number): Scalar | undefined {
  if (token[0] === '<') return matchAt(ELEMENT_TEXT, text, index);
  const quoted = quotedAt(text, index);
  if (quoted) return quoted;
  const number = matchAt(NUMBER, text, index);
  if (number || !/^\w+: +$|Value=$/.test(token)) return number;
  const isInFlow = text.endsWith(', ', index - token.length);
  const bare = matchAt(token.endsWith('=') ? WORD : isInFlow ? FLOW_ITEM : REST_OF_LINE, text, index);
  return bare && !NOT_DATA.test(text.slice(index, bare.end)) ? bare : undefined;
}

/**
 * Values that are named by another field of their record, in either order, or by the record's own name. The syntax
 * may be that of JSON, YAML, XML, HCL or code, so this follows keys and brackets and parses none of them.
 */
export function pairedValues(text: string): LabelledValue[] {
  const found: LabelledValue[] = [];
  if (!HAS_VALUE.test(text)) return found;
  let name: { label: string; at: number; used: boolean } | undefined;
  let openedAt: number | undefined;
  const outer: { name?: typeof name; openedAt?: number | undefined }[] = [];
  /** A value that came before any name. */
  let waiting: Scalar | undefined;
  const add = (label: string, value: Scalar) => {
    if (!LABEL.test(label) || !isTelling(label)) return;
    for (const scalar of [value, changedTo(text, value.next)])
      if (scalar && scalar.end > scalar.start) found.push({ label, start: scalar.start, end: scalar.end });
  };

  eachMatch(TOKEN, text, ({ 0: token, 1: nameKey, 2: nameTag, index }, end) => {
    if (token.length <= 2 || token[0] === ':') {
      // A record goes on after a block inside it, such as a variable's validation.
      if (token === '{') outer.push({ name, openedAt });
      const opened = token[0] === '<' ? undefined : index;
      ({ name, openedAt } = token === '}' ? (outer.pop() ?? {}) : { name: undefined, openedAt: opened });
      waiting = undefined;
      return;
    }
    // A dash opens the next record of a YAML list.
    if (text.endsWith('- ', index)) name = waiting = undefined;
    const isName = nameKey !== undefined || nameTag !== undefined;
    const scalar = scalarAfter(token, text, end) ?? (isName ? matchAt(BARE_NAME, text, end) : undefined);
    if (!scalar) return;
    TOKEN.lastIndex = scalar.next;
    if (isName) {
      const label = text.slice(scalar.start, scalar.end);
      // A record may have a name and a key, of which one says what it holds.
      const isSameRecord = name && !name.used && index - name.at < REACH && !text.slice(name.at, index).includes('- ');
      if (isSameRecord && !isTelling(label)) return;
      const value = waiting && index - waiting.next < REACH ? waiting : undefined;
      const content = text[scalar.next] === '>' ? matchAt(ELEMENT_TEXT, text, scalar.next + 1) : undefined;
      if (value) add(label, value);
      if (content) add(label, content);
      name = { label, at: scalar.next, used: value !== undefined };
      waiting = undefined;
    } else if (name && index - name.at < REACH) {
      // A diff shows two values for one name.
      add(name.label, scalar);
      name.used = true;
    } else {
      if (openedAt !== undefined && index - openedAt < REACH)
        add(OWNER.exec(textBefore(text, openedAt, 80))?.[1] ?? '', scalar);
      waiting = scalar;
    }
  });
  return found;
}
