import { commonRank, FAMOUS, givenRank, hashWord, nameScore, PLACE, PRODUCT, surnameRank } from './lexicon.js';
import { type Token, TokenShape, tokenAt } from './tokens.js';

type Cue = 'title' | 'rank' | 'relation' | 'greeting' | 'farewell' | 'role' | 'verb';

/** Words that come before a name. */
const WORDS: Record<Cue, string> = {
  title: 'mr mrs mx dr prof mme herr herrn frau sra',
  // These are titles only with a capital.
  rank: 'ms miss professor doctor sgt rev officer nurse judge detective constable coach pastor madame monsieur señor señora',
  relation: `wife husband son daughter mother father mom mum dad sister brother aunt uncle cousin niece nephew grandson
    granddaughter grandma grandpa friend girlfriend boyfriend gf bf fiance fiancee spouse colleague coworker boss
    roommate flatmate neighbor neighbour landlord named`,
  greeting: 'hi hello hey dear thanks sorry morning congrats congratulations',
  farewell: 'regards cheers sincerely best wishes love yours faithfully warmly truly',
  role: `name applicant holder kin contact manager patient customer client employee tenant beneficiary caller candidate
    student signed signature attn from to cc full_name emergency_contact`,
  verb: 'tell told ask asked met remind thank emailed texted phoned',
};
const hashesOf = (words: string) => words.split(/\s+/).map((word) => hashWord(word));
const CUES = new Map(
  Object.entries(WORDS).flatMap(([cue, words]) => hashesOf(words).map((hash) => [hash, cue as Cue])),
);
/** What only people do. */
const VERBS_AFTER = new Set(
  hashesOf('said says told asked thinks replied wrote texted emailed phoned agreed testified complained resigned'),
);
const YOU = hashWord('you');
const THANK = hashWord('thank');
/** What may stand between a cue and its name. A line break is written as a slash. */
const GAPS: Record<Cue, RegExp> = {
  title: /^\.?$/,
  rank: /^\.?$/,
  relation: /^[,(]?$/,
  greeting: /^,?$|^[,!.]?\/$/,
  farewell: /^[,!.]?\/$/,
  role: /^["*]{0,2}:[*"]{0,2}$/,
  verb: /^$/,
};
const LONGEST_GAP = 4;

const isRare = (facts: number) => commonRank(facts) === 0 && !(facts & (PRODUCT | PLACE));
const isGiven = (facts: number) => givenRank(facts) >= 2 && !(facts & PRODUCT);
const isSurname = (facts: number) => surnameRank(facts) >= 2 || (surnameRank(facts) > 0 && commonRank(facts) < 3);

/** A capitalised word that is seldom anything but a name. */
export function isLikelyName({ shape, facts }: Token): boolean {
  if (shape !== TokenShape.capitalised || facts & (PRODUCT | PLACE | FAMOUS)) return false;
  if (givenRank(facts) >= 2) return commonRank(facts) < 2 || nameScore(facts) >= 6;
  return surnameRank(facts) > 0 && commonRank(facts) === 0 && (nameScore(facts) === 0 || nameScore(facts) >= 5);
}

/** Whether a given name goes on a list of people, as Art does in "Ana, Bo and Art". `end` is where the last one ended. */
export function isNextInList(text: string, end: number, { start, shape, facts }: Token): boolean {
  if (start - end > 6 || shape !== TokenShape.capitalised || !isGiven(facts) || nameScore(facts) === 1) return false;
  return /^(?:,|,? and|,? or) $/.test(text.slice(end, start));
}

function cueApplies(cue: Cue, cueToken: Token, { shape, facts }: Token, next: Token): boolean {
  if (shape === TokenShape.lower) {
    if (cue === 'title') return surnameRank(facts) === 3 && nameScore(facts) >= 4;
    return cue === 'relation' && givenRank(facts) > 0 && commonRank(facts) < 2;
  }
  if (cue === 'title' || cue === 'rank') {
    const isTitle = cue === 'title' || cueToken.shape === TokenShape.capitalised;
    return isTitle && cueToken.shape !== TokenShape.capitals && (isSurname(facts) || isGiven(facts));
  }
  if (cue === 'role') return givenRank(facts) > 0 && next.shape === TokenShape.capitalised && isSurname(next.facts);
  if (cue === 'verb') return isRare(facts) && nameScore(facts) === 0;
  if (cue === 'relation') return givenRank(facts) > 0 || isRare(facts);
  // "Thanks, Will do" and "Hi, May I" go on with the sentence.
  return isGiven(facts) && next.shape !== TokenShape.lower && next.shape !== TokenShape.initial;
}

/**
 * Whether the words around a token leave no doubt that it is a name. The network is shy of names that are also words
 * (Dr. Young, "Thanks, Will") and of those that no list has.
 */
export function isCuedName(tokens: Token[], index: number): boolean {
  const token = tokens[index] as Token;
  const { shape, facts } = token;
  const isListed = givenRank(facts) > 0 || surnameRank(facts) > 0;
  if (shape === TokenShape.capitalised ? !isListed && !isRare(facts) : shape !== TokenShape.lower || !isListed)
    return false;
  if (shape === TokenShape.lower && commonRank(facts) >= 2 && surnameRank(facts) < 3) return false;
  const next = tokenAt(tokens, index + 1);
  if (shape === TokenShape.capitalised && VERBS_AFTER.has(next.hash) && (facts === 0 || isLikelyName(token)))
    return true;

  let gap = '';
  let back = index - 1;
  for (; gap.length < LONGEST_GAP; back--) {
    const mark = tokenAt(tokens, back);
    if (mark.shape !== TokenShape.punctuation && mark.shape !== TokenShape.lineBreak) break;
    gap = (mark.shape === TokenShape.lineBreak ? '/' : String.fromCharCode(mark.hash)) + gap;
  }
  const word = tokenAt(tokens, back);
  const cue = word.hash === YOU && tokenAt(tokens, back - 1).hash === THANK ? 'greeting' : CUES.get(word.hash);
  return cue !== undefined && GAPS[cue].test(gap) && cueApplies(cue, word, token, next);
}
