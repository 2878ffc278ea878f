import { textBefore } from '../span.js';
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
/** A variable that closes a call, whose result is then used. */
const LAST_ARGUMENT = /^[a-z_]{3,40}\)(?:\[\d|\.[a-z_]{3})/;
/** A YAML tag or alias, or a regular expression. */
const NOT_DATA = /^(?:![A-Za-z]{3,}|[*&][a-z][a-z_-]{2,}|\/[[(^\\].*\/[a-z]*)$/;
const PROGRAM =
  /\b(?:def|function|func|fn|class|interface) \w|\b(?:const|let|var) [\w{[]|\b(?:return|import) \S|\b(?:self|this)\.\w|\) ?(?:=>|->|\{|[;:]\r?$)|"""|^\s*\/?\*\*? /m;
const PROGRAM_REACH = 400;
/** Where code gets a secret from, or a call with a name or nothing between its brackets. */
const SOURCE =
  /env|conf|settings|\b(?:args|opt\w*|params|props|req\w*|vars?|self|this)\b|^(?:get|read|load)|[([](?:["']|$)/i;
/** An object that holds a program's settings, as in `process.env.KEY` or `var.db_password`. */
const SOURCE_OBJECT =
  /(?:^|\.)(?:env|environ|conf|config|cfg|settings|secrets|args|opts|options|params|props|req|request|vars?|local|data|module|self|this)\./i;
const PLAIN_WORDS = /^[A-Za-z][\w-]*(?:\.[\w-]+)*$/;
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

function continuesObject(text: string, lineStart: number): boolean {
  return /[{(,]\s*$/.test(textBefore(text, lineStart, 4));
}

/** Whether a value without quotes is set in an environment or a file of settings, where no word is a variable. */
export function isSetAsWritten(text: string, { start, text: value }: Value, operator: string): boolean {
  const line = lineBefore(text, start);
  const after = text.slice(start + value.length, start + value.length + 8);
  if (!PLAIN_WORDS.test(value) || SOURCE_OBJECT.test(value) || isInProgram(text, start)) return false;
  // With a space or a colon it may be a line of code that passes on a member of a like name.
  if (!operator.endsWith('=') && /\./.test(value) && speaksOfSecret(value.slice(value.lastIndexOf('.')))) return false;
  if (VARIABLE.test(line.slice(-90))) return /^(?:\s|$|\\n|["'`])/.test(after);
  const isIndentedCode = operator.includes(' =') && (/^\s/.test(line) || value.includes('.'));
  const endsLine = /^(?:[\r\n]|\\n|$| +#)/.test(after);
  return endsLine && isSetting(line) && !isIndentedCode && !continuesObject(text, start - line.length);
}

/** The syntax around a value decides, since a password may be spelt like anything. */
export function roleOf(text: string, { start, text: value }: Value, operator: string): Role {
  const line = lineBefore(text, start);
  const after = text.slice(start + value.length, start + value.length + 8);
  const endsLine = /^[)\]}]{0,3}(?:[\r\n]|\\n|$| +#)/.test(after) && (!/^[)\]}]/.test(after) || isSetting(line));
  const namesSource = isExpression(value) && (SOURCE.test(value) || speaksOfSecret(value));
  if (namesSource || (LAST_ARGUMENT.test(value) && line.includes('('))) return 'reference';
  if (VARIABLE.test(line.slice(-90)) && !/^[)\]]*,\r?\n/.test(after)) return 'literal';
  if (NOT_DATA.test(value)) return 'reference';

  const inProgram = isInProgram(text, start);
  const isSpaced = operator.includes(' =');
  const isInSettings = !inProgram && isSetting(line);
  if (isExpression(value)) {
    return isInSettings && endsLine && !isSpaced && !continuesObject(text, start - line.length)
      ? 'literal'
      : 'reference';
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
