import type { Tokens } from '../model.js';
import { Kind, kindOf, ShortWords } from './short-words.js';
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
  readonly #shortWords = new ShortWords((word) => this.#piecesOf(word));

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  tokenize(text: string): Tokens {
    const tokens = new TokenList(text.length >> 1);
    for (let at = 0; at < text.length; ) {
      if (kindOf(text.charCodeAt(at)) === Kind.space) at++;
      else {
        const end = this.#shortWords.read(text, at, tokens);
        at = end > at ? end : this.#readNext(text, at, tokens);
      }
    }
    return tokens.done();
  }

  /** Adds the pieces of the next word from `from` on, and returns its end. */
  #readNext(text: string, from: number, tokens: TokenList): number {
    PRE_TOKEN.lastIndex = from;
    const match = PRE_TOKEN.exec(text);
    if (!match) return text.length;
    const word = match[0];
    const pieces = this.#piecesOf(word);
    // A long run, such as a Chinese sentence, may span windows, so its pieces are spread over it.
    const step = pieces.length > 8 ? word.length / pieces.length : 0;
    for (let index = 0; index < pieces.length; index++)
      tokens.add(pieces[index] as number, match.index + Math.floor(index * step));
    return match.index + word.length;
  }

  #piecesOf(preToken: string): number[] {
    return this.#remembered.get(preToken) ?? this.#split(preToken);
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

class TokenList {
  #ids: Int32Array;
  #starts: Int32Array;
  #length = 0;

  constructor(room: number) {
    this.#ids = new Int32Array(room + 1);
    this.#starts = new Int32Array(room + 1);
  }

  add(id: number, start: number): void {
    if (this.#length === this.#ids.length) [this.#ids, this.#starts] = [doubled(this.#ids), doubled(this.#starts)];
    this.#ids[this.#length] = id;
    this.#starts[this.#length++] = start;
  }

  done(): Tokens {
    return { ids: this.#ids.slice(0, this.#length), starts: this.#starts.slice(0, this.#length) };
  }
}

function doubled(values: Int32Array): Int32Array {
  const larger = new Int32Array(2 * values.length);
  larger.set(values);
  return larger;
}

/** Turkish İ would become i and a loose dot, which is in no piece. */
function lowerCase(word: string): string {
  return word.replaceAll('İ', 'i').toLowerCase();
}
