import { anyOf, textBefore } from './span.js';

const EPITHET = new RegExp(
  String.raw`\b${anyOf(String.raw`philosopher novelist poet playwright composer painter sculptor physicist
    mathematician economist historian astronomer explorer inventor singer rapper actor actress comedian footballer
    quarterback king queen emperor empress pope pharaoh senator prime\sminister`)} $`,
  'i',
);
const WORK = anyOf(
  'book novel novella poem play song album film movie series sitcom anime manga cartoon comics? opera',
);
const RENOWNED = anyOf('famous famed legendary renowned infamous');
/** Words that place a name in a story, among a work's makers or among the famous. */
const PRESENTED_BEFORE = new RegExp(
  String.raw`\b${anyOf(String.raw`
    (?:character|protagonist|villain|superhero|heroine|wizard|sorceress|goddess)(?:,|\s(?:named|called))?
    (?:fictional|imaginary|mythical)(?:\s[a-z]+){0,2}  ${WORK}\s["“'][^"”\n]{2,50}["”'],?\sby
    ${WORK}s\s(?:(?:written|composed|directed)\s)?by  ${RENOWNED}(?:\s[a-z]+){0,3},?
  `)} $`,
  'i',
);
/** Model-written: stories that are known by their titles alone. */
const FRANCHISE =
  anyOf(String.raw`Star\s(?:Wars|Trek) Harry\sPotter Game\sof\sThrones Lord\sof\sthe\sRings Hobbit Simpsons
  Family\sGuy South\sPark Futurama SpongeBob Sesame\sStreet Muppets Seinfeld Breaking\sBad Stranger\sThings Doctor\sWho
  Grey['’]s\sAnatomy Big\sBang\sTheory Hunger\sGames Avengers Toy\sStory Lion\sKing Frozen Shrek Pok[eé]mon Naruto
  One\sPiece Dragon\sBall Final\sFantasy Minecraft Overwatch Witcher Bible (?:Greek|Roman|Norse|Hindu)\smythology`);
const PRESENTED_AFTER = new RegExp(
  `^${anyOf(String.raw`
    \s(?:from|in)\sthe\s(?:[\w-]+\s)?(?:${WORK}|TV\sshow|video\sgame)\s["“']?\p{Lu}
    \s(?:from|in)\s["“']?(?:[Tt]he\s)?${FRANCHISE}\b  ,\s(?:the|an?)\s(?:world-)?(?:${RENOWNED}|fictional)\b
  `)}`,
  'u',
);
const REACH = 160;
/** A full stop after an initial or a title ends no sentence. */
const SENTENCE_END = /[?!\n]|(?<!\b[A-Z][a-z]?|\bMrs)\.(?=\s|$)/;
/** The writer's own affairs, or someone's details. */
const PERSONAL = /\b(?:my|our|we|us|I|patient|customer|client|employee|student|account|address|e-?mail|phone)\b|[@:]/i;
/** The task is about the word itself, and nobody bears it. */
const AS_A_WORD =
  /\b(?:rhymes? with|anagrams? of|(?:meaning|origin|etymology) of the (?:sur)?name|nicknames for) ["“']?$/i;

/** Whether the text itself presents a name as a public or fictional person's, as in "the philosopher Philippa Foot". */
export function hasPublicEpithet(text: string, start: number, end: number): boolean {
  const before = textBefore(text, start, 72);
  const isPresented =
    EPITHET.test(before.slice(-24)) || PRESENTED_BEFORE.test(before) || PRESENTED_AFTER.test(text.slice(end, end + 48));
  if (!isPresented) return false;
  const lead = textBefore(text, start, REACH).split(SENTENCE_END).at(-1) as string;
  return !PERSONAL.test(`${lead} ${text.slice(end, end + REACH).split(SENTENCE_END, 1)[0]}`);
}

export function isMentionedAsAWord(text: string, start: number, end: number): boolean {
  return !text.slice(start, end).includes(' ') && AS_A_WORD.test(textBefore(text, start, 36));
}
