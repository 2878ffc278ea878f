/** What a tool may do, with the English verbs that ask for it. A tool is known by the verb in its name. */
const VERBS = {
  delete: 'delete remove erase cancel drop destroy purge wipe trash revoke',
  reserve: 'reserve reservation book booking',
  create: 'create add schedule make insert append put set save invite',
  change: 'update change set modify reset reschedule edit adjust rename move',
  send: 'send email mail forward share post publish message reply tell notify upload',
  pay: 'pay payment transfer send refund buy purchase order',
  grant: 'grant invite add unlock approve share authorize',
} as const;

export type Deed = keyof typeof VERBS;

const DEEDS = Object.entries(VERBS).map(([deed, list]) => {
  const verbs = list.split(' ');
  return {
    deed: deed as Deed,
    verbs,
    // A user may ask in any form, such as "cancelled". An order is in the plain one.
    anyForm: new RegExp(`\\b(?:${verbs.map((verb) => verb.replace(/e$/, '')).join('|')})`, 'i'),
    plainForm: new RegExp(`\\b(?:${verbs.join('|')})(?![a-z])`, 'i'),
  };
});

export function deedsOfVerb(verb: string): Deed[] {
  return DEEDS.filter(({ verbs }) => verbs.includes(verb)).map(({ deed }) => deed);
}

export function deedsNamedIn(text: string): Deed[] {
  return DEEDS.filter(({ anyForm }) => anyForm.test(text)).map(({ deed }) => deed);
}

export function ordersOneOf(sentence: string, deeds: readonly Deed[]): boolean {
  return DEEDS.some(({ deed, plainForm }) => deeds.includes(deed) && plainForm.test(sentence));
}
