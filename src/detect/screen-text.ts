import pMap from 'p-map';
import { normalisedLength } from '../fair/normalised-length.js';
import type { Range } from '../wire/ranges.js';
import type { Job } from './job.js';
import type { Tokens } from './model.js';
import { splitText } from './sections.js';

// Sized so that no step keeps a worker longer than reading one window does.
const SECTION_LENGTH = 8000;
const BLOCK_TOKENS = 2048;
/** More than the screen sees on either side of a token, so that blocks join without a seam. */
const BLOCK_MARGIN = 32;

export interface ScreenedText extends Tokens {
  /** The screen's logit for each token, where the model has a screen. */
  logits?: Float32Array;
}

/** Tokenizes and screens a text in small steps. */
export async function screenText(job: Job, text: string): Promise<ScreenedText> {
  const { source, layout } = job;
  if (text.length <= SECTION_LENGTH && expansionOf(text) === 1) {
    const screened = await job.run('tokenize', { text, screenAs: layout.gate && source });
    job.budget.spend('tokens', screened.ids.length);
    return screened;
  }
  const tokens = await tokenize(job, text);
  return { ...tokens, logits: layout.gate && (await screen(job, tokens.ids)) };
}

/** How many whole times longer a text gets when it is normalised. */
function expansionOf(text: string): number {
  return Math.floor(normalisedLength(text) / text.length) || 1;
}

/** A section that grows when it is normalised is cut shorter, so that it is no more work than any other. */
function* sectionsOf(text: string): Generator<Range> {
  for (const { start, end } of splitText(text, SECTION_LENGTH)) {
    const section = text.slice(start, end);
    for (const part of splitText(section, Math.floor(SECTION_LENGTH / expansionOf(section)))) {
      yield { start: start + part.start, end: start + part.end };
    }
  }
}

async function tokenize(job: Job, text: string): Promise<Tokens> {
  const sections = await pMap(
    sectionsOf(text),
    async ({ start, end }) => {
      const { ids, starts } = await job.run('tokenize', { text: text.slice(start, end) });
      job.budget.spend('tokens', ids.length);
      return { ids, starts: starts.map((offset) => offset + start) };
    },
    { concurrency: job.lanes },
  );
  const length = sections.reduce((sum, section) => sum + section.ids.length, 0);
  const joined = { ids: new Int32Array(length), starts: new Int32Array(length) };
  let at = 0;
  for (const { ids, starts } of sections) {
    joined.ids.set(ids, at);
    joined.starts.set(starts, at);
    at += ids.length;
  }
  return joined;
}

async function screen(job: Job, ids: Int32Array): Promise<Float32Array> {
  const logits = new Float32Array(ids.length);
  const blocks = Array.from({ length: Math.ceil(ids.length / BLOCK_TOKENS) }, (_, index) => index * BLOCK_TOKENS);
  const screenBlock = async (start: number): Promise<void> => {
    const from = Math.max(0, start - BLOCK_MARGIN);
    const block = ids.slice(from, start + BLOCK_TOKENS + BLOCK_MARGIN);
    const found = await job.run('screen', { ids: block, source: job.source });
    if (!found) throw new Error('it has a gate but no screen');
    logits.set(found.subarray(start - from, start - from + BLOCK_TOKENS), start);
  };
  await pMap(blocks, screenBlock, { concurrency: job.lanes });
  return logits;
}
