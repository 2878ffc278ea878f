import { commonRank } from '../../tagger/lexicon.js';
import { factsOf } from '../../tagger/model.js';
import { isInSourceCode } from '../code-context.js';
import { anyOf, type Recogniser } from '../span.js';
import { prefixLength } from '../structure/line-prefixes.js';
import { lineBefore, type Value, valueAt } from './assigned-values.js';
import { eachSecretName, isHarmlessSuffix, isSecret, type SecretKind, speaksOfSecret } from './secret-names.js';
import { looksRandom } from './secret-values.js';

/** From a keyword to its value in settings or code. */
const ASSIGNMENT = new RegExp(
  [
    // The rest of the name, and what closes it.
    String.raw`([\w-]{0,24})(?:\\{0,3}["'\x60]\]?|\*\*)?`,
    // A type annotation.
    String.raw`(?:: ?(?:str|string|String|&str)(?= ?=))?[ \t]{0,20}`,
    String.raw`(?::=|(?<=[ "'])=>|=>(?=[ "'])|=(?!=)|(?<=\w)=(?!==?["']?[\w.-]{0,80}["']?[):;,]{0,3}(?:\s|$))|:(?!:)(?:\*\*)?|：`,
    // An XML element, or a second argument.
    String.raw`|>(?=[^\s<][^\n<]{0,200}</)|(?<=["']),(?= ?["']))[ \t]{0,20}`,
  ].join(''),
  'y',
);
/** From a keyword to its value in a sentence or a command: at once, after a verb, or after a few more words. */
const STATEMENTS = [
  / \(?|['’]s |\s?[是为為は는은][:：]?\s?|(?<=[\u3000-\ud7af])(?=\w)/y,
  /s?(?: [\w.@'-]{1,40}){0,6}?(?:,? (?:is|was|be|to|as|ist|est|es|é|è)(?: now| still)?:?|:)\s{1,2}/y,
  /(?: [\w.@'-]{1,40}){1,4}? \(/y,
];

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
const PHRASE = /[\p{L}\d]{1,40}(?: [\p{L}\d]{1,40}){1,7}(?=\r?\n|$)/uy;
const ELEMENT_TEXT = /[^\n<]{1,201}/y;

const UNLIKE_A_WORD = /\d\D*[A-Za-z]|[A-Za-z][^A-Za-z]*\d|^\d{3,}$|[A-Za-z][@#$%^&*!][A-Za-z]/;
/** Such as 12-character, 90d or SHA-256. */
const MEASURE = /^\d+-?[a-z]{1,10}$|^(?:sha|md|aes|rsa|base|utf|v)-?[\d.]+$|^rfc-?\d|^(?:19|20)\d\d$/i;
/** What a password may be said to be, rather than what it is. Participles are told by their verb. */
const STATE = new RegExp(
  `^(?:un|in)?${anyOf(`wrong right correct strong(?:er)? weak(?:er)? short(?:er)? long(?:er)? simple complex blank empty
    valid safe secure reset stuck known below above there here ready great unique random similar different identical
    crack work(?:ing)? log[io]n change expir(?:e|ing) missing failing changing broken forgotten stolen hidden shown given
    written lost gone fine okay good easy hard same still also always never just only very really already again that
    this what something nothing mandatory necessary temporary sensitive case-sensitive visible available present absent
    acceptable sufficient complete obsolete insensitive authenticate plaintext cleartext private public optional
    being sent kept used been too not now set bad old out`)}$`,
  'i',
);

function isInProgram(text: string, index: number): boolean {
  return PROGRAM.test(text.slice(Math.max(0, index - PROGRAM_REACH), index + PROGRAM_REACH));
}

/** Code is made of words, and a generated password that happens to hold a dot or a bracket is not. */
function isExpression(value: string): boolean {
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

/** Whether a value without quotes stands for itself, stands for something else, or may do either. */
function roleOf(text: string, value: Value, operator: string): 'literal' | 'reference' | 'unsure' {
  const line = lineBefore(text, value.start);
  const after = text.slice(value.start + value.text.length, value.start + value.text.length + 8);
  const isCall = /[([]/.test(value.text);
  // An environment variable is set in the same way in a file, a shell and a container, and no expression may follow.
  if (/(?:^|[^\w.(])[A-Z][A-Z\d_]{2,80}=$/.test(line.slice(-90)) && !/^,\r?\n/.test(after))
    return isExpression(value.text) && (isCall || /env|config|settings/i.test(value.text) || speaksOfSecret(value.text))
      ? 'reference'
      : 'literal';
  if (isExpression(value.text) || NOT_DATA.test(value.text)) return 'reference';
  const inProgram = isInProgram(text, value.start);
  const mayBeCode = OPERATOR_FIRST.test(value.text) || EXPRESSION.test(value.text);
  if (inProgram && mayBeCode)
    return /\w[([]|^[([{]/.test(value.text) || !looksRandom(value.text) ? 'reference' : 'unsure';
  if (/^[A-Za-z_$-]+$/.test(value.text) && speaksOfSecret(value.text)) return 'unsure';
  const endsLine = /^(?:[\r\n]|\\n|$| +#)/.test(after);
  if (operator.includes(' =')) return !inProgram && endsLine && isSetting(line) ? 'literal' : 'unsure';
  if (operator.endsWith('='))
    return endsLine || /^(?:\.(?:[\r\n]|$)|[ ;&])/.test(after) || !/^[\w$]+$/.test(value.text) ? 'literal' : 'unsure';
  return endsLine || (!inProgram && /[^\w$'’-]/.test(value.text) && isSetting(line)) ? 'literal' : 'unsure';
}

/** Whether the name is all that its line holds before the value. */
function isSetting(line: string): boolean {
  return /^\s*(?:- )?[\w.-]+\s*[=:]\s*$/.test(line.slice(prefixLength(line)));
}

/** A pass phrase in a file of settings, where another setting is next to it. */
function phraseAt(text: string, start: number): Value | undefined {
  PHRASE.lastIndex = start;
  const phrase = PHRASE.exec(text)?.[0];
  if (!phrase || !isSetting(lineBefore(text, start)) || isInProgram(text, start)) return undefined;
  const words = phrase.split(' ');
  const isSentence = words.some((word) => /^(?:the|an?|of|to|for|is|in|as|if|or|not|see|same|your?|I)$/i.test(word));
  return isSentence || /\d/.test(words[0] as string) ? undefined : { start, text: phrase, quoted: true };
}

function assignedValue(text: string, kind: SecretKind, from: number): Value | undefined {
  ASSIGNMENT.lastIndex = from;
  const [operator, suffix = ''] = ASSIGNMENT.exec(text) ?? [];
  if (!operator || !isHarmlessSuffix(suffix)) return undefined;
  const start = ASSIGNMENT.lastIndex;
  ELEMENT_TEXT.lastIndex = start;
  const value = /(?<!=)>$/.test(operator)
    ? { start, text: ELEMENT_TEXT.exec(text)?.[0].trimEnd() ?? '', quoted: true }
    : ((kind === 'password' && operator.endsWith(' ') ? phraseAt(text, start) : undefined) ?? valueAt(text, start));
  if (!value) return undefined;
  const role = value.quoted ? (/, ?$/.test(operator) ? 'unsure' : 'literal') : roleOf(text, value, operator);
  // In the environment, a name that ends in TOKEN is no lexer's.
  const isSure = kind === 'credential' && /_TOKEN=$/.test(text.slice(Math.max(0, start - 7), start));
  return role !== 'reference' && isSecret(isSure ? 'issued' : kind, value.text, role === 'literal') ? value : undefined;
}

function isState(word: string): boolean {
  const stems = /ed$/i.test(word) ? [word.slice(0, -1), word.slice(0, -2), word.slice(0, -3), word] : [];
  return STATE.test(word) || stems.some((stem) => stem.length > 3 && commonRank(factsOf(stem.toLowerCase())) > 0);
}

function mayBePassword(text: string, { start, text: word, quoted }: Value, isDirect: boolean, before: string): boolean {
  if (word.length >= (isDirect ? 3 : 6) && UNLIKE_A_WORD.test(word.slice(0, 128))) return true;
  if (!isDirect) return false;
  if (quoted || (before.endsWith('--') && !/^(?:option|flag|argument|parameter)s?$/.test(word))) return true;
  const end = start + word.length;
  if (!/^\p{L}{4,40}!?$|^[a-z]{3,12}(?:[-_.][a-z]{3,12}){2,7}$/iu.test(word) || isState(word)) return false;
  const endsClause = /^(?:[.,]?\s*$|[.,;]\s|[\r\n]| (?:and|but|so|if|please) | [-–(])/.test(text.slice(end, end + 8));
  // "My password is sunshine", but not "the password is everything".
  if (/\b(?:my|our|his|her) (?:\w+ )?$/i.test(before)) return endsClause || commonRank(factsOf(word)) === 0;
  return endsClause && commonRank(factsOf(word)) < 3 && !isInSourceCode(text, start, end);
}

function mayBeCredential(word: string, isDirect: boolean): boolean {
  return /^[\w.~+/=!@#$%^&*-]{8,}$/.test(word) && (isDirect || (word.length >= 16 && looksRandom(word)));
}

/** "The password is …", "use token …" and `--password …`. Only what cannot be a word of the sentence counts. */
function statedValue(text: string, named: SecretKind, before: string, from: number): Value | undefined {
  for (const statement of STATEMENTS) {
    statement.lastIndex = from;
    const words = statement.exec(text)?.[0];
    const value = words === undefined ? undefined : valueAt(text, statement.lastIndex);
    if (
      words === undefined ||
      !value ||
      MEASURE.test(value.text) ||
      /@[\w-]+\.[a-z]{2,}$/.test(value.text.slice(0, 100))
    )
      continue;
    const isDirect =
      /^ (?:is|was|to)\b|[是は는]/.test(words) || before.endsWith('--') || /cv[vc]/i.test(text.slice(from - 3, from));
    const mayBeCode = !value.quoted && (OPERATOR_FIRST.test(value.text) || EXPRESSION.test(value.text));
    const isGenerated =
      isDirect && value.text.length >= 8 && !isExpression(value.text) && !/^--?[a-z]/.test(value.text);
    if (
      mayBeCode &&
      !(isGenerated && !isInProgram(text, from)) &&
      (/\w[([]|^[([{]/.test(value.text) || !looksRandom(value.text))
    )
      continue;
    // Someone's key, or a service's, is no key of a table.
    const kind =
      named === 'key' &&
      isDirect &&
      /\b(?:[Mm]y|[Oo]ur|\w [A-Z]\w+) (?:\w+ )?$/.test(before) &&
      /\d/.test(value.text) &&
      value.text.length >= 16
        ? 'credential'
        : named;
    const plausible =
      kind === 'password' ? mayBePassword(text, value, isDirect, before) : mayBeCredential(value.text, isDirect);
    if (plausible && isSecret(kind, value.text, kind === 'password')) return value;
  }
  return undefined;
}

export const assignedSecrets: Recogniser = {
  name: 'assigned-secret',
  types: ['SECRET'],
  description: 'Values given to a name such as password, token or api_key, in settings, code or a sentence',
  raw: true,
  find(text, report) {
    eachSecretName(text, (kind, before, end) => {
      const value = assignedValue(text, kind, end) ?? statedValue(text, kind, before, end);
      if (!value) return undefined;
      report('SECRET', value.start, value.start + value.text.length, kind === 'key' ? 0.7 : 0.9);
      return value.start + value.text.length;
    });
  },
};
