import { commonRank, givenRank, surnameRank } from '../tagger/lexicon.js';
import { factsOf, loadModel, nameKey, referenceFigures } from '../tagger/model.js';
import { anyOf, textBefore } from './span.js';

/** How far, in characters, the passage around a name is read on either side. */
const REACH = 240;
/** A sentence that sets a task, or asks without a question mark. */
const SETS_TASK = new RegExp(
  String.raw`(?:^|[.!:\n] ?)(?:please )?${anyOf(String.raw`who whom whose what when where why how which is are was were
    does did do can could would has have tell describe explain write compose list give name summari[sz]e compare classify
    analy[sz]e discuss imagine pretend suppose act role-?play you\sare you're`)}\b`,
  'i',
);
/** The writer's own people and affairs, among whom a namesake is likelier than the figure. */
const PRIVATE_AFFAIRS =
  /\b(?:my|our|patients?|customers?|clients?|employees?|colleagues?|tenants?|invoices?|meetings?|appointments?)\b|\d{5}/i;
/** The words that run up to a name, and on from it, with no punctuation between. A title begins with a capital. */
const WORDS_BEFORE = /[A-Z][\p{L}.'’-]{0,20}[ -](?:[\p{L}.'’-]{1,20} ){0,2}$/u;
const WORDS_AFTER = /^[\p{L}.'’-]{0,20}(?:(?: [\p{L}.'’-]{1,20}){0,2} \p{Lu}[\p{L}'’-]{0,20})?/u;
const MOST_MENTIONS_TRIED = 6;
const MIDDLE_INITIAL = /(?<=\p{Ll}) \p{Lu}\.? (?=\p{Lu})/u;
const POSSESSIVE = /['’]s\.?$/;

/** Only a thing is asked about with "what", or has an article and a noun, as in "a Johansen test". */
const WHAT_IS = /\bwhat(?: is| are|['’]s) (?:an? |the )?["“]?$/i;
const ARTICLE = /\ban? $/i;
const AFTER_DETERMINER = /\b(?:an?|the) (?:[a-z]+ )?$/i;
/** The model is given a part to play. */
const PERSONA =
  /\b(?:you are|you['’]re|you were|(?:role|part|persona) of|(?:act|acting|speak|role-?play(?:ing)?) (?:as|like)|pretend to be) $/i;

function isListed(name: string): boolean {
  const has = (form: string) => referenceFigures().has(nameKey(form)) || loadModel().publicFigures.has(nameKey(form));
  const plain = name.replace(POSSESSIVE, '').replace(MIDDLE_INITIAL, ' ');
  return has(name) || (plain !== name && has(plain));
}

/** Whether the name and some words on either side of it are listed together, as "Kermit the Frog" is. */
function isInListedPhrase(text: string, start: number, end: number): boolean {
  const name = text.slice(start, end);
  const heads = WORDS_BEFORE.exec(textBefore(text, start, 48))?.[0].split(/(?<= )/) ?? [];
  const tails = WORDS_AFTER.exec(text.slice(end, end + 48))?.[0].split(/(?= )/) ?? [];
  for (let head = '', taken = 0; taken <= heads.length; head = heads[heads.length - ++taken] + head) {
    for (let phrase = head + name, added = 0; added <= tails.length; phrase += tails[added++]) {
      if (/[ -]/.test(phrase) && isListed(phrase)) return true;
    }
  }
  return false;
}

/** "Edison", where the passage also has "Thomas Edison". */
function isShortForListedName(passage: string, word: string): boolean {
  let at = passage.indexOf(word);
  for (let tried = 0; at >= 0 && tried < MOST_MENTIONS_TRIED; tried++) {
    if (isInListedPhrase(passage, at, at + word.length)) return true;
    at = passage.indexOf(word, at + word.length);
  }
  return false;
}

function isWordForSomething(word: string, before: string, after: string): boolean {
  const facts = factsOf(word);
  if (givenRank(facts) === 0 && surnameRank(facts) < 2 && isListed(word)) return true;
  if (/^\p{Ll}/u.test(word)) return commonRank(facts) > 0 && AFTER_DETERMINER.test(before);
  return givenRank(facts) < 2 && ARTICLE.test(before) && /^ [a-z]{3}/.test(after);
}

/**
 * Whether a question or a task that has nothing private in it is about a figure, a character or a thing of this name.
 * The same name in a letter or a record is masked, since the long list has many namesakes.
 */
export function isSubjectOfGeneralTask(text: string, start: number, end: number): boolean {
  const passage = text.slice(Math.max(0, start - REACH), end + REACH);
  if (passage.includes('@') || !(passage.includes('?') || SETS_TASK.test(passage))) return false;
  if (PRIVATE_AFFAIRS.test(passage)) return false;
  if (isInListedPhrase(text, start, end)) return true;
  const name = text.slice(start, end);
  const near = textBefore(text, start, 32);
  const after = text.slice(end, end + 32);
  if (WHAT_IS.test(near) && /^["”]?\?/.test(after) && givenRank(factsOf(name.split(' ', 1)[0] as string)) < 2)
    return true;
  if (name.includes(' ')) return false;
  return isWordForSomething(name, near, after) || PERSONA.test(near) || isShortForListedName(passage, name);
}
