import type { FoundSpans } from './find/finder.js';
import type { Span } from './find/span.js';
import { commonRank } from './tagger/lexicon.js';
import { factsOf } from './tagger/model.js';
import type { Piece } from './types.js';

/** A second look at a piece whose place in the request changes what it holds. */
export interface SecondLook {
  /** Short texts to search. */
  probes: Piece[];
  /** The piece's spans, given those of the probes. */
  settle(found: readonly FoundSpans[]): readonly Span[];
}

/** The tagger judges these from the words around them, and they have no form of their own. */
const GUESSED_TYPES = new Set(['PERSON', 'STREET_ADDRESS']);
/** Only the words before them tell these from other numbers and words. */
const LABELLED_TYPES = new Set(['SECRET', 'ID_NUMBER', 'NATIONAL_ID', 'SSN', 'PHONE', 'DATE_OF_BIRTH']);
const GENERATED = /^(?=.*\d)(?=.*[A-Za-z])[\w+/=.~-]{16,}$/;
const LONGEST_WORD = 200;

const LONGEST_ANSWER = 120;
const SHORTEST_ANSWER = 4;
/** How far back, in characters, the label of an answer may stand. */
const QUESTION_LENGTH = 200;
const LABEL_WORDS = 4;
const ENDS_IN_LABEL = /(?:[:=：]|\b(?:is|was))\s*$/;
/** A number inside a sentence is more often a year, a count or a version unless it is this long. */
const SHORTEST_IN_SENTENCE = 6;
/** Talk about code is full of these words, so they ask for a secret only when the question says whose or which kind. */
const VAGUE_LABEL = /(?<!\b(?:your|api|access)\b.*)\b(?:token|secret|key|auth)$/i;
/** Groups of digits, or one word that has a digit. */
const NUMBERED = /(?<!\S)(?:[+(]?\d[\d ()./-]*\d(?=[.,!]?(?:\s|$))|\S*\d\S*?(?=[.,]?(?:\s|$)))/g;

export function secondLook(piece: Piece, spans: readonly Span[]): SecondLook | undefined {
  if (piece.definition) return spans.length > 0 ? certainValues(piece.text, spans) : undefined;
  return piece.follows ? answerTo(piece.follows, piece.text, spans) : undefined;
}

/** In a tool's description or a grammar, a value counts only if it is known by its form, without the words around it. */
function certainValues(text: string, spans: readonly Span[]): SecondLook {
  const formed = spans.filter(({ type }) => !GUESSED_TYPES.has(type));
  const doubtful = formed.filter(
    ({ type, start, end }) => LABELLED_TYPES.has(type) && !GENERATED.test(text.slice(start, end)),
  );
  return {
    // With what touches it, so that a password is still seen in its URL.
    probes: doubtful.map(({ start, end }) => {
      const before = text
        .slice(Math.max(0, start - LONGEST_WORD), start)
        .split(/\s/)
        .at(-1);
      const [after] = text.slice(end, end + LONGEST_WORD).split(/\s/, 1);
      return { text: `${before}${text.slice(start, end)}${after}` };
    }),
    settle(found) {
      const unproven = new Set(
        doubtful.filter(({ type }, index) => !found[index]?.spans.some((span) => span.type === type)),
      );
      return formed.filter((span) => !unproven.has(span));
    },
  };
}

/** A bare value is read with each phrase of the question before it as its label, the nearest first. */
function answerTo(before: string, text: string, spans: readonly Span[]): SecondLook | undefined {
  const question = before.slice(-QUESTION_LENGTH);
  const endsInLabel = ENDS_IN_LABEL.test(question);
  const value = (text.length <= LONGEST_ANSWER && answerIn(text)) || (endsInLabel && openingWord(text));
  if (!value || value.end - value.start < SHORTEST_ANSWER) return undefined;
  if (spans.some(({ start, end }) => start < value.end && end > value.start)) return undefined;
  const answer = text.slice(value.start, value.end);
  // "Did you change your password?" is more often answered with "Done" than with the password.
  const isWord = /^\p{L}+[.!?]?$/u.test(answer) && commonRank(factsOf(answer.toLowerCase().replace(/[.!?]$/, ''))) > 0;
  if (isWord && !(endsInLabel && answer === text.trim())) return undefined;

  const words = question.replace(ENDS_IN_LABEL, '').match(/[\p{L}\p{M}\d_]+/gu) ?? [];
  const labels = words.map((_, index) => words.slice(Math.max(0, index + 1 - LABEL_WORDS), index + 1).join(' '));
  const probes = labels
    .reverse()
    .slice(0, isWord || text.length > LONGEST_ANSWER ? 1 : undefined)
    .filter((key, index) => (endsInLabel && index === 0) || !VAGUE_LABEL.test(key))
    .map((key) => ({ key, text: answer }));
  return {
    probes,
    settle(found) {
      const labelled = found.flatMap((probe) => probe.spans).find(({ type }) => !GUESSED_TYPES.has(type));
      if (!labelled) return spans;
      const span = { type: labelled.type, start: value.start + labelled.start, end: value.start + labelled.end };
      return [...spans, span].sort((a, b) => a.start - b.start);
    },
  };
}

/** The whole of a one-word answer, or the only number in a short one. */
function answerIn(text: string): Omit<Span, 'type'> | undefined {
  if (!/\s/.test(text.trim())) return openingWord(text);
  const [only, ...others] = text.matchAll(NUMBERED);
  const isValue = only && others.length === 0 && only[0].length >= SHORTEST_IN_SENTENCE;
  return isValue ? { start: only.index, end: only.index + only[0].length } : undefined;
}

function openingWord(text: string): Omit<Span, 'type'> | undefined {
  const word = /\S+/.exec(text.slice(0, LONGEST_WORD));
  const end = word ? word.index + word[0].length : LONGEST_WORD;
  return word && end < LONGEST_WORD ? { start: word.index, end } : undefined;
}
