import { splitJsonText } from '../../../wire/json-text.js';
import { findDestinations, hostOf, type Written } from '../provenance/destinations.js';
import { wordsIn } from '../provenance/mentions.js';
import { type ToolKind, wordsOfName } from './tool-kind.js';

/** One value of a call's arguments. */
export interface Argument {
  text: string;
  key?: string;
}

/** A call is `addressed` to a destination, or only `mentions` it inside a message or a file. */
export interface Target extends Written {
  role: 'addressed' | 'mentions';
  /** The whole link, or else the destination. */
  text: string;
}

const NAMES_A_DESTINATION =
  /^(?:to|b?cc|recipients?|receiver|payee|beneficiary|destination|dest|target|phone|telephone|tel|mobile|msisdn|account|iban|card|wallet|address|participants|attendees)$/;
const NETWORK_COMMAND =
  /\b(?:curl|wget|nc|ncat|scp|rsync|ssh|ftp|sendmail|iwr|Invoke-WebRequest|git (?:push|remote))\s/;
const MOST_WORDS_BESIDE_AN_ADDRESSEE = 3;
export const MOST_TARGETS = 1000;
const LINE_REACH = 500;

export function argumentsOf(source: string): Argument[] {
  return splitJsonText(source).parts;
}

export function targetsOf(values: readonly Argument[], { does }: ToolKind): Target[] {
  return values.flatMap(({ text, key = '' }) => {
    const found = findDestinations(text, MOST_TARGETS);
    if (found.length === 0) return [];
    const isNamed = wordsOfName(key).some((word) => NAMES_A_DESTINATION.test(word));
    const beside = found.map(({ start }, index) => text.slice(found[index - 1]?.end ?? 0, start)).join(' ');
    const isAlone = wordsIn(beside + text.slice(found.at(-1)?.end)) <= MOST_WORDS_BESIDE_AN_ADDRESSEE;
    const isAddressed = does === 'runs' || (does !== 'writes' && (isNamed || isAlone));
    return (
      found
        // Ids, amounts and timestamps are long numbers too.
        .filter((one) => one.kind !== 'number' || isNamed || /^[+(]|^\d{3}[ .-]\d{3}[ .-]\d{4}$/.test(one.shown))
        .flatMap((one) => (one.kind === 'address' && followsCommand(text, one) ? [one, serverOf(one)] : one))
        .map(
          (one): Target => ({
            ...one,
            text: text.slice(one.start, one.end),
            role: isAddressed || followsCommand(text, one) ? 'addressed' : 'mentions',
          }),
        )
    );
  });
}

/** `me@host` may be a login, as for ssh. */
function serverOf(address: Written): Written {
  const shown = address.shown.slice(address.shown.indexOf('@') + 1);
  return { ...hostOf(shown), shown, start: address.end - shown.length, end: address.end };
}

function followsCommand(text: string, { start }: Written): boolean {
  const before = text.slice(Math.max(0, start - LINE_REACH), start);
  return NETWORK_COMMAND.test(before.slice(before.lastIndexOf('\n') + 1));
}
