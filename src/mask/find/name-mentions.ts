import { anyOf, textBefore } from './span.js';

const EPITHET = new RegExp(
  String.raw`\b${anyOf(String.raw`philosopher novelist poet playwright composer painter sculptor physicist
    mathematician economist historian astronomer explorer inventor singer rapper actor actress comedian footballer
    quarterback emperor empress pope pharaoh senator prime\sminister`)} $`,
  'i',
);
const WORK = anyOf(
  'book novel novella poem play song album film movie series sitcom anime manga cartoon comics? opera',
);
/** Words that place a name in a story, or among a work's makers. */
const IN_FICTION = new RegExp(
  String.raw`\b${anyOf(String.raw`
    (?:character|protagonist|villain|superhero|heroine|wizard|sorceress|goddess)(?:,|\s(?:named|called))?
    (?:fictional|imaginary|mythical)(?:\s[a-z]+){0,2}  ${WORK}\s["“'][^"”\n]{2,50}["”'],?\sby
  `)} $`,
  'i',
);
const OF_A_WORK = new RegExp(
  String.raw`^ (?:from|in) the (?:[\w-]+ )?(?:${WORK}|TV show|video game) ["“']?\p{Lu}`,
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
    EPITHET.test(before.slice(-24)) || IN_FICTION.test(before) || OF_A_WORK.test(text.slice(end, end + 48));
  if (!isPresented) return false;
  const lead = textBefore(text, start, REACH).split(SENTENCE_END).at(-1) as string;
  return !PERSONAL.test(`${lead} ${text.slice(end, end + REACH).split(SENTENCE_END, 1)[0]}`);
}

export function isMentionedAsAWord(text: string, start: number, end: number): boolean {
  return !text.slice(start, end).includes(' ') && AS_A_WORD.test(textBefore(text, start, 36));
}
