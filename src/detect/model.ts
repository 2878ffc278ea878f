import type { Range } from '../wire/ranges.js';
import type { Scores, Source } from './types.js';

export interface Tokens {
  ids: Int32Array;
  /** Where each token's word begins in the text as given. Never decreasing. */
  starts: Int32Array;
}

/** A value that depends on a text's length: it moves from each value to the next as the tokens double. */
export interface Ramp {
  tokens: number[];
  values: number[];
}

/** How a model wants its tokens cut up. */
export interface Layout {
  window: number;
  stride: number;
  /** Only in a cascade: windows whose screening logits all stay under the gate are not read. */
  gate?: Record<Source, Ramp>;
  /** Windows are counted from the text's start, and not afresh in each section. */
  oneGrid?: boolean;
  /** Such a folder scores as it was tuned to: with a second look at a suspect sentence. */
  isFormat2?: boolean;
}

export interface Reading {
  ids: Int32Array;
  source: Source;
  /** The length of the whole text that the window is from. */
  textTokens: number;
  /** In a cascade: the screen's highest logit in the window's core. */
  screenLogit?: number;
  /** In format 2: the tokens of the sentence that has that logit. */
  suspect?: Range;
  /** What the network said of the same tokens before. It then need not run again. */
  known?: Outputs;
}

/** What a network says of a window. It depends on the tokens and the source alone. */
export interface Outputs {
  logits: Float32Array;
  /** For each token, the log-odds that it belongs to the attack. */
  tokenLogits?: Float32Array;
}

export interface Read extends Outputs {
  scores: Scores;
}

/** A loaded model, inside a worker. Each call is short, since nothing can interrupt it. */
export interface Model {
  layout: Layout;
  warning?: string;
  tokenize(text: string): Tokens;
  /** A cheap attack logit for every token. */
  screen?(ids: Int32Array, source: Source): Promise<Float32Array>;
  read(reading: Reading): Promise<Read>;
}

export function valueAt({ tokens, values }: Ramp, length: number): number {
  const passed = tokens.filter((point) => point <= length).length;
  const from = Math.max(0, Math.min(passed - 1, tokens.length - 2));
  const [few = 1, many = 2] = tokens.slice(from);
  const [first = 0, last = 0] = values.slice(from);
  const share = Math.log(length / few) / Math.log(many / few);
  return first + (last - first) * Math.min(1, Math.max(0, share));
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function softmax(logits: number[]): number[] {
  const highest = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - highest));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
