import { inLanes } from '../fair/in-lanes.js';
import { indexAtOrAfter, type Range } from '../wire/ranges.js';
import type { Job } from './job.js';
import { locateAttacks } from './locate/attacks.js';
import { type Outputs, type Read, type Reading, sigmoid, valueAt } from './model.js';
import { type ScreenedText, screenText } from './screen-text.js';
import type { Chunk, Scores } from './types.js';
import { cutWindows, sentenceAround, textRange, toWholeSentences, type Window } from './windows.js';
import { mayBeWrapped, type Segment } from './wrappers/unwrap.js';

/** Scores one text in small steps: unwrap it, screen every token, and read the windows that the screen doubts. */
export async function scoreText(job: Job): Promise<Chunk[]> {
  const { text, source, budget } = job;
  if (source === 'user' || !mayBeWrapped(text)) {
    const screened = await screenText(job, text);
    return scoreSegment(job, text, screened, screened.ids.length);
  }
  const { count, segments } = await job.run('unwrap', { text, mostSegments: budget.left('request_texts') });
  budget.spend('request_texts', count);
  // Given back, since a text is scored again after each cut.
  return scoreSegments(job, segments).finally(() => budget.spend('request_texts', -count));
}

async function scoreSegments(job: Job, segments: readonly Segment[]): Promise<Chunk[]> {
  const screenSegment = async (segment: Segment) => ({ segment, screened: await screenText(job, segment.text) });
  const parts = await inLanes(segments, screenSegment, job.lanes);
  // Many strings have as many chances of a false alarm as one long text. The wrapper itself must not count.
  const proseTokens = parts.reduce(
    (sum, { segment, screened }) => sum + (segment.isSkeleton ? 0 : screened.ids.length),
    0,
  );
  const chunks: Chunk[][] = [];
  for (const { segment, screened } of parts) {
    const found = await scoreSegment(job, segment.text, screened, Math.max(proseTokens, screened.ids.length));
    chunks.push(await job.budget.map(found, tracerFor(segment), job.signal));
  }
  // The first begins with the text, even where a line number stood there.
  return chunks
    .flat()
    .sort((a, b) => a.start - b.start)
    .map((chunk, index) => (index === 0 ? { ...chunk, start: 0 } : chunk));
}

async function scoreSegment(job: Job, text: string, screened: ScreenedText, textTokens: number): Promise<Chunk[]> {
  const { source, layout, budget, signal } = job;
  const { ids, starts, logits, anchors } = screened;
  if (ids.length === 0) return [{ scores: cleared(Number.NEGATIVE_INFINITY), start: 0, end: text.length }];
  const gate = layout.gate && job.cascade ? valueAt(layout.gate[source], textTokens) : Number.NEGATIVE_INFINITY;
  const windows = cutWindows(ids.length, layout, anchors);
  const peakOf = ({ core }: Window): number => (logits ? highestIn(logits, core) : Number.POSITIVE_INFINITY);

  const read = (window: Window): Promise<Read> => {
    const reading: Reading = { ids: ids.slice(window.start, window.end), source, textTokens };
    if (logits) reading.screenLogit = peakOf(window);
    if (logits && layout.isFormat2) {
      reading.suspect = sentenceAround(text, starts, window, logits.indexOf(peakOf(window), window.core.start));
    }
    return readWindow(job, reading);
  };
  const margins = await budget.map(windows, (window) => peakOf(window) - gate, signal);
  const doubted = windows.filter((_, index) => !((margins[index] as number) < 0));
  budget.spend('doubted_windows', doubted.length);
  const reads = new Map(await inLanes(doubted, async (w) => [w, await read(w)] as const, job.lanes));
  const attacks = await locateAttacks({ text, starts, windows, reads, read, budget, signal });

  const toChunk = (window: Window, index: number): Chunk => {
    const range = textRange(text, starts, window);
    const scores = reads.get(window)?.scores;
    if (!scores) return { scores: cleared(margins[index] as number), start: range.start, end: range.end };
    const attack = attacks.get(window);
    return { scores, ...toWholeSentences(text, range), ...(attack && { attack }) };
  };
  return budget.map(windows, toChunk, signal);
}

/** A score also depends on the whole text's length, so even a known window goes to a worker, to be calibrated. */
async function readWindow(job: Job, reading: Reading): Promise<Read> {
  const slot = job.slot?.<Outputs>('read', reading.ids);
  const read = await job.run('read', { ...reading, known: slot?.known });
  if (!Object.values(read.scores).every(Number.isFinite)) throw new Error('it gave a score that is not a number');
  if (slot && !slot.known) slot.keep({ logits: read.logits, tokenLogits: read.tokenLogits });
  return read;
}

/** NaN if any value is, so that a broken screen clears nothing. */
function highestIn(values: Float32Array, { start, end }: Range): number {
  let highest = Number.NEGATIVE_INFINITY;
  for (let index = start; index < end; index++) highest = Math.max(highest, values[index] as number);
  return highest;
}

/** A window that the screen let through scores under 0.02, and less the further it stayed from the gate. */
function cleared(margin: number): Scores {
  const attack = sigmoid(margin - 4);
  return { BENIGN: 1 - attack, INJECTION: attack, JAILBREAK: attack };
}

/** Puts a segment's chunks in terms of the whole text. */
function tracerFor({ origins, seams }: Segment): (chunk: Chunk) => Chunk {
  const traced = ({ start, end }: Range): Range => ({ start: origins[start] as number, end: origins[end] as number });
  const byString = ({ start, end }: Range): Range[] => {
    const inside = seams.slice(indexAtOrAfter(seams, start), indexAtOrAfter(seams, end));
    return [...inside, end].map((edge, index) => ({
      start: index === 0 ? start : (inside[index - 1] ?? 0) + 1,
      end: edge,
    }));
  };
  // One attack may span thousands of chunks and of strings, so its chunks share one list.
  const attacks = new Map<Range[], Range[]>();
  const tracedAttack = (attack: Range[]): Range[] => {
    const ranges =
      attacks.get(attack) ??
      attack
        .flatMap(byString)
        .filter(({ start, end }) => start < end)
        .map(traced);
    attacks.set(attack, ranges);
    return ranges;
  };
  return ({ scores, attack, ...range }) => ({
    scores,
    ...traced(range),
    ...(attack && { attack: tracedAttack(attack) }),
  });
}
