import { isCandidate, REACH } from './candidates.js';
import { isCuedName, isLikelyName, isNextInList } from './cues.js';
import { FeatureReader, MAX_FEATURES } from './features.js';
import { commonRank, givenRank, nameScore, PRODUCT, surnameRank } from './lexicon.js';
import { loadModel } from './model.js';
import { type LABELS, OUTPUTS, passesScreen, predict } from './network.js';
import { isNumber, type Token, TokenShape, tokenAt, tokenise } from './tokens.js';

export interface Tagged {
  type: (typeof LABELS)[number];
  start: number;
  end: number;
  tokens: Token[];
  /** The probability of its surest token. */
  confidence: number;
}

/** A token this likely joins a run, which is then judged by its surest token: half a name is a leak. */
const JOINS = 0.25;
/** The confidence in a name that only a cue vouches for. */
const CUED = 0.75;
/** Training shows the network many names of things, so it doubts names more than a masker should. */
const LIKELY_BONUS = 0.2;
const MOST_TOKENS = { PERSON: 8, STREET_ADDRESS: 24 };
/** What may stand between two tokens of one value. */
const BRIDGES = {
  PERSON: /^(?:[ \u00a0]{1,2}|-|(?<initial>\. ?)| (?:(?:van|von|de[rnl]?|la|d[aiu]|dos|bin|ibn|[ae]l) ){1,2}| [ae]l-)$/,
  STREET_ADDRESS:
    /^[ \u00a0.,#/()'’º°ª-]{0,4}(?:\r?\n[ \t]{0,12})?(?:(?:de|de la|dei|del|des|du|di|della|d[ao]s?|of|the|am|an der|upon|on|s|bis|[DS][rt],?)[ -])?$/,
};

const MONTH = /^(?:March|April|May|June|August|Monday|Friday|Sunday)$/;

const rows = new Uint16Array(MAX_FEATURES);
const probabilities = new Float32Array(OUTPUTS);

function continues(run: Tagged, text: string, token: Token): boolean {
  const last = run.tokens.at(-1) as Token;
  if (token.start - last.end > 24 || run.tokens.length >= MOST_TOKENS[run.type]) return false;
  const bridge = BRIDGES[run.type].exec(text.slice(last.end, token.start));
  return (
    bridge !== null &&
    (bridge.groups?.initial === undefined || last.end - last.start === 1 || last.shape === TokenShape.initial)
  );
}

/** A name goes on through a hyphen, and into a likely surname that the network passed over. */
function completesName(run: Tagged, text: string, { start, end, shape, facts }: Token): boolean {
  if (run.type !== 'PERSON' || start !== run.end + 1 || shape > TokenShape.twoCapitals) return false;
  if (run.tokens.length >= MOST_TOKENS.PERSON) return false;
  if (text[run.end] === '-')
    return shape !== TokenShape.lower
      ? commonRank(facts) < 2 || surnameRank(facts) > 0
      : end - start <= (commonRank(facts) < 3 ? 4 : 2);
  const isSurname = surnameRank(facts) >= 2 ? !(facts & PRODUCT) || commonRank(facts) < 3 : facts === 0;
  return (
    text[run.end] === ' ' &&
    shape === TokenShape.capitalised &&
    run.tokens.length <= 2 &&
    isSurname &&
    !MONTH.test(text.slice(start, end))
  );
}

/** Takes in the given names and initials that stand right before a name. */
function takeGivenNames(run: Tagged, text: string, tokens: Token[], index: number, limit: number): void {
  for (let back = index - 1; back >= Math.max(0, index - 5); back--) {
    const token = tokens[back] as Token;
    if (token.shape === TokenShape.punctuation) continue;
    const { start, end, shape, facts } = token;
    const gap = text.slice(end, run.start);
    const isGiven =
      shape === TokenShape.capitalised && givenRank(facts) > 0 && (commonRank(facts) < 2 || nameScore(facts) >= 6);
    if (start < limit || !(shape === TokenShape.initial ? gap === '. ' : isGiven && gap === ' ')) return;
    run.tokens.unshift(token);
    run.start = start;
  }
}

/** Runs of tokens that the network takes for names and street addresses. */
export function tag(text: string, threshold: number): Tagged[] {
  const { lexicon, network } = loadModel();
  const tokens = tokenise(text, lexicon);
  const reader = new FeatureReader(text, tokens, rows);
  const runs: Tagged[] = [];
  let run: Tagged | undefined;
  /** The last number up to `REACH` tokens ahead. */
  let lastNumber = tokens.slice(0, REACH).some(isNumber) ? REACH : -REACH - 1;
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index] as Token;
    if (isNumber(tokenAt(tokens, index + REACH))) lastNumber = index + REACH;
    // Signs, line breaks and identifiers are no part of any value.
    if (token.shape > TokenShape.twoCapitals && !isNumber(token)) continue;
    let confidence = 0;
    if (
      isCandidate(tokens, index, index - lastNumber <= REACH) &&
      passesScreen(network.screen, rows, reader.glance(index))
    ) {
      predict(network, rows, reader.read(index), probabilities);
      confidence = 1 - (probabilities[0] as number);
    }
    let type: Tagged['type'] =
      (probabilities[1] as number) >= (probabilities[2] as number) ? 'PERSON' : 'STREET_ADDRESS';
    if (confidence < CUED && (type === 'PERSON' || confidence <= JOINS)) {
      const isListed = run?.type === 'PERSON' && run.confidence >= CUED && isNextInList(text, run.end, token);
      if (isListed || isCuedName(tokens, index)) {
        confidence = CUED;
        type = 'PERSON';
      } else if (confidence > JOINS && isLikelyName(token)) confidence = Math.min(CUED, confidence + LIKELY_BONUS);
    }
    const isTagged = confidence > Math.min(JOINS, threshold);
    if (run && (isTagged ? run.type === type && continues(run, text, token) : completesName(run, text, token))) {
      run.tokens.push(token);
      run.end = token.end;
      run.confidence = Math.max(run.confidence, confidence);
    } else if (isTagged) {
      run = { type, start: token.start, end: token.end, tokens: [token], confidence };
      if (type === 'PERSON') takeGivenNames(run, text, tokens, index, runs.at(-1)?.end ?? 0);
      runs.push(run);
    }
  }
  return runs;
}
