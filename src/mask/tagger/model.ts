import { readFileSync } from 'node:fs';
import { GIVEN_NAMES, PRODUCTS } from './added-words.js';
import { givenRank, hashWord, Lexicon, PRODUCT } from './lexicon.js';
import { decodeNetwork, type Network } from './network.js';

export interface Model {
  lexicon: Lexicon;
  network: Network;
  /** The results of `nameKey`. */
  publicFigures: Set<number>;
}

export const MODEL_FOLDER = new URL('../../../models/tagger/', import.meta.url);

let model: Model | undefined;
let references: Set<number> | undefined;

export function nameKey(name: string): number {
  return hashWord(name.replace(/[\s.-]+/g, ''));
}

/** Copied, as typed arrays need an aligned start. */
export function readBytes(name: string): ArrayBuffer {
  return new Uint8Array(readFileSync(new URL(name, MODEL_FOLDER))).buffer;
}

function readLexicon(): Lexicon {
  const lexicon = new Lexicon(new Int32Array(readBytes('lexicon.bin')));
  for (const name of GIVEN_NAMES.trim().split(/\s/)) {
    lexicon.revise(name, (facts) => facts + Math.max(0, 2 - givenRank(facts)));
  }
  for (const product of PRODUCTS.trim().split(/\s/)) lexicon.revise(product, (facts) => facts | PRODUCT);
  return lexicon;
}

function readFigures(...files: string[]): Set<number> {
  const lists = files.map((name) => readFileSync(new URL(name, MODEL_FOLDER), 'utf8'));
  return new Set(lists.flatMap((list) => list.trim().split(/,\s+|\r?\n/)).map(nameKey));
}

export function loadModel(): Model {
  model ??= {
    lexicon: readLexicon(),
    network: decodeNetwork(readBytes('network.bin')),
    publicFigures: readFigures('public-figures.txt', 'quoted-figures.txt'),
  };
  return model;
}

/** The results of `nameKey` for a much longer list than `publicFigures`. */
export function referenceFigures(): Set<number> {
  references ??= readFigures('reference-figures.txt');
  return references;
}

export function factsOf(word: string): number {
  return loadModel().lexicon.facts(hashWord(word));
}
