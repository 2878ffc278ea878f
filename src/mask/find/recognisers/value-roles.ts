import { prefixLength } from '../structure/line-prefixes.js';
import { lineBefore, type Value } from './assigned-values.js';
import { speaksOfSecret } from './secret-names.js';
import { looksRandom } from './secret-values.js';

/** Whether a value without quotes stands for itself, stands for something else, or may do either. */
export type Role = 'literal' | 'reference' | 'unsure';

const NAME = String.raw`[A-Za-z_$#][\w$]{0,40}`;
/** A member, a call or an index, perhaps cut short at a space or a quote. */
const EXPRESSION = new RegExp(
  String.raw`^[!&*(@[{]{0,3}${NAME}(?:(?:(?:[?!]?\.|->|::)${NAME})+[!?]?(?:$|[([<,;)|&?])|[([<])`,
);
const WORDS = /^(?:[a-z]+|[A-Z][a-z]+|[A-Z]+)?(?:[A-Z][a-z]{2,}|Of|Id|Or|To|By)*(?:[A-Z]{2,4})?\d{0,4}$/;
/** In a program, a value that opens with a bracket or an operator is no literal either. */
const OPERATOR_FIRST = /^[([{&*!|>/~<=`"'-]/;
/** A YAML tag or alias, or a regular expression. */
const NOT_DATA = /^(?:![A-Za-z]{3,}|[*&][a-z][a-z_-]{2,}|\/[[(^\\].*\/[a-z]*)$/;
const PROGRAM =
  /\b(?:def|function|func|fn|class|interface) \w|\b(?:const|let|var) [\w{[]|\b(?:return|import) \S|\b(?:self|this)\.\w|\) ?(?:=>|->|\{|[;:]\r?$)|"""|^\s*\/?\*\*? /m;
const PROGRAM_REACH = 400;
/** Where code gets a secret from, or a call with a name or nothing between its brackets. */
const SOURCE =
  /env|conf|settings|\b(?:args|opt\w*|params|props|req\w*|vars?|self|this)\b|^(?:get|read|load)|[([](?:["']|$)/i;
/** An environment variable is set in the same way in a file, a shell and a container. */
const VARIABLE = /(?:^|[^\w.(])[A-Z][A-Z\d_]{2,80}=$|^ENV \w+ $/;

export function isInProgram(text: string, index: number): boolean {
  return PROGRAM.test(text.slice(Math.max(0, index - PROGRAM_REACH), index + PROGRAM_REACH));
}

/** Code is made of words, and a generated password that happens to hold a dot or a bracket is not. */
export function isExpression(value: string): boolean {
  const head = EXPRESSION.exec(value)?.[0];
  if (head === undefined) return false;
  const names =
    value
      .slice(0, 200)
      .split(/(?<=[([])["']/, 1)[0]
      ?.match(/[A-Za-z\d]+/g) ?? [];
  const isWords = names.every((name) => WORDS.test(name));
  return isWords && /[A-Za-z][a-z]{2}|[A-Z]{4}/.test(head) && !/[#%^~\\]|[@$]\W/.test(value.slice(head.length));
}

/** Whether a program could mean the value as code, though it is no plain expression. */
export function mayBeCode(value: string): boolean {
  return OPERATOR_FIRST.test(value) || EXPRESSION.test(value);
}

export function isLikelyCode(value: string): boolean {
  return mayBeCode(value) && (/\w[([]|^[([{]/.test(value) || !looksRandom(value));
}

/** Whether the name is all that its line holds before the value. */
export function isSetting(line: string): boolean {
  return /^\s*(?:- )?[\w.-]+\s*[=:]\s*$/.test(line.slice(prefixLength(line)));
}

/** The syntax around a value decides, since a password may be spelt like anything. */
export function roleOf(text: string, { start, text: value }: Value, operator: string): Role {
  const line = lineBefore(text, start);
  const after = text.slice(start + value.length, start + value.length + 8);
  const endsLine = /^[)\]}]{0,3}(?:[\r\n]|\\n|$| +#)/.test(after) && (!/^[)\]}]/.test(after) || isSetting(line));
  const namesSource = isExpression(value) && (SOURCE.test(value) || speaksOfSecret(value));
  if (namesSource) return 'reference';
  if (VARIABLE.test(line.slice(-90)) && !/^[)\]]*,\r?\n/.test(after)) return 'literal';
  if (NOT_DATA.test(value)) return 'reference';

  const inProgram = isInProgram(text, start);
  const isSpaced = operator.includes(' =');
  const isInSettings = !inProgram && isSetting(line);
  if (isExpression(value)) {
    const continuesObject = /[{(,]\s*$/.test(text.slice(Math.max(0, start - line.length - 4), start - line.length));
    return isInSettings && endsLine && !isSpaced && !continuesObject ? 'literal' : 'reference';
  }
  if (inProgram && mayBeCode(value)) return isLikelyCode(value) ? 'reference' : 'unsure';
  // Code passes on a variable of a like name.
  if (/^[A-Za-z_$-]+$/.test(value) && speaksOfSecret(value)) return 'unsure';
  const isNoVariable = !inProgram && !line.includes('(') && /[^\w$'’-]/.test(value);
  if (isSpaced) return isInSettings && endsLine ? 'literal' : 'unsure';
  if (operator.endsWith('='))
    return endsLine || isNoVariable || /^(?:\.(?:[\r\n]|$)|[ ;&])/.test(after) ? 'literal' : 'unsure';
  return endsLine || (isInSettings && isNoVariable) ? 'literal' : 'unsure';
}
