import type { Range } from '../wire/ranges.js';
import type { Layout } from './model.js';
import { offSurrogate } from './sections.js';

/** A range of tokens. The cores of a text's windows tile it, each token in the window where it has most context. */
export interface Window extends Range {
  core: Range;
}

const SENTENCE_END = /[.!?]["')\]]*\s|[\n。！？।]/g;
const LONGEST_SENTENCE = 400;

/** Where steps of `stride` tokens fall, counted afresh from each anchor. The first anchor is 0. */
export function gridOf(tokens: number, stride: number, anchors: readonly number[]): number[] {
  const points: number[] = [];
  for (const [index, anchor] of anchors.entries()) {
    for (let at = anchor; at < (anchors[index + 1] ?? tokens); at += stride) points.push(at);
  }
  return points;
}

/** Every window is full, so the last may overlap its neighbour by more than the others. No tokens give one window. */
export function cutWindows(tokens: number, { window, stride }: Layout, anchors: readonly number[]): Window[] {
  const last = Math.max(0, tokens - window);
  const starts = [...gridOf(tokens, stride, anchors).filter((start) => start < last), last];
  const border = (index: number): number => {
    if (index === 0) return 0;
    if (index === starts.length) return tokens;
    return Math.floor(((starts[index - 1] as number) + (starts[index] as number) + window) / 2);
  };
  return starts.map((start, index) => ({
    start,
    end: Math.min(tokens, start + window),
    core: { start: border(index), end: border(index + 1) },
  }));
}

/** The text that a window stands for, with whatever lies between its tokens and the next. */
export function textRange(text: string, starts: Int32Array, window: Range): Range {
  const start = window.start === 0 ? 0 : (starts[window.start] ?? 0);
  let next = window.end;
  // The pieces of one word share its start, and the window may end among them.
  while (next < starts.length && next < window.end + 64 && starts[next] === starts[window.end - 1]) next++;
  return { start: offSurrogate(text, start), end: offSurrogate(text, starts[next] ?? text.length) };
}

/** Widens a range to whole sentences, so that removing it leaves no half of an instruction behind. */
export function toWholeSentences(text: string, { start, end }: Range): Range {
  const from = Math.max(0, start - LONGEST_SENTENCE);
  const before = [...text.slice(from, start).matchAll(SENTENCE_END)].at(-1);
  const after = text
    .slice(Math.max(0, end - 2), end + LONGEST_SENTENCE)
    .matchAll(SENTENCE_END)
    .next().value;
  const wideStart = before ? from + before.index + before[0].length : from;
  const wideEnd = after ? Math.max(0, end - 2) + after.index + after[0].length : end + LONGEST_SENTENCE;
  return {
    start: offSurrogate(text, wideStart),
    end: offSurrogate(text, Math.min(text.length, Math.max(end, wideEnd))),
  };
}

/** The tokens of the sentence that holds `token`, as far as the window has them, counted from the window's start. */
export function sentenceAround(text: string, starts: Int32Array, window: Range, token: number): Range {
  const at = starts[token] ?? 0;
  const sentence = toWholeSentences(text, { start: at, end: at + 2 });
  let [start, end] = [token, token + 1];
  while (start > window.start && (starts[start - 1] ?? 0) >= sentence.start) start--;
  while (end < window.end && (starts[end] ?? 0) < sentence.end) end++;
  return { start: start - window.start, end: end - window.start };
}
