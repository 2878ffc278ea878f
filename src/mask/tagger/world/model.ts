import { readFileSync } from 'node:fs';
import { MODEL_FOLDER, readBytes } from '../model.js';
import type { WorldModel } from './names.js';
import { keyOf } from './units.js';
import { hashOf, WordTable } from './words.js';

let model: (WorldModel & { publicFigures: Set<string> }) | undefined;

export const figureKey = (name: string) => keyOf(name.replace(/[\s.·・•‧=＝-]+/g, ''));

/** Loaded when the first text that may not be English comes. */
export function loadWorldModel(): NonNullable<typeof model> {
  model ??= {
    words: new WordTable(new Int32Array(readBytes('world-words.bin'))),
    usage: new WordTable(new Int32Array(readBytes('world-usage.bin'))),
    weights: new Int8Array(readBytes('world-weights.bin')),
    publicFigures: new Set(
      readFileSync(new URL('world-figures.txt', MODEL_FOLDER), 'utf8')
        .trim()
        .split(/,\s+|\r?\n/)
        .map(figureKey),
    ),
  };
  return model;
}

/** How the word is used when it has a capital. */
export function usageOfCapitalised(word: string): number {
  return loadWorldModel().usage.facts(hashOf(keyOf(word)));
}

export function worldFactsOf(word: string): number {
  return loadWorldModel().words.facts(hashOf(keyOf(word)));
}
