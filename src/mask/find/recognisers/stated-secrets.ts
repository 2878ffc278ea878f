import { commonRank } from '../../tagger/lexicon.js';
import { factsOf } from '../../tagger/model.js';
import { isInSourceCode } from '../code-context.js';
import { anyOf } from '../span.js';
import { type Value, valueAt } from './assigned-values.js';
import { isSecret, type SecretKind } from './secret-names.js';
import { looksRandom } from './secret-values.js';
import { isExpression, isInProgram, isLikelyCode } from './value-roles.js';

/** From a keyword to its value in a sentence or a command: at once, after a verb, or after a few more words. */
const STATEMENTS = [
  / \(?|['’]s |\s?[是为為は는은][:：]?\s?|(?<=[\u3000-\ud7af])(?=\w)/y,
  /s?(?: [\w.@'-]{1,40}){0,6}?(?:,? (?:is|was|be|to|as|ist|est|es|é|è)(?: now| still)?:?|:)\s{1,2}/y,
  /(?: [\w.@'-]{1,40}){1,4}? \(/y,
];

const UNLIKE_A_WORD = /\d\D*[A-Za-z]|[A-Za-z][^A-Za-z]*\d|^\d{3,}$|[A-Za-z][@#$%^&*!][A-Za-z]/;
/** Such as 12-character, 90d or SHA-256. */
const MEASURE = /^\d+-?[a-z]{1,10}$|^(?:sha|md|aes|rsa|base|utf|v)-?[\d.]+$|^rfc-?\d|^(?:19|20)\d\d$/i;
/** What a password may be said to be, rather than what it is. Words made from a verb are told by that verb. */
const STATE = new RegExp(
  `^(?:un|in)?${anyOf(`wrong right correct strong(?:er)? weak(?:er)? short(?:er)? long(?:er)? simple complex blank empty
    valid safe secure reset stuck known below above there here ready great unique random similar different identical
    crack work(?:ing)? log[io]n change expir(?:e|ing) missing failing changing broken forgotten stolen hidden shown given
    written lost gone fine okay good easy hard same still also always never just only very really already again that
    this what whatever anything something nothing mandatory necessary temporary sensitive case-sensitive visible available present absent
    acceptable sufficient complete obsolete insensitive authenticate plaintext cleartext private public optional
    being sent kept used been too not now set bad old out`)}$`,
  'i',
);

const FROM_VERB = /(?:ed|[ai]ble)$/i;
const END_OF_CLAUSE = /^(?:[.,]?\s*$|[.,;?]\s|[\r\n]| (?:and|but|so|if|please|what|why|how|can|I|i) | [-–(])/;
const OWNER = /\b(?:my|our|his|her) (?:\w+ )?$/i;
/** Someone's key, or a service's, is no key of a table. */
const KEY_OWNER = /\b(?:[Mm]y|[Oo]ur|\w [A-Z]\w+) (?:\w+ )?$/;

export const isMeasure = (word: string) => MEASURE.test(word);

function isState(word: string): boolean {
  const stem = word.toLowerCase().replace(FROM_VERB, '');
  const verbs = stem.length < word.length ? [stem, `${stem}e`, stem.slice(0, -1), word.toLowerCase()] : [];
  return STATE.test(word) || verbs.some((verb) => verb.length > 3 && commonRank(factsOf(verb)) > 0);
}

function mayBePassword(text: string, { start, text: word, quoted }: Value, isDirect: boolean, before: string): boolean {
  if (word.length >= (isDirect ? 3 : 6) && UNLIKE_A_WORD.test(word.slice(0, 128))) return true;
  if (!isDirect) return false;
  if (quoted) return true;
  if (before.endsWith('--')) return !/^(?:option|flag|argument|parameter)s?$/.test(word);
  const end = start + word.length;
  if (!/^\p{L}{4,40}!?$|^[a-z]{3,12}(?:[-_.][a-z]{3,12}){2,7}$/iu.test(word) || isState(word)) return false;
  // "Enter your password to continue" gives a purpose, where "set the password to" gives a value.
  const isPurpose = text.endsWith(' to ', start) && !/\b(?:(?:re)?set|changed?) /i.test(before);
  if (isPurpose && commonRank(factsOf(word)) > 0) return false;
  const after = text.slice(end, end + 8);
  // More words follow one that describes, as in "my password is definitely wrong".
  if (OWNER.test(before))
    return END_OF_CLAUSE.test(after) || (commonRank(factsOf(word)) === 0 && after.slice(0, 4) !== ' by ');
  return END_OF_CLAUSE.test(after) && !isInSourceCode(text, start, end);
}

function mayBeCredential(word: string, isDirect: boolean): boolean {
  return /^[\w.~+/=!@#$%^&*-]{8,}$/.test(word) && (isDirect || (word.length >= 16 && looksRandom(word)));
}

/** A measure, an address, a flag or a piece of code, which a sentence about a secret may well mention. */
function isSomethingElse(text: string, { start, text: word, quoted }: Value, isDirect: boolean): boolean {
  if (isMeasure(word) || /@[\w-]+\.[a-z]{2}/.test(word.slice(0, 100))) return true;
  if (quoted || !isLikelyCode(word)) return false;
  return !isDirect || word.length < 8 || isExpression(word) || /^--?[a-z]/.test(word) || isInProgram(text, start);
}

/** "The password is …", "use token …" and `--password …`. Only what cannot be a word of the sentence counts. */
export function statedValue(text: string, named: SecretKind, before: string, from: number): Value | undefined {
  for (const statement of STATEMENTS) {
    statement.lastIndex = from;
    const words = statement.exec(text)?.[0];
    const value = words === undefined ? undefined : valueAt(text, statement.lastIndex);
    if (words === undefined || !value) continue;
    const isDirect =
      /^ (?:is|was|to)\b|[是は는]/.test(words) || before.endsWith('--') || /cv[vc]/i.test(text.slice(from - 3, from));
    if (isSomethingElse(text, value, isDirect)) continue;
    const isOwnKey = named === 'key' && isDirect && value.text.length >= 16 && KEY_OWNER.test(before);
    const kind = isOwnKey ? 'credential' : named;
    const plausible =
      kind === 'password' ? mayBePassword(text, value, isDirect, before) : mayBeCredential(value.text, isDirect);
    if (plausible && isSecret(kind, value.text, kind === 'password')) return value;
  }
  return undefined;
}
