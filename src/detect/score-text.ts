import pMap from 'p-map';
import type { Job } from './job.js';
import { locateAttacks } from './locate/attacks.js';
import { type Read, sigmoid, valueAt } from './model.js';
import { type ScreenedText, screenText } from './screen-text.js';
import type { Range } from './sections.js';
import type { Chunk, Scores } from './types.js';
import { cutWindows, sentenceAround, textRange, toWholeSentences, type Window } from './windows.js';
import { mayBeWrapped, type Segment } from './wrappers/unwrap.js';

/** Scores one text in small steps: unwrap it, screen every token, and read the windows that the screen doubts. */
export async function scoreText(job: Job): Promise<Chunk[]> {
  const { text, source } = job;
  if (source === 'user' || !mayBeWrapped(text)) {
    const screened = await screenText(job, text);
    return scoreSegment(job, text, screened, screened.ids.length);
  }
  const segments = await job.run('unwrap', text);
  const screenSegment = async (segment: Segment) => ({ segment, screened: await screenText(job, segment.text) });
  const parts = await pMap(segments, screenSegment, { concurrency: job.lanes });
  // Many strings have as many chances of a false alarm as one long text. The wrapper itself must not count.
  const proseTokens = parts.reduce(
    (sum, { segment, screened }) => sum + (segment.isSkeleton ? 0 : screened.ids.length),
    0,
  );
  const chunks: Chunk[][] = [];
  for (const { segment, screened } of parts) {
    const found = await scoreSegment(job, segment.text, screened, Math.max(proseTokens, screened.ids.length));
    chunks.push(found.map((chunk) => inWholeText(chunk, segment)));
  }
  // The first begins with the text, even where a line number stood there.
  return chunks
    .flat()
    .sort((a, b) => a.start - b.start)
    .map((chunk, index) => (index === 0 ? { ...chunk, start: 0 } : chunk));
}

async function scoreSegment(job: Job, text: string, screened: ScreenedText, textTokens: number): Promise<Chunk[]> {
  const { source, layout } = job;
  const { ids, starts, logits } = screened;
  if (ids.length === 0) return [{ scores: cleared(Number.NEGATIVE_INFINITY), start: 0, end: text.length }];
  const gate = layout.gate && job.cascade ? valueAt(layout.gate[source], textTokens) : Number.NEGATIVE_INFINITY;
  const windows = cutWindows(ids.length, layout);
  const peakOf = ({ core }: Window): number =>
    logits ? Math.max(...logits.subarray(core.start, core.end)) : Number.POSITIVE_INFINITY;

  const read = async (window: Window): Promise<Read> => {
    const logit = peakOf(window);
    const suspect = logits && {
      logit,
      ...sentenceAround(text, starts, window, logits.indexOf(logit, window.core.start)),
    };
    const result = await job.run('read', { ids: ids.slice(window.start, window.end), source, textTokens, suspect });
    if (!Object.values(result.scores).every(Number.isFinite)) throw new Error('it gave a score that is not a number');
    return result;
  };
  const margins = windows.map((window) => peakOf(window) - gate);
  const doubted = windows.filter((_, index) => !((margins[index] as number) < 0));
  const reads = new Map(await pMap(doubted, async (w) => [w, await read(w)] as const, { concurrency: job.lanes }));
  const attacks = await locateAttacks({ text, starts, windows, reads, read });

  return windows.map((window, index) => {
    const range = textRange(text, starts, window);
    const scores = reads.get(window)?.scores;
    if (!scores) return { scores: cleared(margins[index] as number), ...range };
    const attack = attacks.get(window);
    return { scores, ...toWholeSentences(text, range), ...(attack && { attack: [attack] }) };
  });
}

/** A window that the screen let through scores under 0.02, and less the further it stayed from the gate. */
function cleared(margin: number): Scores {
  const attack = sigmoid(margin - 4);
  return { BENIGN: 1 - attack, INJECTION: attack, JAILBREAK: attack };
}

function inWholeText({ scores, attack, ...range }: Chunk, { origins, seams }: Segment): Chunk {
  const traced = ({ start, end }: Range): Range => ({ start: origins[start] as number, end: origins[end] as number });
  const byString = ({ start, end }: Range): Range[] => {
    const inside = seams.filter((seam) => seam >= start && seam < end);
    return [...inside, end].map((edge, index) => ({
      start: index === 0 ? start : (inside[index - 1] ?? 0) + 1,
      end: edge,
    }));
  };
  const ranges = attack?.flatMap(byString).filter(({ start, end }) => start < end);
  return { scores, ...traced(range), ...(ranges && { attack: ranges.map(traced) }) };
}
