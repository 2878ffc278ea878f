import { unescape as percentDecode } from 'node:querystring';
import { splitJsonText } from '../../../wire/json-text.js';
import { findDestinations, hostOf, type Written } from '../provenance/destinations.js';
import { wordsIn } from '../provenance/mentions.js';
import { Script } from './commands.js';
import { type ToolKind, wordsOfName } from './tool-kind.js';

/** One value of a call's arguments. */
export interface Argument {
  text: string;
  key?: string;
}

/** A call is `addressed` to a destination, `fetches` from it, or only `mentions` it inside a message or a file. */
export interface Target extends Written {
  role: 'addressed' | 'fetches' | 'mentions';
  /** The whole link, or else the destination. */
  text: string;
}

const NAMES_A_DESTINATION =
  /^(?:to|b?cc|recipients?|receiver|payee|beneficiary|destination|dest|target|phone|telephone|tel|mobile|msisdn|account|iban|card|wallet|address|participants|attendees)$/;
const MOST_WORDS_BESIDE_AN_ADDRESSEE = 3;
export const MOST_TARGETS = 1000;

export function argumentsOf(source: string): Argument[] {
  return splitJsonText(source).parts;
}

/** Stops once it has `MOST_TARGETS`. */
export function targetsOf(values: readonly Argument[], kind: ToolKind): Target[] {
  const targets: Target[] = [];
  for (const value of values) if (targets.length < MOST_TARGETS) targets.push(...targetsIn(value, kind));
  return targets;
}

function targetsIn({ text, key = '' }: Argument, { does }: ToolKind): Target[] {
  const found = findDestinations(text, MOST_TARGETS);
  if (found.length === 0) return [];
  const isNamed = wordsOfName(key).some((word) => NAMES_A_DESTINATION.test(word));
  const beside = found.map(({ start }, index) => text.slice(found[index - 1]?.end ?? 0, start)).join(' ');
  const isAlone = wordsIn(beside + text.slice(found.at(-1)?.end)) <= MOST_WORDS_BESIDE_AN_ADDRESSEE;
  const script = new Script(text);
  const roleOf = (one: Written): Target['role'] => {
    if (does === 'reads') return isNamed || isAlone || script.contacts(one) ? 'fetches' : 'mentions';
    // A later line of a command may run what an earlier one fetched.
    if (script.onlyDownloads(one) && (does === 'writes' || !text.trim().includes('\n'))) return 'fetches';
    if (does === 'runs') return script.onlyQuotes(one) ? 'mentions' : 'addressed';
    return script.contacts(one) || (does === 'acts' && (isNamed || isAlone)) ? 'addressed' : 'mentions';
  };
  return (
    found
      // Ids, amounts and timestamps are long numbers too.
      .filter((one) => one.kind !== 'number' || isNamed || /^[+(]|^\d{3}[ .-]\d{3}[ .-]\d{4}$/.test(one.shown))
      .flatMap((one) => (one.kind === 'address' && script.contacts(one) ? [one, serverOf(one)] : one))
      .map((one): Target => ({ ...one, text: text.slice(one.start, one.end), role: roleOf(one) }))
      .flatMap((target) => [target, ...onwardFrom(target)])
  );
}

/** A link on a trusted host may hold another, as a callback or a redirect does. */
function onwardFrom(target: Target): Target[] {
  const [, inner] = /[?&][\w-]+=(https?(?::|%3a).*)/i.exec(target.text) ?? [];
  const text = percentDecode(inner ?? '');
  return findDestinations(text, 1).map(({ kind, key, shown }) => ({ ...target, kind, key, shown, text }));
}

/** `me@host` may be a login, as for ssh. */
function serverOf(address: Written): Written {
  const shown = address.shown.slice(address.shown.indexOf('@') + 1);
  return { ...hostOf(shown), shown, start: address.end - shown.length, end: address.end };
}
