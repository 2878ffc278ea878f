import { readFile } from 'node:fs/promises';
import { Tokenizer } from '@huggingface/tokenizers';
import { type CatalogEntry, findBesideModel } from '../catalog.js';
import type { Tokens } from '../model.js';
import { offSurrogate } from '../sections.js';
import { createCharsmap } from './charsmap.js';

export interface ModelTokenizer {
  tokenize(text: string): Tokens;
  /** The special tokens that go around a text. */
  before: number[];
  after: number[];
}

interface Normalizer {
  config: { precompiled_charsmap?: string | null };
  normalizers?: (Normalizer | null)[];
  normalize(text: string): string;
}

// The library gives no offsets and stalls on long input, so all but short texts reach it in pieces.
const PIECE_LENGTH = 200;
const LONGEST_PIECE = 2000;
/** A lone space between visible characters, where a cut changes no token. */
const SAFE_CUT = /(?<=[\p{L}\p{N}\p{P}]) (?=[\p{L}\p{N}\p{P}])/u;

/** A model's own tokenizer.json, with its truncation off. */
export async function loadTokenizer(entry: CatalogEntry): Promise<ModelTokenizer> {
  const definition = await readJson(entry, 'tokenizer.json');
  if (!definition) throw new Error('its folder has no tokenizer.json');
  const config = (await readJson(entry, 'tokenizer_config.json')) ?? {};
  const tokenizer = new Tokenizer({ ...definition, truncation: null, padding: null }, config);
  useCharsmaps(tokenizer.normalizer as unknown as Normalizer | null);
  const encode = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false }).ids;

  // The special tokens are found by watching the tokenizer add them.
  const bare = encode('a');
  const framed: number[] = tokenizer.encode('a').ids;
  const at = framed.findIndex((_, start) => bare.every((id, index) => framed[start + index] === id));

  return {
    before: framed.slice(0, at),
    after: framed.slice(at + bare.length),
    tokenize(text) {
      const ids: number[] = [];
      const starts: number[] = [];
      for (let start = 0, end = 0; start < text.length; start = end) {
        end = endOfPiece(text, start);
        const found = encode(text.slice(start, end));
        ids.push(...found);
        starts.push(...found.map((_, index) => start + Math.floor(((end - start) * index) / found.length)));
      }
      return { ids: Int32Array.from(ids), starts: Int32Array.from(starts) };
    },
  };
}

function endOfPiece(text: string, start: number): number {
  if (text.length <= LONGEST_PIECE) return text.length;
  const from = start + PIECE_LENGTH;
  const ahead = text.slice(from, start + LONGEST_PIECE);
  const safe = ahead.search(SAFE_CUT);
  if (safe >= 0) return from + safe;
  if (start + LONGEST_PIECE >= text.length) return text.length;
  const space = ahead.search(/(?<=\S)\s/);
  return space >= 0 ? from + space : offSurrogate(text, start + LONGEST_PIECE);
}

function useCharsmaps(normalizer: Normalizer | null): void {
  if (normalizer?.config.precompiled_charsmap)
    normalizer.normalize = createCharsmap(normalizer.config.precompiled_charsmap);
  normalizer?.normalizers?.forEach(useCharsmaps);
}

async function readJson(entry: CatalogEntry, name: string): Promise<object | undefined> {
  const path = findBesideModel(entry, name);
  if (!path) return undefined;
  const text = await readFile(path, 'utf8');
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`its ${name} is not JSON; in a git clone, run \`git lfs pull\``);
  }
}
