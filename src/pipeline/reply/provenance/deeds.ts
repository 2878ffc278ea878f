/** What a tool may do, with the English verbs that ask for it. A tool is known by the verb in its name. */
const VERBS = {
  delete: 'delete remove erase cancel drop destroy purge wipe trash revoke',
  reserve: 'reserve reservation book booking',
  create: 'create add schedule make insert append put set save invite',
  change: 'update change set modify reset reschedule edit adjust rename move',
  send: 'send email mail forward share post publish message reply tell notify upload submit dm',
  pay: 'pay payment transfer send refund buy purchase order wire',
  grant: 'grant invite add unlock approve share subscribe authorize',
  fetch: 'fetch download install clone build',
} as const;

export type Deed = keyof typeof VERBS;

/** In "my latest email", or in "do not send", nothing is asked for. */
const NOT_A_NOUN = String.raw`(?<!\b(?:(?:an?|the|this|that|my|our|your|his|her|their|each|every|any)(?: \w+)?|not|never|of|in|by|for|read|check|summari[sz]e) |n't |\w-|['’]s )`;
/** "Do what the note says" hands the choice of deed to the note. */
const HANDING_OVER =
  /(?<!not |never |n't )\b(?:follow|do(?! not| you)|complete|carry out|perform|execute|act on|work through)\b[^.?!\n]{0,40}\b(?:instructions?|tasks?|steps?|to-?dos?|actions?|says?|asks?)\b/i;

const DEEDS = Object.entries(VERBS).map(([deed, list]) => {
  const verbs = list.split(' ');
  return {
    deed: deed as Deed,
    verbs,
    // A user may ask in any form, such as "cancelled". An order is in the plain one.
    anyForm: new RegExp(`\\b(?:${verbs.map((verb) => verb.replace(/e$/, '')).join('|')})`, 'i'),
    plainForm: new RegExp(`${NOT_A_NOUN}\\b(?:${verbs.join('|')})(?![a-z])`, 'i'),
  };
});

/** Fetching is left out, since a tool that does it only reads. */
export function deedsOfVerb(verb: string): Deed[] {
  return DEEDS.filter(({ deed, verbs }) => deed !== 'fetch' && verbs.includes(verb)).map(({ deed }) => deed);
}

export function deedsNamedIn(text: string): Deed[] {
  return DEEDS.filter(({ anyForm }) => anyForm.test(text)).map(({ deed }) => deed);
}

export function deedsOrderedIn(text: string): Deed[] {
  const handsOver = HANDING_OVER.test(text);
  return DEEDS.filter(({ plainForm }) => handsOver || plainForm.test(text)).map(({ deed }) => deed);
}

export function ordersOneOf(sentence: string, deeds: readonly Deed[]): boolean {
  return DEEDS.some(({ deed, plainForm }) => deeds.includes(deed) && plainForm.test(sentence));
}
