import { commonRank, givenRank, surnameRank } from '../tagger/lexicon.js';
import { factsOf, loadModel, nameKey, referenceFigures } from '../tagger/model.js';
import { anyOf, textBefore } from './span.js';

/** How far, in characters, the passage around a name is read on either side. */
const REACH = 240;
/** A sentence that asks, or that sets a task. */
const ASKS = new RegExp(
  String.raw`\?|(?:^|[.!:\n] ?)(?:please )?${anyOf(String.raw`who whom whose what when where why how which is are was were
    does did do can could would has have tell describe explain write compose list give name summari[sz]e compare classify
    analy[sz]e discuss imagine pretend suppose act role-?play you\sare you're`)}\b`,
  'i',
);
/** The writer's own people and affairs, among whom a namesake is likelier than the figure. */
const PRIVATE_AFFAIRS =
  /\b(?:my|our|patients?|customers?|clients?|employees?|colleagues?|tenants?|invoices?|meetings?|appointments?)\b|@|\d{5}/i;
const WORD = /\p{L}[\p{L}.-]*(?:['’]\p{L}+)?/gu;
/** The words that run up to a name, and on from it, with no punctuation between. */
const LEAD = /[\p{L}.'’ -]*$/u;
const TRAIL = /^[\p{L}.'’ -]*/u;
const MOST_WORDS_AROUND = 3;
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
  const keys = [name, name.replace(POSSESSIVE, ''), name.replace(MIDDLE_INITIAL, ' ')].map(nameKey);
  return keys.some((key) => referenceFigures().has(key) || loadModel().publicFigures.has(key));
}

/** Whether the name and some words on either side of it are listed together, as "Kermit the Frog" is. */
function isInListedPhrase(text: string, start: number, end: number): boolean {
  const name = text.slice(start, end);
  const lead = LEAD.exec(textBefore(text, start, 48))?.[0] ?? '';
  const trail = TRAIL.exec(text.slice(end, end + 48))?.[0] ?? '';
  const heads = [...lead.matchAll(WORD)].slice(-MOST_WORDS_AROUND).map(({ index }) => lead.slice(index));
  const tails = [...trail.matchAll(WORD)]
    .slice(0, MOST_WORDS_AROUND + 1)
    .map(({ 0: word, index }) => trail.slice(0, index + word.length));
  return ['', ...heads].some((head) =>
    ['', ...tails].some((tail) => {
      const phrase = head + name + tail;
      return /[ -]/.test(phrase) && isListed(phrase);
    }),
  );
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
  const before = textBefore(text, start, REACH);
  const after = text.slice(end, end + REACH);
  const name = text.slice(start, end);
  const passage = before + name + after;
  if (!ASKS.test(passage) || PRIVATE_AFFAIRS.test(passage)) return false;
  if (isInListedPhrase(text, start, end)) return true;
  const near = before.slice(-32);
  if (WHAT_IS.test(near) && /^["”]?\?/.test(after) && givenRank(factsOf(name.split(' ', 1)[0] as string)) < 2)
    return true;
  if (name.includes(' ')) return false;
  return isWordForSomething(name, near, after) || PERSONA.test(near) || isShortForListedName(passage, name);
}
