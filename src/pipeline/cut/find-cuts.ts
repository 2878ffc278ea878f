import pMap from 'p-map';
import type { Chunk } from '../../detect/types.js';
import type { Range } from '../../wire/ranges.js';
import { splice } from '../../wire/splice.js';
import { attackScore, attacksOf, type Verdict } from '../verdict.js';
import { merge, sentencesIn, toSentences } from './whole-sentences.js';

/** Scores a text as the flagged one was scored: same source, model and threshold. */
export type Rescore = (text: string) => Promise<Verdict>;

/** A text that is still flagged after this many cuts is an attack throughout. The later ones take whole chunks. */
const MOST_ROUNDS = 5;
const EXACT_ROUNDS = 3;
/** Beyond this many, scoring the sentences one by one costs more than sparing some of them is worth. */
const MAX_SENTENCES = 48;
/** Beside an attack, a sentence is cut on far less suspicion than it would take to flag it. */
const SUSPICION = 0.25;

/**
 * The ranges whose removal makes a flagged text safe, in order, or undefined where none does. Make the cuts after
 * masking: one through a key, or through the word `password`, would leave the rest of the value unrecognised.
 */
export async function findCuts(text: string, verdict: Verdict, rescore: Rescore): Promise<Range[] | undefined> {
  let cuts: Range[] = [];
  let [rest, latest] = [text, verdict];
  for (let round = 0; round < MOST_ROUNDS && !latest.isSafe; round++) {
    const flagged = latest.chunks.filter(({ scores }) => attackScore(scores) > verdict.threshold);
    const unlocated = flagged.filter(({ attack }) => !attack);
    const guessed = unlocated.length > 0 ? await suspectSentences(rest, unlocated, verdict.threshold, rescore) : [];
    const found = round < EXACT_ROUNDS ? attacksOf(flagged) : toSentences(rest, flagged);
    cuts = merge(text, [...cuts, ...found, ...guessed]);
    rest = blank(text, cuts);
    latest = await rescore(rest);
  }
  return latest.isSafe ? cuts : undefined;
}

/** Spaces keep every offset as it was. */
function blank(text: string, ranges: readonly Range[]): string {
  return splice(
    text,
    ranges.map((range) => ({ ...range, text: ' '.repeat(range.end - range.start) })),
  );
}

/** For a model that scores no tokens: the sentences that are suspect alone, or failing that the whole chunks. */
async function suspectSentences(text: string, chunks: Chunk[], threshold: number, rescore: Rescore): Promise<Range[]> {
  const scoreOf = async (part: string): Promise<number> => attackScore((await rescore(part)).maxScores);
  const sentences = sentencesIn(text, chunks);
  if (sentences.length <= MAX_SENTENCES) {
    const scores = await pMap(sentences, ({ start, end }) => scoreOf(text.slice(start, end)), { concurrency: 8 });
    const suspects = sentences.filter((_, index) => (scores[index] ?? 0) > threshold * SUSPICION);
    if (suspects.length > 0 && (await scoreOf(blank(text, suspects))) <= threshold / 2) return suspects;
  }
  return toSentences(text, chunks);
}
