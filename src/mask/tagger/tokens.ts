import { fold, isDigit, isLatinLetter } from '../text/characters.js';
import { alphabetOf } from '../text/long-runs.js';
import { EMPTY_HASH, hashOn, hashWord, type Lexicon, STREET } from './lexicon.js';

export const TokenShape = {
  edge: 0,
  lower: 1,
  capitalised: 2,
  capitals: 3,
  initial: 4,
  /** McKay, O'Neil, DeShawn. */
  twoCapitals: 5,
  /** Mixed case or underscores, or part of a path, a URL or an address with an @. */
  identifier: 6,
  lettersAndDigits: 7,
  lineBreak: 8,
  punctuation: 9,
  /** Numbers take this shape and the next five, by their length. */
  number: 10,
} as const;

export interface Token {
  start: number;
  end: number;
  shape: number;
  hash: number;
  facts: number;
  /** No space comes before it. */
  attached: boolean;
  /** Two features that the token's neighbours all ask for. 0 until the first of them does. */
  kind: number;
  identity: number;
}

/** Stands before the first token and after the last. */
const EDGE: Token = {
  start: 0,
  end: 0,
  shape: TokenShape.edge,
  hash: 0,
  facts: 0,
  attached: false,
  kind: 0,
  identity: 0,
};

/** Checks the bounds itself, as reading outside an array sends V8 down a slow path. */
export function tokenAt(tokens: Token[], index: number): Token {
  return index >= 0 && index < tokens.length ? (tokens[index] as Token) : EDGE;
}

export const isNumber = ({ shape }: Token) => shape >= TokenShape.number || shape === TokenShape.lettersAndDigits;
export const isCapitalised = ({ shape }: Token) => shape >= TokenShape.capitalised && shape <= TokenShape.twoCapitals;
export const isStreetWord = ({ facts }: Token) => (facts & STREET) !== 0;

const TWO_CAPITALS = /^(?:Ma?c|[ODL]['’]|D[aeiu]|L[ae]|Van|Fitz|Al|El)\p{Lu}\p{Ll}+$/u;
const LONGEST_WORD = 28;

function isLetter(code: number): boolean {
  return isLatinLetter(code) || (code >= 0x300 && code <= 0x52f);
}

function isWordCharacter(code: number): boolean {
  if (code >= 0x61 && code <= 0x7a) return true;
  return isLetter(code) || isDigit(code) || code === 0x5f;
}

function endOfWord(text: string, start: number): number {
  let end = start + 1;
  while (end < text.length && isWordCharacter(text.charCodeAt(end))) end++;
  const hasApostrophe = end === start + 1 && fold(text.charCodeAt(end)) === 0x27 && /[odln]/i.test(text.charAt(start));
  return hasApostrophe && isLetter(text.charCodeAt(end + 1)) && isLetter(text.charCodeAt(end + 2))
    ? endOfWord(text, end + 1)
    : end;
}

function isSmall(text: string, index: number): boolean {
  return text.charCodeAt(index) >= 0x61 && text.charCodeAt(index) <= 0x7a;
}

function isInCode(text: string, start: number, end: number): boolean {
  const before = text.charCodeAt(start - 1);
  const after = text.charCodeAt(end);
  if (before === 0x24 || (after === 0x40 && isWordCharacter(text.charCodeAt(end + 1)))) return true;
  if (before === 0x40) return isWordCharacter(text.charCodeAt(start - 2));
  // A full stop with no space after it is code, unless it ends an initial or a title.
  if (
    before === 0x2e &&
    (isSmall(text, start)
      ? isWordCharacter(text.charCodeAt(start - 2))
      : [2, 3, 4, 5].every((back) => isSmall(text, start - back)))
  )
    return true;
  return (after === 0x2e && isSmall(text, end + 1)) || ((before === 0x2f || after === 0x2f) && isSmall(text, start));
}

function shapeOf(text: string, start: number, end: number): number {
  let capitals = 0;
  let digits = 0;
  for (let index = start; index < end; index++) {
    const code = text.charCodeAt(index);
    if (code >= 0x61 && code <= 0x7a) continue;
    if (code === 0x5f) return TokenShape.identifier;
    if (isDigit(code)) digits++;
    else if (code !== 0x2019 && fold(code) !== code) capitals++;
  }
  const length = end - start;
  if (digits === length) return TokenShape.number + Math.min(length, 6) - 1;
  if (digits > 0) return length <= 7 ? TokenShape.lettersAndDigits : TokenShape.identifier;
  if (length > LONGEST_WORD || isInCode(text, start, end)) return TokenShape.identifier;
  if (capitals === 0) return TokenShape.lower;
  if (capitals === length || (length > 3 && capitals === length - 1 && text[start + 1] === "'"))
    return length === 1 ? TokenShape.initial : TokenShape.capitals;
  if (capitals === 1 && fold(text.charCodeAt(start)) !== text.charCodeAt(start)) return TokenShape.capitalised;
  return TWO_CAPITALS.test(text.slice(start, end)) ? TokenShape.twoCapitals : TokenShape.identifier;
}

function tokenOf(start: number, end: number, shape: number, hash: number, facts: number, attached: boolean): Token {
  return { start, end, shape, hash, facts, attached, kind: 0, identity: 0 };
}

/** What can follow a word without bearing on its shape or its end. */
const ENDS_PLAIN_WORD = alphabetOf(/[\s,;:!?")]/);

/** Most words follow a space and have small letters, but for the first. One pass tells all about those. */
function plainWordAt(text: string, start: number, lexicon: Lexicon): Token | undefined {
  const first = text.charCodeAt(start);
  const small = first | 0x20;
  if (small < 0x61 || small > 0x7a) return undefined;
  let hash = hashOn(EMPTY_HASH, small);
  let end = start + 1;
  let code = 0x20;
  for (; end < text.length; end++) {
    code = text.charCodeAt(end);
    if (code < 0x61 || code > 0x7a) break;
    hash = hashOn(hash, code);
  }
  const endsSentence = code === 0x2e && (end + 1 === text.length || !isSmall(text, end + 1));
  const isPlain = end === text.length || endsSentence || (code < 0x80 && ENDS_PLAIN_WORD[code] === 1);
  if (!isPlain || end - start > LONGEST_WORD) return undefined;
  const shape = first === small ? TokenShape.lower : end === start + 1 ? TokenShape.initial : TokenShape.capitalised;
  return tokenOf(start, end, shape, hash, lexicon.facts(hash), false);
}

function wordAt(text: string, start: number, lexicon: Lexicon, attached: boolean): Token {
  const end = endOfWord(text, start);
  const shape = shapeOf(text, start, end);
  const hash = shape >= TokenShape.number ? shape : hashWord(text, start, end);
  return tokenOf(start, end, shape, hash, shape >= TokenShape.lettersAndDigits ? 0 : lexicon.facts(hash), attached);
}

export function tokenise(text: string, lexicon: Lexicon): Token[] {
  const tokens: Token[] = [];
  let attached = false;
  for (let start = 0, end = 0; start < text.length; start = end) {
    const code = text.charCodeAt(start);
    const isSpace = code === 0x20 || fold(code) === 0x20;
    end = start + 1;
    if (code === 0x0a) {
      const previous = tokens.at(-1);
      // A blank line is one token too, but not the same one.
      if (previous?.shape === TokenShape.lineBreak) previous.hash = 0x0b;
      else tokens.push(tokenOf(start, end, TokenShape.lineBreak, code, 0, false));
    } else if (!isSpace && isWordCharacter(code)) {
      const word = (!attached && plainWordAt(text, start, lexicon)) || wordAt(text, start, lexicon, attached);
      tokens.push(word);
      end = word.end;
    } else if (!isSpace) {
      // Other scripts and emoji are all one kind of token, and a run of them is one.
      if (code >= 0x2e80) while (text.charCodeAt(end) >= 0x2e80) end++;
      const hash = code >= 0x2e80 ? 0x2e80 : code === 0x201c || code === 0x201d ? 0x22 : fold(code);
      tokens.push(tokenOf(start, end, TokenShape.punctuation, hash, 0, attached));
    }
    attached = !isSpace;
  }
  return tokens;
}
