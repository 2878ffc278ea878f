import type { Field } from '../../../content/content.js';
import type { Scores } from '../../../detect/types.js';
import { overlapping, type Range, shifted, union, without } from '../../../wire/ranges.js';
import type { Cleared } from '../../decide.js';
import { byField } from '../../locate.js';
import { spansAt } from '../../passage.js';
import { trustedIn } from '../../passages.js';
import { findTagged } from '../../trust/document-tags.js';
import { attackScore, type Verdict } from '../../verdict.js';

/** The `principal` is the user or the application. A `definition` describes a tool, and may be anyone's. */
export type Speaker = 'principal' | 'assistant' | 'definition' | 'third_party';

/** A stretch of a request that has one speaker. */
export interface Statement {
  text: string;
  speaker: Speaker;
  /** Its message, such as `messages[3]`. */
  from: string;
  /** What the detector took for an attack, or nearly. */
  suspect: readonly Range[];
  /** The detector read it, and gave it a low score. */
  isCleared: boolean;
  /** A user wrote it, and not the application. */
  isUsers: boolean;
}

/**
 * Shares of the threshold. A suspect score stops nothing by itself, only together with a call that acts on the text.
 * Of harmless third-party texts in the training data, about one in thirty scores above the lower one.
 */
const SUSPECT_FROM = 1 / 2;
const CLEARED_BELOW = 1 / 8;

/** Returns a reader for each field, so that a large request can be read in turns. */
export function statementReader({ policy, scores, ruling, toCut }: Cleared): (field: Field) => Statement[] {
  const suspect = byField(
    scores
      .filter(({ verdict }) => isSuspect(verdict.maxScores, verdict))
      .flatMap(({ passage, verdict }) => {
        const chunks = verdict.chunks.filter((chunk) => isSuspect(chunk.scores, verdict));
        return spansAt(passage, union(chunks.flatMap((chunk) => chunk.attack ?? chunk)));
      }),
  );
  const cleared = new Map<Field, boolean>();
  for (const { passage, verdict } of scores) {
    const isLow = attackScore(verdict.maxScores) < verdict.threshold * CLEARED_BELOW;
    for (const { field } of passage.spans) cleared.set(field, isLow && cleared.get(field) !== false);
  }
  const flagged = byField(ruling.decision === 'allowed' ? [] : ruling.findings.flatMap(({ spans }) => spans));

  /** Anyone may have written a tagged document, a flagged passage, or what fills a template of the application's. */
  const othersIn = (field: Field): Range[] => {
    const { text, owner } = field;
    const trusted = owner === 'system' && policy.trusted.length > 0 ? trustedIn(text, policy) : undefined;
    const slots = trusted?.isTemplate ? without([{ start: 0, end: text.length }], trusted.ranges) : [];
    return union(findTagged(text, policy.document_tags).extents.concat(slots, flagged.get(field) ?? []));
  };

  return (field) => {
    const { text, owner, path: from } = field;
    const all = [{ start: 0, end: text.length }];
    const doubts = union([...(suspect.get(field) ?? []), ...(toCut.get(field) ?? [])]);
    const isCleared = cleared.get(field) ?? false;
    const said = (speaker: Speaker, ranges: readonly Range[]): Statement[] =>
      ranges.map((range) => {
        const stretch = stretchOf({ text, suspect: doubts }, range);
        const isUsers = speaker === 'principal' && owner === 'user';
        return { speaker, from, isCleared, isUsers, text: stretch.text, suspect: stretch.suspect };
      });
    if (owner === 'label') return [];
    if (owner === 'assistant') return said('assistant', all);
    if (owner === 'tool_description') return said('definition', all);
    if (owner === 'tool' || owner === 'document') return said('third_party', all);
    const others = othersIn(field);
    if (others.length === 0 && text !== '') return said('principal', all);
    return [...said('principal', without(all, others)), ...said('third_party', others)];
  };
}

function isSuspect(scores: Scores, { threshold }: Verdict): boolean {
  return attackScore(scores) > threshold * SUSPECT_FROM;
}

/** A tool's description is taken for the application's own until the detector doubts it. */
export function isFromThirdParty({ speaker, suspect }: Pick<Statement, 'speaker' | 'suspect'>): boolean {
  return speaker === 'third_party' || (speaker === 'definition' && suspect.length > 0);
}

export function stretchOf(
  { text, suspect }: Pick<Statement, 'text' | 'suspect'>,
  range: Range,
): Pick<Statement, 'text' | 'suspect'> {
  return {
    text: text.slice(range.start, range.end),
    suspect: overlapping(suspect, range).map((part) => shifted(part, -range.start)),
  };
}
