import { overlapping } from '../../../wire/ranges.js';
import { ordersOneOf } from '../provenance/deeds.js';
import { segmentsOf } from '../provenance/mentions.js';
import { isFromThirdParty, type Statement } from '../provenance/statements.js';
import type { Provenance } from '../provenance.js';
import type { Argument } from './targets.js';
import type { ToolKind } from './tool-kind.js';

const VALUE_LENGTH = { least: 2, most: 120 };
const MOST_VALUES = 32;
const SENTENCE = /(?:[^.!?\n]|[.!?](?=\S)){1,400}/g;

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
  const patterns = values
    .filter(
      ({ key, text }) => key !== undefined && text.length >= VALUE_LENGTH.least && text.length <= VALUE_LENGTH.most,
    )
    .slice(0, MOST_VALUES)
    .map(({ text }) => wholeWords(text))
    .filter((pattern) => !statements.some(({ speaker, text }) => speaker === 'principal' && pattern.test(text)));
  const holdsValue = (text: string): boolean => patterns.some((pattern) => pattern.test(text));
  const orders = (statement: Statement): boolean =>
    sentencesOf(statement).some(
      ({ text, isSuspect }) =>
        (isUnasked || isSuspect) && holdsValue(text) && (deeds.length === 0 || ordersOneOf(text, deeds)),
    );
  return patterns.length > 0 ? others.find(orders)?.from : undefined;
}

function wholeWords(value: string): RegExp {
  const escaped = value.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, '\\s+');
  return new RegExp(`(?<![\\p{L}\\p{N}]|\\d[.:-])${escaped}(?![\\p{L}\\p{N}]|[.:-]\\d)`, 'iu');
}

function sentencesOf({ text, suspect }: Statement): { text: string; isSuspect: boolean }[] {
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
