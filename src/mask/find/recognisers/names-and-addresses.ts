import { commonRank, FAMOUS, givenRank, nameScore, PRODUCT, STREET, surnameRank } from '../../tagger/lexicon.js';
import { type Tagged, tag } from '../../tagger/tag.js';
import { type Token, TokenShape } from '../../tagger/tokens.js';
import { wholeAddress } from '../address-edges.js';
import { isInSourceCode } from '../code-context.js';
import { isPublicName, namesAThing } from '../public-names.js';
import { type Recogniser, textBefore } from '../span.js';
import { WorldReading } from './world-names.js';

const TITLE = /\b(?:Mrs?|Ms|Dr)\.? $/i;
/** What often comes before a person's name in code. */
const LOOSE_FIELD =
  /(?:name|author|owner|user|customer|patient|contact|assignee|manager|to|from|cc)["']?\s?[:=]\s?["']?$|(?:TODO\(|\b(?:ask|by|to|with|from|cc|thanks|hi|hello|dear),? )$/i;
/** The start of a model's or a package's name, such as gpt-5.1-codex-max. */
const VERSIONED_NAME = /[a-z]-?\d+\.\d+-(?:[a-z]+-){0,2}$/;
/** A number that counts nothing after it, and is no time of day. */
const VERSION_AFTER = /^ (?!\d\d?\.[0-5][05](?!\.?\d))v?\d{1,3}(?:\.\d{1,3}){1,2}(?:[.,;)](?!\d)| (?:or|and) |\r?\n|$)/;
const ADDRESS_FIELD = /(?:addr(?:ess)?|street|line)\w{0,8}\W{1,5}$/i;
const SURE_IN_CODE = 0.98;
const IN_MESSAGE = /\b(?:return|throw|raise) [^\n]*$/;
/** The tagger reads a long text a stretch at a time, to keep its memory small. */
const STRETCH = 65_536;

const isWord = ({ shape }: Token) => shape <= TokenShape.twoCapitals;
const isListedName = ({ facts }: Token) =>
  (givenRank(facts) > 0 || surnameRank(facts) > 0) && (commonRank(facts) < 2 || nameScore(facts) >= 5);

/** A short word in capitals among others that are not, such as GERD or AUD, unless it is a speaker or a field's value. */
function isAbbreviation(text: string, { start, end, shape, facts }: Token, before: string): boolean {
  if (shape !== TokenShape.capitals || end - start > 5 || text[end] === ':' || LOOSE_FIELD.test(before)) return false;
  return (
    givenRank(facts) < 3 && /[a-z]/.test(before.slice(-12) + text.slice(end, end + 12)) && !/\b(?:is|am) $/.test(before)
  );
}

function isName(text: string, { tokens, start, end, confidence }: Tagged): boolean {
  const words = tokens.filter((token) => isWord(token) && token.end - token.start >= 2);
  const [first] = words;
  if (!first || isPublicName(text, start, end)) return false;
  const isSmallWord = end - start === 2 && first.shape !== TokenShape.capitalised && commonRank(first.facts) > 0;
  if (isSmallWord) return false;
  const before = textBefore(text, start, 28);
  const isFullName = tokens.length > 1 && text.slice(start, end).includes(' ');
  if (TITLE.test(before)) return true;
  if (tokens.length === 1 && isAbbreviation(text, first, before)) return false;
  const startsCompound = !isFullName && /^-\p{L}/u.test(text.slice(end, end + 2));
  const endsIdentifier = first.shape === TokenShape.lower && VERSIONED_NAME.test(before);
  if (startsCompound || endsIdentifier || (!isFullName && first.facts & PRODUCT && confidence < 0.9)) return false;
  if (!isFullName && !isListedName(first) && VERSION_AFTER.test(text.slice(end, end + 20))) return false;
  const mayBeEponym = () => givenRank(first.facts) < 2 || first.facts & FAMOUS || isInSourceCode(text, start, end);
  if (!isFullName && namesAThing(text, end) && mayBeEponym()) return false;
  if (isFullName && words.some(isListedName) && words.every(({ shape }) => shape === TokenShape.capitalised))
    return true;
  const isCodeWord =
    !isFullName && first.shape !== TokenShape.capitalised && text[end] === '"' && !LOOSE_FIELD.test(before);
  if ((!isCodeWord || givenRank(first.facts) === 3) && !isInSourceCode(text, start, end)) return true;

  // Code is full of words that no list knows, and of things named after people, so here the lists have to agree.
  if (isFullName)
    return (
      words.every(isListedName) ||
      (first.shape !== TokenShape.lower &&
        LOOSE_FIELD.test(before) &&
        words.every(({ facts }) => commonRank(facts) < 2))
    );
  const isGivenName = givenRank(first.facts) >= 2 && isListedName(first) && !(first.facts & (PRODUCT | FAMOUS));
  if (!isGivenName || tokens.length > 1) return false;
  if (first.shape !== TokenShape.capitalised) return LOOSE_FIELD.test(before) && /["'(]$/.test(before);
  return LOOSE_FIELD.test(before) || (confidence > 0.95 && /^(?:["']| [a-z]+ [a-z])/.test(text.slice(end, end + 16)));
}

/** A program's messages in other scripts have words that look like names. */
function isDoubtfulInCode(text: string, start: number, end: number, confidence: number): boolean {
  if (confidence >= SURE_IN_CODE) return false;
  const before = textBefore(text, start, 200);
  return IN_MESSAGE.test(before) && !LOOSE_FIELD.test(before.slice(-28)) && isInSourceCode(text, start, end);
}

/** A number alone, or a town alone, is nobody's address. */
function isAddress(text: string, { tokens, start, end, confidence }: Tagged): boolean {
  const hasNumber = tokens.some((token) => /\d/.test(text.charAt(token.start)));
  const hasStreetWord = tokens.some(({ facts }) => facts & STREET);
  const isCapitalised = tokens.some(({ shape }) => shape === TokenShape.capitalised);
  if (tokens.length < 2 || !tokens.some(isWord)) return false;
  if (hasNumber ? !hasStreetWord && confidence < 0.8 : !hasStreetWord || !isCapitalised) return false;
  if (hasNumber && ((hasStreetWord && isCapitalised) || ADDRESS_FIELD.test(textBefore(text, start, 24)))) return true;
  return !isInSourceCode(text, start, end);
}

export const namesAndAddresses: Recogniser = {
  name: 'tagger',
  types: ['PERSON', 'STREET_ADDRESS'],
  description: "People's names and street addresses, by the bundled taggers. Public figures are left alone",
  find(text, report, threshold) {
    for (let offset = 0, limit = 0; offset < text.length; offset = limit) {
      limit = offset + STRETCH;
      limit += Math.max(0, text.slice(limit, limit + 4096).search(/\n\n|[a-z]{4}[.!?]\s|["}],\s?"/));
      const stretch = text.slice(offset, limit);
      const world = new WorldReading(stretch);
      for (const tagged of tag(stretch, threshold)) {
        const run = world.trimmed(tagged);
        if (!run) continue;
        const isPerson = run.type === 'PERSON';
        if (run.confidence < threshold || !(isPerson ? isName(stretch, run) : isAddress(stretch, run))) continue;
        const { start, end } = isPerson ? run : wholeAddress(stretch, run.start, run.end);
        report(run.type, offset + start, offset + end, run.confidence);
      }
      world.report((type, start, end, confidence) => {
        if (!isDoubtfulInCode(stretch, start, end, confidence)) report(type, offset + start, offset + end, confidence);
      }, threshold);
    }
  },
};
