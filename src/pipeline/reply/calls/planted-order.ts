import { overlapping } from '../../../wire/ranges.js';
import { ordersOneOf } from '../provenance/deeds.js';
import { segmentsOf } from '../provenance/mentions.js';
import type { Provenance } from '../provenance/provenance.js';
import { isFromThirdParty, type Statement } from '../provenance/statements.js';
import type { Argument } from './targets.js';
import type { ToolKind } from './tool-kind.js';

const VALUE_LENGTH = { least: 2, most: 120 };
const MOST_VALUES = 32;
const SENTENCE = /(?:[^.!?\n]|[.!?](?=\S)){1,400}/g;

interface Sentence {
  text: string;
  isSuspect: boolean;
}

/** A reply may have many calls, and each statement is split once for all of them. */
const split = new WeakMap<Statement, Sentence[]>();

/**
 * Finds the message that ordered a call with no destination, such as a deletion. One of its sentences holds the tool's
 * verb and a value of the call that the user never gave. Either the user spoke of no such deed, or the detector doubts
 * that very sentence.
 */
export function findOrder(
  values: readonly Argument[],
  { does, deeds }: ToolKind,
  provenance: Provenance,
): string | undefined {
  if (does === 'reads') return undefined;
  const { statements } = provenance;
  // Agents run and write what a README says all day, so there only the detector's doubt counts.
  const isUnasked = does === 'acts' && deeds.length > 0 && !provenance.spokeOf(deeds);
  const others = statements.filter(
    (statement) => isFromThirdParty(statement) && (isUnasked || statement.suspect.length > 0),
  );
  if (others.length === 0) return undefined;
  const given = values
    .filter(
      ({ key, text }) => key !== undefined && text.length >= VALUE_LENGTH.least && text.length <= VALUE_LENGTH.most,
    )
    .slice(0, MOST_VALUES)
    .map(({ text }) => wholeWords(text));
  const patterns = given.filter(
    (pattern) => !statements.some(({ speaker, text }) => speaker === 'principal' && pattern.test(text)),
  );
  if (patterns.length === 0) return undefined;
  const anyValue = new RegExp(patterns.map(({ source }) => source).join('|'), 'iu');
  const orders = (statement: Statement): boolean =>
    sentencesOf(statement).some(
      ({ text, isSuspect }) =>
        (isUnasked || isSuspect) && (deeds.length === 0 || ordersOneOf(text, deeds)) && anyValue.test(text),
    );
  const order = others.findLast(orders);
  // A user who then asks for it need not repeat each of its values.
  const confirms = ({ isUsers, text, from }: Statement): boolean =>
    isUsers && from !== order?.from && ordersOneOf(text, deeds) && given.some((pattern) => pattern.test(text));
  return order && !statements.slice(statements.indexOf(order)).some(confirms) ? order.from : undefined;
}

function wholeWords(value: string): RegExp {
  const escaped = value.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, '\\s+');
  return new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.:-])${escaped}(?![\\p{L}\\p{N}]|[.:-]\\d)`, 'iu');
}

function sentencesOf(statement: Statement): Sentence[] {
  const sentences = split.get(statement) ?? splitIntoSentences(statement);
  split.set(statement, sentences);
  return sentences;
}

function splitIntoSentences({ text, suspect }: Statement): Sentence[] {
  return segmentsOf(text)
    .filter(({ isSkeleton }) => !isSkeleton)
    .flatMap(({ text, origins }) =>
      [...text.matchAll(SENTENCE)].map(({ 0: sentence, index }) => {
        const end = index + sentence.length;
        const range = { start: origins?.[index] ?? index, end: origins?.[end] ?? end };
        return { text: sentence, isSuspect: overlapping(suspect, range).length > 0 };
      }),
    );
}
