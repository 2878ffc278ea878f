import type { Recogniser } from '../span.js';
import { lineBefore, type Value, valueAt } from './assigned-values.js';
import { eachSecretName, isHarmlessSuffix, isSecret, isSecretSetting, type SecretKind } from './secret-names.js';
import { statedValue } from './stated-secrets.js';
import { isInProgram, isSetAsWritten, isSetting, roleOf } from './value-roles.js';

/** From a keyword to its value in settings or code. */
const ASSIGNMENT = new RegExp(
  [
    // The rest of the name, and what closes it.
    String.raw`([\w-]{0,24})(?:\\{0,3}["'\x60]\]?|\*\*)?`,
    // A type annotation.
    String.raw`(?:: ?(?:str|string|String|&str)(?= ?=))?[ \t]{0,20}`,
    String.raw`(?::=|(?<=[ "'])=>|=>(?=[ "'])|=(?!=)|(?<=\w)=(?!==?["']?[\w.-]{0,80}["']?[):;,]{0,3}(?:\s|$))|:(?!:)(?:\*\*)?|：`,
    // A Dockerfile's variable, an XML element, or a second argument.
    String.raw`|(?<=ENV \w{1,60} )|>(?=[^\s<][^\n<]{0,200}</)|(?<=["']),(?= ?["']))[ \t]{0,20}`,
  ].join(''),
  'y',
);
const PHRASE = /[\p{L}\d]{1,40}(?: [\p{L}\d]{1,40}){1,7}(?=\r?\n|$)/uy;
const ELEMENT_TEXT = /[^\n<]{1,201}/y;

/** A pass phrase in a file of settings, unless it reads as a remark. */
function phraseAt(text: string, start: number): Value | undefined {
  PHRASE.lastIndex = start;
  const phrase = PHRASE.exec(text)?.[0];
  if (!phrase || !isSetting(lineBefore(text, start)) || isInProgram(text, start)) return undefined;
  const words = phrase.split(' ');
  const isSentence = words.some((word) => /^(?:the|an?|of|to|for|is|in|as|if|or|not|see|same|your?|I)$/i.test(word));
  return isSentence || /\d/.test(words[0] as string) ? undefined : { start, text: phrase, quoted: true };
}

function valueAfter(operator: string, text: string, start: number, kind: SecretKind): Value | undefined {
  ELEMENT_TEXT.lastIndex = start;
  if (/^[\w-]*>$/.test(operator)) return { start, text: ELEMENT_TEXT.exec(text)?.[0].trimEnd() ?? '', quoted: true };
  const isPhrase = kind === 'password' && operator.endsWith(' ');
  return (isPhrase ? phraseAt(text, start) : undefined) ?? valueAt(text, start);
}

function assignedValue(text: string, named: SecretKind, from: number): Value | undefined {
  ASSIGNMENT.lastIndex = from;
  const [operator, suffix = ''] = ASSIGNMENT.exec(text) ?? [];
  const start = ASSIGNMENT.lastIndex;
  const value = operator && isHarmlessSuffix(suffix) ? valueAfter(operator, text, start, named) : undefined;
  if (!operator || !value) return undefined;
  let role = /, ?$/.test(operator) ? 'unsure' : 'literal';
  if (!value.quoted)
    role =
      /["']>$/.test(operator) && text[start + value.text.length] === '<' ? 'literal' : roleOf(text, value, operator);
  let kind = named;
  // In the environment a token is no lexer's, and in a program a word after a colon is a type or a variable.
  if (named === 'credential' && text.endsWith('_TOKEN=', start)) kind = 'issued';
  if (named === 'issued' && !value.quoted && operator.includes(':') && isInProgram(text, start)) kind = 'credential';
  if (!value.quoted && isSecretSetting(kind, value.text) && isSetAsWritten(text, value, operator)) return value;
  return role !== 'reference' && isSecret(kind, value.text, role === 'literal') ? value : undefined;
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
