import { commonRank, FOREIGN, givenRank, nameScore, surnameRank } from './lexicon.js';
import { isCapitalised, isNumber, isStreetWord, type Token, TokenShape, tokenAt } from './tokens.js';

/** How many tokens apart the number and the other parts of an address may be. */
export const REACH = 4;

/** An everyday word that starts a sentence, or "I", with nothing beside it to make it part of a name. */
function isPlainCapital(tokens: Token[], index: number): boolean {
  const { facts, shape } = tokens[index] as Token;
  const previous = tokenAt(tokens, index - 1);
  const next = tokenAt(tokens, index + 1);
  if (isCapitalised(previous) || isCapitalised(next) || isNumber(previous) || isNumber(next)) return false;
  if (shape === TokenShape.initial) return next.shape === TokenShape.lower && commonRank(next.facts) === 3;
  return commonRank(facts) === 3 && nameScore(facts) <= 2 && givenRank(facts) < 2 && surnameRank(facts) < 2;
}

function mayBeLowerCaseName({ facts }: Token, previous: Token): boolean {
  if (commonRank(facts) < 2) return givenRank(facts) > 0 || surnameRank(facts) > 0 || !(facts & FOREIGN);
  if (givenRank(facts) > 0 && (commonRank(facts) === 2 || (givenRank(facts) >= 2 && nameScore(facts) >= 2)))
    return true;
  if (surnameRank(facts) < commonRank(facts) - 1) return false;
  return nameScore(facts) >= 4 || (givenRank(previous.facts) > 0 && commonRank(previous.facts) < 3);
}

function mayBeInAddress(tokens: Token[], index: number): boolean {
  const isHouseNumber = isNumber(tokens[index] as Token);
  let hasNumber = false;
  let hasStreet = false;
  for (let near = Math.max(0, index - REACH); near <= index + REACH && near < tokens.length; near++) {
    const other = tokens[near] as Token;
    hasNumber ||= isNumber(other);
    hasStreet ||= isStreetWord(other);
    if (isHouseNumber)
      hasStreet ||= isCapitalised(other) || (other.shape === TokenShape.lower && commonRank(other.facts) < 2);
  }
  return hasNumber && hasStreet;
}

/** Whether a token could be part of a name or an address at all. Most cannot, and are never scored. */
export function isCandidate(tokens: Token[], index: number, mayBeNearNumber = true): boolean {
  const token = tokens[index] as Token;
  if (isCapitalised(token)) return !isPlainCapital(tokens, index) || (mayBeNearNumber && mayBeInAddress(tokens, index));
  if (token.shape === TokenShape.lower && mayBeLowerCaseName(token, tokenAt(tokens, index - 1))) return true;
  return mayBeNearNumber && (token.shape === TokenShape.lower || isNumber(token)) && mayBeInAddress(tokens, index);
}
