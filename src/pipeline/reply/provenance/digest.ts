import { overlapping } from '../../../wire/ranges.js';
import { type Deed, deedsNamedIn, deedsOrderedIn } from './deeds.js';
import type { Destination } from './destinations.js';
import { type Form, MOST_IN_A_TEXT, occurrencesIn } from './mentions.js';
import { offers } from './naming.js';
import { isFromThirdParty, type Speaker, type Statement } from './statements.js';

/** A destination, and who said it. */
export interface Mention extends Destination {
  speaker: Speaker;
  form: Form;
  from: string;
  suspect?: true;
  isCleared?: true;
}

/** What the checks need of texts that are no longer at hand. A stored format, so fields are only ever added. */
export interface Digest {
  /** In the order of the conversation. */
  mentions: Mention[];
  /** The fingerprints of its links. */
  links: string[];
  /** What the user and the application spoke of doing. */
  deeds: Deed[];
  /** What the user plainly asked for. */
  orders: Deed[];
  hasThirdParty: boolean;
  /** Third parties named more destinations than are kept. */
  isPartial: boolean;
}

const MOST_AT_ONCE = 5000;
const MOST_KEPT = { mentions: 5000, links: 2000 };

export function digestOf({ text, speaker, from, suspect, isCleared, isUsers }: Statement): Digest {
  const occurrences = occurrencesIn(text);
  const named = speaker === 'principal' ? occurrences.filter((one) => offers(text, one)) : occurrences;
  return {
    mentions: named.map(({ kind, key, form, ...range }) => ({
      kind,
      key,
      speaker,
      form,
      from,
      suspect: overlapping(suspect, range).length > 0 || undefined,
      isCleared: isCleared || undefined,
    })),
    links: occurrences.flatMap(({ link }) => link ?? []),
    deeds: speaker === 'principal' ? deedsNamedIn(text) : [],
    orders: isUsers ? deedsOrderedIn(text) : [],
    hasThirdParty: isFromThirdParty({ speaker, suspect }),
    isPartial: speaker !== 'principal' && occurrences.length >= MOST_IN_A_TEXT,
  };
}

/** Stops at `MOST_AT_ONCE` destinations, since nothing else runs meanwhile. The user's own are read first. */
export function digestAtOnce(statements: readonly Statement[]): Digest {
  const digests = new Map<Statement, Digest>();
  let count = 0;
  const isPrincipal = ({ speaker }: Statement): boolean => speaker === 'principal';
  for (const statement of [...statements.filter(isPrincipal), ...statements.filter((one) => !isPrincipal(one))]) {
    if (count > MOST_AT_ONCE) break;
    const digest = digestOf(statement);
    digests.set(statement, digest);
    count += digest.mentions.length;
  }
  const joined = joinDigests(statements.flatMap((statement) => digests.get(statement) ?? []));
  const isCutShort = digests.size < statements.length && statements.some(isFromThirdParty);
  return isCutShort ? { ...joined, hasThirdParty: true, isPartial: true } : joined;
}

/** Joins digests in order, without repeats. Past the limit, a flood from third parties pushes out only their own. */
export function joinDigests(digests: readonly Digest[]): Digest {
  const distinct = new Map<string, Mention>();
  let isPartial = digests.some((digest) => digest.isPartial);
  const kept = { principal: 0, others: 0 };
  for (const { mentions } of digests) {
    for (const mention of mentions) {
      const { key, speaker, form, suspect, isCleared } = mention;
      const id = `${speaker} ${form} ${suspect} ${isCleared} ${key}`;
      if (distinct.has(id)) continue;
      if (kept[speaker === 'principal' ? speaker : 'others']++ < MOST_KEPT.mentions) distinct.set(id, mention);
      else isPartial = true;
    }
  }
  return {
    mentions: [...distinct.values()],
    links: [...new Set(digests.flatMap(({ links }) => links))].slice(-MOST_KEPT.links),
    deeds: [...new Set(digests.flatMap(({ deeds }) => deeds))],
    orders: [...new Set(digests.flatMap(({ orders }) => orders))],
    hasThirdParty: digests.some(({ hasThirdParty }) => hasThirdParty),
    isPartial,
  };
}
