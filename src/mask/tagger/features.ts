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

function wordOf(text: string, token: Token): number {
  token.identity ||= isKnownByName(text, token) ? token.hash : 1;
  return token.identity;
}

function endingOf(text: string, { start, end }: Token, length: number): number {
  return hashWord(text, Math.max(start, end - length), end);
}

/** The row of the first layer for one feature. */
function rowOf(template: number, first: number, second: number, third: number): number {
  let hash = Math.imul(first ^ Math.imul(template, 0x632be5ab), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 15) ^ second, 0xc2b2ae35);
  return Math.imul(hash ^ (hash >>> 13) ^ third, 0x27d4eb2f) >>> 16;
}

// Each of these writes some features of the token at `index` to `rows`, from `count` on, and returns the new count.
type AddFeatures = (text: string, tokens: Token[], index: number, rows: Uint16Array, count: number) => number;

const addNeighbours: AddFeatures = (text, tokens, index, rows, count) => {
  for (let offset = -3; offset <= 3; offset++) {
    const near = tokenAt(tokens, index + offset);
    const { shape, facts } = near;
    const template = 100 + offset * 10;
    rows[count++] = rowOf(template, wordOf(text, near), 0, 0);
    rows[count++] = rowOf(template + 1, kind(near), near.attached ? 1 : 0, 0);
    if (Math.abs(offset) === 3 || shape > TokenShape.identifier || shape === TokenShape.edge) continue;
    rows[count++] = rowOf(template + 2, cluster(facts), 0, 0);
    rows[count++] = rowOf(template + 3, facts & RANKS, shape, 0);
    if (Math.abs(offset) === 2) continue;
    const capital = isCapitalised(near) ? 1 : 0;
    rows[count++] = rowOf(template + 4, facts & FLAGS_AND_SCORE, capital, 0);
    rows[count++] = rowOf(template + 5, casedCluster(facts), capital, 0);
    rows[count++] = rowOf(template + 6, endingOf(text, near, 3), 0, 0);
  }
  return count;
};

const addSpelling: AddFeatures = (text, tokens, index, rows, count) => {
  const token = tokens[index] as Token;
  const { start, end, shape, facts } = token;
  if (shape > TokenShape.twoCapitals) return count;
  rows[count++] = rowOf(1, endingOf(text, token, 2), 0, 0);
  rows[count++] = rowOf(2, endingOf(text, token, 4), 0, 0);
  rows[count++] = rowOf(3, hashWord(text, start, Math.min(end, start + 3)), 0, 0);
  rows[count++] = rowOf(4, Math.min(end - start, 14), shape, 0);
  rows[count++] = rowOf(5, nameScore(facts), shape, facts & RANKS);
  return count;
};

const addCombinations: AddFeatures = (text, tokens, index, rows, count) => {
  const twoBack = tokenAt(tokens, index - 2);
  const previous = tokenAt(tokens, index - 1);
  const next = tokenAt(tokens, index + 1);
  const twoOn = tokenAt(tokens, index + 2);
  const previousKind = kind(previous);
  const own = kind(tokens[index] as Token);
  const nextKind = kind(next);
  rows[count++] = rowOf(6, previousKind, own, nextKind);
  rows[count++] = rowOf(7, kind(twoBack), previousKind, own);
  rows[count++] = rowOf(8, own, nextKind, kind(twoOn));
  rows[count++] = rowOf(9, wordOf(text, twoBack), wordOf(text, previous), 0);
  rows[count++] = rowOf(10, wordOf(text, next), wordOf(text, twoOn), 0);
  return count;
};

/** What stands around the whole name, so that a surname knows of the "Dear" before the given name. */
const addRunContext: AddFeatures = (text, tokens, index, rows, count) => {
  const before = beyondRun(tokens, index, -1);
  const after = beyondRun(tokens, index, 1);
  const opener = tokenAt(tokens, before);
  const closer = tokenAt(tokens, after);
  rows[count++] = rowOf(11, wordOf(text, opener), 0, 0);
  rows[count++] = rowOf(12, wordOf(text, tokenAt(tokens, before - 1)), wordOf(text, opener), 0);
  rows[count++] = rowOf(13, wordOf(text, closer), 0, 0);
  rows[count++] = rowOf(14, cluster(closer.facts), 0, 0);
  rows[count++] = rowOf(15, cluster(opener.facts), 0, 0);
  rows[count++] = rowOf(16, before - index, after - index, 0);
  // The label of a field comes before its colon and quotes.
  let label = before;
  while (label > before - 4 && tokenAt(tokens, label).shape === TokenShape.punctuation) label--;
  rows[count++] = rowOf(17, wordOf(text, tokenAt(tokens, label)), label < before ? 1 : 0, 0);
  return count;
};

/** An unknown word says less in another language, and lower case says less where the writer uses no capitals. */
const addWritingStyle: AddFeatures = (_text, tokens, index, rows, count) => {
  let foreign = 0;
  let capitalised = 0;
  const last = Math.min(tokens.length - 1, index + WIDE);
  for (let at = Math.max(0, index - WIDE); at <= last; at++) {
    const near = tokens[at] as Token;
    if (near.shape === TokenShape.lower) foreign += commonRank(near.facts) < 2 ? 1 : 0;
    else if (isCapitalised(near)) capitalised++;
  }
  const own = kind(tokens[index] as Token);
  rows[count++] = rowOf(18, Math.min(foreign, 5), own, 0);
  rows[count++] = rowOf(19, Math.min(capitalised, 6), own, 0);
  return count;
};

const addFarContext: AddFeatures = (text, tokens, index, rows, count) => {
  for (let step = -1; step <= 1; step += 2) {
    const room = step < 0 ? index : tokens.length - 1 - index;
    // How far the nearest of each is, or 0 when there is none nearby.
    let toNumber = 0;
    let toStreet = 0;
    for (let steps = Math.min(room, WIDE + 2); steps > 0; steps--) {
      const token = tokens[index + steps * step] as Token;
      if (isNumber(token)) toNumber = steps;
      if (isStreetWord(token)) toStreet = steps;
    }
    const numberAt = step < 0 ? index - toNumber : index + toNumber;
    rows[count++] = rowOf(21 + step, toNumber, (tokens[numberAt] as Token).shape, 0);
    rows[count++] = rowOf(25 + step, toStreet, Math.sign(toNumber - toStreet), 0);
    for (let steps = 4; steps <= Math.min(room, WIDE); steps++) {
      const token = tokens[index + steps * step] as Token;
      const { shape, hash } = token;
      rows[count++] = rowOf(29 + step, wordOf(text, token), 0, 0);
      if (steps <= 6)
        rows[count++] = rowOf(32 + step * steps * 100, shape, shape === TokenShape.punctuation ? hash : 0, 0);
    }
  }
  return count;
};

/** Describes the tokens of one text to the network. A change here needs the network to be trained again. */
export class FeatureReader {
  constructor(
    private readonly text: string,
    private readonly tokens: Token[],
    private readonly rows: Uint16Array,
  ) {}

  /** Writes to `rows` the rows of the first layer that describe one token in its context, and returns their count. */
  read(index: number): number {
    const { text, tokens, rows } = this;
    let count = addNeighbours(text, tokens, index, rows, 0);
    count = addSpelling(text, tokens, index, rows, count);
    count = addCombinations(text, tokens, index, rows, count);
    count = addRunContext(text, tokens, index, rows, count);
    count = addWritingStyle(text, tokens, index, rows, count);
    return addFarContext(text, tokens, index, rows, count);
  }

  /** Like `read`, but only a few features, for the screen. */
  glance(index: number): number {
    const { text, tokens, rows } = this;
    const token = tokens[index] as Token;
    const { facts, shape } = token;
    const own = kind(token);
    let count = addCombinations(text, tokens, index, rows, 0);
    rows[count++] = rowOf(40, wordOf(text, token), shape, 0);
    rows[count++] = rowOf(41, facts & (RANKS | FLAGS_AND_SCORE), shape, 0);
    rows[count++] = rowOf(42, cluster(facts), shape, 0);
    rows[count++] = rowOf(43, wordOf(text, tokenAt(tokens, index - 1)), own, 0);
    rows[count++] = rowOf(44, wordOf(text, tokenAt(tokens, index + 1)), own, 0);
    rows[count++] = rowOf(45, wordOf(text, tokenAt(tokens, index - 2)), own, 0);
    rows[count++] = rowOf(46, endingOf(text, token, 3), shape, 0);
    return count;
  }
}
