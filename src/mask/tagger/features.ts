import {
  casedCluster,
  cluster,
  commonRank,
  FOREIGN,
  givenRank,
  hashWord,
  nameScore,
  STREET,
  surnameRank,
} from './lexicon.js';
import { isCapitalised, isNumber, isStreetWord, type Token, TokenShape, tokenAt } from './tokens.js';

export const FEATURE_ROWS = 1 << 16;
export const MAX_FEATURES = 112;

const WIDE = 8;
/** Masks over a word's facts. */
const RANKS = 0x3f;
const FLAGS_AND_SCORE = 0xffc0;

/** A token's shape with a rough idea of what the word is. Few enough kinds that they can be combined. */
function kind(token: Token): number {
  token.kind ||= kindOf(token);
  return token.kind;
}

function kindOf({ shape, facts, hash }: Token): number {
  if (shape === TokenShape.punctuation) return hash << 8;
  if (shape === TokenShape.edge || shape > TokenShape.twoCapitals) return shape;
  const score = nameScore(facts);
  const isName = score === 0 ? commonRank(facts) < 2 : score >= 4;
  const listed = givenRank(facts) > 0 && givenRank(facts) >= surnameRank(facts) ? 1 : surnameRank(facts) > 0 ? 2 : 3;
  const meaning = facts & STREET ? 5 : isName ? listed : commonRank(facts) >= 2 ? 4 : 6;
  return shape | (meaning << 4);
}

/** How far it is, in one direction, to a token that passes the test. 0 when there is none nearby. */
function distance(tokens: Token[], index: number, step: number, test: (token: Token) => boolean): number {
  for (let steps = 1; steps <= WIDE + 2; steps++) {
    const token = tokenAt(tokens, index + steps * step);
    if (token.shape === TokenShape.edge) break;
    if (test(token)) return steps;
  }
  return 0;
}

/** The first token in one direction that is not part of the same run of capitalised words. */
function beyondRun(tokens: Token[], index: number, step: number): number {
  let at = index + step;
  while (Math.abs(at - index) < 5 && isCapitalised(tokenAt(tokens, at)) && kind(tokens[at] as Token) >> 4 !== 4)
    at += step;
  return at;
}

/** Only everyday words are known by identity. Rare ones would be learnt by heart, and crowd the table. */
function isKnownByName(text: string, { start, end, shape, facts }: Token): boolean {
  if (end - start <= 3 || shape > TokenShape.lettersAndDigits) return true;
  if (shape === TokenShape.identifier) return end - start < 20 && /name/i.test(text.slice(start, end));
  return commonRank(facts) === 3 || (facts & (STREET | FOREIGN)) !== 0;
}

/** Describes the tokens of one text to the network. A change here needs the network to be trained again. */
export class FeatureReader {
  readonly #rows: Uint16Array;
  readonly #text: string;
  readonly #tokens: Token[];
  #index = 0;
  #count = 0;

  constructor(text: string, tokens: Token[], rows: Uint16Array) {
    this.#text = text;
    this.#tokens = tokens;
    this.#rows = rows;
  }

  /** Writes to `rows` the rows of the first layer that describe one token in its context, and returns their count. */
  read(index: number): number {
    this.#index = index;
    this.#count = 0;
    this.#addNeighbours();
    this.#addSpelling();
    this.#addCombinations();
    this.#addRunContext();
    this.#addWritingStyle();
    this.#addFarContext(-1);
    this.#addFarContext(1);
    return this.#count;
  }

  /** Like `read`, but only a few features, for the screen. */
  glance(index: number): number {
    this.#index = index;
    this.#count = 0;
    const { facts, shape } = this.#at(0);
    const own = kind(this.#at(0));
    this.#addCombinations();
    this.#add(40, this.#word(0), shape);
    this.#add(41, facts & (RANKS | FLAGS_AND_SCORE), shape);
    this.#add(42, cluster(facts), shape);
    this.#add(43, this.#word(-1), own);
    this.#add(44, this.#word(1), own);
    this.#add(45, this.#word(-2), own);
    this.#add(46, this.#ending(this.#at(0), 3), shape);
    return this.#count;
  }

  #addNeighbours(): void {
    for (let offset = -3; offset <= 3; offset++) {
      const near = this.#at(offset);
      const template = 100 + offset * 10;
      this.#add(template, this.#word(offset));
      this.#add(template + 1, kind(near), Number(near.attached));
      if (Math.abs(offset) === 3 || near.shape > TokenShape.identifier || near.shape === TokenShape.edge) continue;
      this.#add(template + 2, cluster(near.facts));
      this.#add(template + 3, near.facts & RANKS, near.shape);
      if (Math.abs(offset) === 2) continue;
      this.#add(template + 4, near.facts & FLAGS_AND_SCORE, Number(isCapitalised(near)));
      this.#add(template + 5, casedCluster(near.facts), Number(isCapitalised(near)));
      this.#add(template + 6, this.#ending(near, 3));
    }
  }

  #addSpelling(): void {
    const token = this.#at(0);
    if (token.shape > TokenShape.twoCapitals) return;
    this.#add(1, this.#ending(token, 2));
    this.#add(2, this.#ending(token, 4));
    this.#add(3, hashWord(this.#text, token.start, Math.min(token.end, token.start + 3)));
    this.#add(4, Math.min(token.end - token.start, 14), token.shape);
    this.#add(5, nameScore(token.facts), token.shape, token.facts & RANKS);
  }

  #addCombinations(): void {
    const previous = kind(this.#at(-1));
    const own = kind(this.#at(0));
    const next = kind(this.#at(1));
    this.#add(6, previous, own, next);
    this.#add(7, kind(this.#at(-2)), previous, own);
    this.#add(8, own, next, kind(this.#at(2)));
    this.#add(9, this.#word(-2), this.#word(-1));
    this.#add(10, this.#word(1), this.#word(2));
  }

  /** What stands around the whole name, so that a surname knows of the "Dear" before the given name. */
  #addRunContext(): void {
    const before = beyondRun(this.#tokens, this.#index, -1) - this.#index;
    const after = beyondRun(this.#tokens, this.#index, 1) - this.#index;
    this.#add(11, this.#word(before));
    this.#add(12, this.#word(before - 1), this.#word(before));
    this.#add(13, this.#word(after));
    this.#add(14, cluster(this.#at(after).facts));
    this.#add(15, cluster(this.#at(before).facts));
    this.#add(16, before, after);
    // The label of a field comes before its colon and quotes.
    let label = before;
    while (label > before - 4 && this.#at(label).shape === TokenShape.punctuation) label--;
    this.#add(17, this.#word(label), Number(label < before));
  }

  /** An unknown word says less in another language, and lower case says less where the writer uses no capitals. */
  #addWritingStyle(): void {
    let foreign = 0;
    let capitalised = 0;
    for (let offset = -WIDE; offset <= WIDE; offset++) {
      const near = this.#at(offset);
      if (near.shape === TokenShape.lower && commonRank(near.facts) < 2) foreign++;
      if (isCapitalised(near)) capitalised++;
    }
    this.#add(18, Math.min(foreign, 5), kind(this.#at(0)));
    this.#add(19, Math.min(capitalised, 6), kind(this.#at(0)));
  }

  #addFarContext(step: number): void {
    const toNumber = distance(this.#tokens, this.#index, step, isNumber);
    const toStreet = distance(this.#tokens, this.#index, step, isStreetWord);
    this.#add(21 + step, toNumber, this.#at(toNumber * step).shape);
    this.#add(25 + step, toStreet, Math.sign(toNumber - toStreet));
    for (let steps = 4; steps <= WIDE; steps++) {
      const { shape, hash } = this.#at(steps * step);
      if (shape === TokenShape.edge) break;
      this.#add(29 + step, this.#word(steps * step));
      if (steps <= 6) this.#add(32 + step * steps * 100, shape, shape === TokenShape.punctuation ? hash : 0);
    }
  }

  #add(template: number, first: number, second = 0, third = 0): void {
    let hash = Math.imul(first ^ Math.imul(template, 0x632be5ab), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 15) ^ second, 0xc2b2ae35);
    hash = Math.imul(hash ^ (hash >>> 13) ^ third, 0x27d4eb2f);
    this.#rows[this.#count++] = hash >>> 16;
  }

  #at(offset: number): Token {
    return tokenAt(this.#tokens, this.#index + offset);
  }

  #word(offset: number): number {
    const token = this.#at(offset);
    token.identity ||= isKnownByName(this.#text, token) ? token.hash : 1;
    return token.identity;
  }

  #ending({ start, end }: Token, length: number): number {
    return hashWord(this.#text, Math.max(start, end - length), end);
  }
}
