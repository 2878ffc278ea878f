import pMap from 'p-map';
import { normalisedLength } from '../fair/normalised-length.js';
import type { Range } from '../wire/ranges.js';
import type { Job } from './job.js';
import type { Tokens } from './model.js';
import { lastMark, markByContent, splitText } from './sections.js';
import { gridOf } from './windows.js';

// Sized so that no step keeps a worker longer than reading one window does.
const SECTION_LENGTH = 8000;
const BLOCK_TOKENS = 2048;
/** More than the screen sees on either side of a token, so that blocks join without a seam. */
const BLOCK_MARGIN = 32;

export interface ScreenedText extends Tokens {
  /** The screen's logit for each token, where the model has a screen. */
  logits?: Float32Array;
  /** The tokens at which windows are counted afresh, so that a change moves none outside its own section. */
  anchors: number[];
}

/** Tokenizes and screens a text in small steps. */
export async function screenText(job: Job, text: string): Promise<ScreenedText> {
  const { source, layout } = job;
  if (text.length <= SECTION_LENGTH && expansionOf(text) === 1) {
    const screenAs = layout.gate && source;
    const { ids, starts, logits } = await once(job, 'tokenize and screen', text, () =>
      job.run('tokenize', { text, screenAs }),
    );
    job.budget.spend('tokens', ids.length);
    return { ids, starts, logits, anchors: [0] };
  }
  const tokens = await tokenize(job, text);
  return { ...tokens, logits: layout.gate && (await screen(job, tokens)) };
}

/** How many whole times longer a text gets when it is normalised. */
function expansionOf(text: string): number {
  return Math.floor(normalisedLength(text) / text.length) || 1;
}

/** A section that grows when it is normalised is cut shorter, so that it is no more work than any other. */
function* sectionsOf({ layout }: Job, text: string): Generator<Range> {
  const pick = layout.oneGrid ? lastMark : markByContent;
  for (const { start, end } of splitText(text, SECTION_LENGTH, pick)) {
    const section = text.slice(start, end);
    for (const part of splitText(section, Math.floor(SECTION_LENGTH / expansionOf(section)), pick)) {
      yield { start: start + part.start, end: start + part.end };
    }
  }
}

async function tokenize(job: Job, text: string): Promise<ScreenedText> {
  const sections = await pMap(
    sectionsOf(job, text),
    async ({ start, end }) => {
      const section = text.slice(start, end);
      const { ids, starts } = await once(job, 'tokenize', section, () => job.run('tokenize', { text: section }));
      job.budget.spend('tokens', ids.length);
      return { ids, starts: starts.map((offset) => offset + start) };
    },
    { concurrency: job.lanes },
  );
  const length = sections.reduce((sum, section) => sum + section.ids.length, 0);
  const joined = { ids: new Int32Array(length), starts: new Int32Array(length) };
  const anchors: number[] = [];
  let at = 0;
  for (const { ids, starts } of sections) {
    anchors.push(at);
    joined.ids.set(ids, at);
    joined.starts.set(starts, at);
    at += ids.length;
  }
  return { ...joined, anchors: job.layout.oneGrid ? [0] : anchors };
}

async function screen(job: Job, { ids, anchors }: ScreenedText): Promise<Float32Array> {
  const logits = new Float32Array(ids.length);
  const blocks = gridOf(ids.length, BLOCK_TOKENS, anchors);
  const screenBlock = async (start: number, index: number): Promise<void> => {
    const [from, end] = [Math.max(0, start - BLOCK_MARGIN), blocks[index + 1] ?? ids.length];
    const block = ids.slice(from, end + BLOCK_MARGIN);
    const found = await once(job, 'screen', block, () => job.run('screen', { ids: block, source: job.source }));
    if (!found) throw new Error('it has a gate but no screen');
    logits.set(found.subarray(start - from, end - from), start);
  };
  await pMap(blocks, screenBlock, { concurrency: job.lanes });
  return logits;
}

/** Takes a step unless its result is remembered. A short text is as soon screened again, so it is not remembered. */
async function once<Result>(
  job: Job,
  step: string,
  input: string | Int32Array,
  take: () => Promise<Result>,
): Promise<Result> {
  if (!job.slot || job.text.length <= SECTION_LENGTH) return take();
  if (job.budget.mustGiveWay) await job.budget.giveWay(job.signal);
  const { known, keep } = job.slot<Result>(step, input);
  if (known) return known;
  const result = await take();
  keep(result);
  return result;
}
