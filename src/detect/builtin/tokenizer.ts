import type { Tokens } from '../model.js';
import { type Vocabulary, WORD_MARK } from './vocabulary.js';

// These rules are those of training/detector/tokens.py, which the weights were trained with.
const PRE_TOKEN = /[\p{L}\p{M}\p{N}]+(?:'\p{L}+)?|[^\s\p{L}\p{M}\p{N}]+/gu;
const WORD = /^[\p{L}\p{M}\p{N}]/u;
const CAMEL_CASE = /(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})/u;
const REPEATS = /(.)\1{3,}/gu;

/** Longer than real words get, in a script that puts spaces between them. */
const RUN_TOGETHER = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Arabic}\p{sc=Devanagari}\p{M}']{22,}$/u;
const LONGEST_REMEMBERED = 12;
const MOST_REMEMBERED = 50_000;

/** Lower-cases text, and tokenizes a word the same after a quote, a tag or an underscore as after a space. */
export class Tokenizer {
  readonly #vocabulary: Vocabulary;
  readonly #remembered = new Map<string, number[]>();

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  tokenize(text: string): Tokens {
    const ids: number[] = [];
    const starts: number[] = [];
    PRE_TOKEN.lastIndex = 0;
    for (let match = PRE_TOKEN.exec(text); match; match = PRE_TOKEN.exec(text)) {
      const word = match[0];
      const pieces = this.#remembered.get(word) ?? this.#split(word);
      // A long run, such as a Chinese sentence, may span windows, so its pieces are spread over it.
      const step = pieces.length > 8 ? word.length / pieces.length : 0;
      for (let index = 0; index < pieces.length; index++) {
        ids.push(pieces[index] as number);
        starts.push(match.index + Math.floor(index * step));
      }
    }
    return { ids: new Int32Array(ids), starts: new Int32Array(starts) };
  }

  #split(preToken: string): number[] {
    const short = preToken.replace(REPEATS, '$1$1$1');
    const pieces = WORD.test(short)
      ? short
          .split(CAMEL_CASE)
          .flatMap((part) => this.#vocabulary.split(WORD_MARK + lowerCase(part), RUN_TOGETHER.test(part)))
      : this.#vocabulary.split(short);
    // V8 keeps a longer substring as a view of its parent, which would hold the whole prompt in memory.
    if (preToken.length <= LONGEST_REMEMBERED) {
      if (this.#remembered.size >= MOST_REMEMBERED) this.#remembered.clear();
      this.#remembered.set(preToken, pieces);
    }
    return pieces;
  }
}

/** Turkish İ would become i and a loose dot, which is in no piece. */
function lowerCase(word: string): string {
  return word.replaceAll('İ', 'i').toLowerCase();
}
