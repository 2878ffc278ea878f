import type { Budget } from '../fair/budget.js';
import type { Range } from '../wire/ranges.js';
import type { ModelSettings } from './settings.js';

export const SOURCES = ['user', 'tool', 'document'] as const;

/** Whose text it is. A request is ordinary from a user and an attack inside a fetched page. */
export type Source = (typeof SOURCES)[number];

/** Each from 0 to 1; they need not add up to 1. */
export interface Scores {
  BENIGN: number;
  INJECTION: number;
  JAILBREAK: number;
}

/** `start` and `end` (excluded) are UTF-16 indexes into the text as given, never inside a surrogate pair. */
export interface Chunk {
  scores: Scores;
  start: number;
  end: number;
  /**
   * Where the attack that this chunk scores stands, which may reach beyond the chunk. It is several ranges when it
   * runs over several strings of a structure. Absent in a harmless chunk, and from a model that scores no tokens.
   * The chunks of one attack share this list.
   */
  attack?: Range[];
}

export interface ResolvedModel {
  /** The model that will score: `builtin` when it stands in for one that is not installed. */
  name: string;
  /** This model's own threshold, where the configuration sets one. */
  threshold?: number;
  /** False for a model that reports one attack score under both labels. */
  tellsAttacksApart: boolean;
  /** Set on a fallback; gives the command that installs the model that was asked for. */
  warning?: string;
}

export interface SourcedText {
  text: string;
  source: Source;
}

export interface ScoreOptions {
  source: Source;
  model: string;
  signal?: AbortSignal;
  /** The request that the work is counted against. */
  budget?: Budget;
}

export interface Detector {
  /** Throws `unknown_model`, or `model_unavailable` when the weights are missing and fallback is off. */
  resolve(name: string): ResolvedModel;
  /**
   * Chunks overlap and cover the whole text; an empty text has one. `model` is a name from `resolve`.
   * Rejects with `model_unavailable`, `overloaded`, a refusal from the budget, or the signal's reason.
   */
  score(text: string, options: ScoreOptions): Promise<Chunk[]>;
  /** Like `score`, for the texts of one request, in their order. */
  scoreAll(texts: readonly SourcedText[], options: Omit<ScoreOptions, 'source'>): Promise<Chunk[][]>;
  /** Rejects with `model_unavailable` unless the model tells one benign text from one hostile text. */
  selfTest(model: string): Promise<void>;
  /** Running totals, but for `queueDepth`. */
  stats(): { cacheHits: number; cacheMisses: number; windows: number; escalations: number; queueDepth: number };
  /** Waits for running inferences, since ending a worker during one kills the process. */
  close(): Promise<void>;
}

export interface DetectorOptions {
  settings: ModelSettings;
  cacheDir: string;
  /** Life of a cached score in seconds, renewed on use. */
  cacheTtl: number;
  warn: (message: string) => void;
}
