import { OWN_SCRIPT_NAME } from '../../span-types.js';
import { givenRank, PLACE, PRODUCT, STREET, surnameRank } from '../../tagger/lexicon.js';
import { factsOf } from '../../tagger/model.js';
import type { Tagged } from '../../tagger/tag.js';
import { type Token, TokenShape } from '../../tagger/tokens.js';
import { ARABIC_PREFIX } from '../../tagger/world/features.js';
import { figureKey, loadWorldModel, worldFactsOf } from '../../tagger/world/model.js';
import { type Name, namesIn } from '../../tagger/world/names.js';
import { isGermanNoun, isListedName, isNameInLowerCase, isPlainWord } from '../../tagger/world/plain-words.js';
import { LETTERS, mayBeForeign, sentencesOf, votesIn, writingsOf } from '../../tagger/world/sentences.js';
import { isLatinWriting, type Writing } from '../../tagger/world/units.js';
import { frequency, nameLikeness } from '../../tagger/world/words.js';
import { isInSourceCode } from '../code-context.js';
import { isPublicName } from '../public-names.js';
import type { ReportSpan } from '../span.js';

/**
 * A miss costs more than a false alarm, so the tagger's odds are raised by these factors. Each is chosen on the
 * development text. Arabic has no capitals and many names that are everyday words, so its odds are lowered.
 */
const CAUTION: Record<Writing, number> = {
  roman: 2,
  german: 1.5,
  cyrillic: 1.5,
  arabic: 0.75,
  devanagari: 2,
  chinese: 1.5,
  japanese: 1.5,
  korean: 3,
};
/** How far this tagger overrules the English one at a character. */
const Verdict = { none: 0, noName: 1, noNameIfPlainWord: 2 } as const;
const LIKE_A_RUSSIAN_NAME = 4;
const RUSSIAN_ENDING = /(?:ого|ому|[ыиое]м|[аеуыяюй])$/;

const cautious = (chance: number, factor: number) => (factor * chance) / (factor * chance + 1 - chance);

/** Arabic joins "and", "to" and "with" to the next word, and the sentence needs them. */
function prefixLength(name: string): number {
  const [word = ''] = name.split(' ', 1);
  const prefix = ARABIC_PREFIX.exec(word)?.[0] ?? '';
  return prefix && !isListedName(word) && isListedName(word.slice(prefix.length)) ? prefix.length : 0;
}

/** The places of the names in a run, which a joined "and" may part. */
function arabicNames(run: string): (readonly [number, number])[] {
  const joints = [...run.matchAll(/ و/g)].map(({ index }) => index).filter((at) => prefixLength(run.slice(at + 1)) > 0);
  return [-1, ...joints].map((at, index) => [at + 1 + prefixLength(run.slice(at + 1)), joints[index] ?? run.length]);
}

/**
 * The English tagger knows no Russian, and takes a name's verb for more of it. A word without a capital is kept only if
 * it is like a name, or is unknown and stands among others that have none.
 */
function withoutRussianWords(text: string, run: Tagged): Tagged {
  if (run.type !== 'PERSON' || run.tokens.length < 2) return run;
  const hasCapitals = run.tokens.some(({ shape }) => shape === TokenShape.capitalised);
  const isKept = ({ start, end, shape }: Token) => {
    const word = text.slice(start, end);
    if (shape !== TokenShape.lower || !LETTERS.cyrillic.test(word)) return true;
    const likeness = nameLikeness(worldFactsOf(word));
    return isListedName(word) || likeness >= LIKE_A_RUSSIAN_NAME || (likeness === 0 && !hasCapitals);
  };
  return run.tokens.some(isKept) ? narrowed(run, isKept) : run;
}

/** From the first token that is kept to the last. */
function narrowed(run: Tagged, isKept: (token: Token) => boolean): Tagged {
  const tokens = run.tokens.slice(run.tokens.findIndex(isKept), run.tokens.findLastIndex(isKept) + 1);
  return { ...run, tokens, start: (tokens[0] as Token).start, end: (tokens.at(-1) as Token).end };
}

function isPlaceOrProduct(name: string): boolean {
  const facts = factsOf(name);
  return (facts & (PLACE | PRODUCT)) !== 0 && givenRank(facts) === 0 && surnameRank(facts) < 2;
}

function isFigure(name: string, writing: Writing): boolean {
  const { publicFigures } = loadWorldModel();
  if (writing !== 'cyrillic') return publicFigures.has(figureKey(name));
  const stem = name.replace(/\S+/g, (word) => word.replace(RUSSIAN_ENDING, ''));
  return [name, stem, `${stem}ий`, `${stem}ой`, `${stem}ь`].some((form) => publicFigures.has(figureKey(form)));
}

/** What the tagger for languages other than English makes of a text. */
export class WorldReading {
  readonly #text: string;
  readonly #names: (Name & { writing: Writing })[] = [];
  /** A verdict for each character, once the text has had a German or Romance sentence. */
  #verdicts: Uint8Array | undefined;

  constructor(text: string) {
    this.#text = text;
    if (!mayBeForeign(text)) return;
    let previous = { sentence: '', offset: 0, isLatin: false };
    for (const { sentence, offset } of sentencesOf(text)) {
      if (sentence.trim() === '') continue;
      const writings = mayBeForeign(sentence) ? writingsOf(sentence, loadWorldModel().words) : [];
      for (const writing of writings) this.#read(sentence, offset, writing);
      const current = { sentence, offset, isLatin: writings.some(isLatinWriting) };
      if (current.isLatin !== previous.isLatin) this.#readNeighbour(current.isLatin ? previous : current);
      previous = current;
    }
  }

  /** What is left of a name from the English tagger without the ordinary words of another language at its ends. */
  trimmed(run: Tagged): Tagged | undefined {
    const verdicts = this.#verdicts;
    if (LETTERS.cyrillic.test(this.#text.slice(run.start, run.end)) && !verdicts?.[run.start])
      return withoutRussianWords(this.#text, run);
    if (!verdicts) return run;
    if (run.type !== 'PERSON')
      return verdicts[run.start] === Verdict.noName && this.#countsThings(run) ? undefined : run;
    const mayBeName = ({ start, end, shape }: Token) => {
      if (verdicts[start] === Verdict.none) return true;
      if (verdicts[start] === Verdict.noNameIfPlainWord) return !isPlainWord(this.#text.slice(start, end));
      // This tagger leans on capitals, so it is no judge of a name typed without them.
      return shape === TokenShape.lower && isNameInLowerCase(this.#text.slice(start, end));
    };
    const isEveryday = (token: Token) => {
      const word = this.#text.slice(token.start, token.end);
      return !mayBeName(token) && (frequency(worldFactsOf(word)) >= 2 || isPlainWord(word));
    };
    if (!run.tokens.some(mayBeName)) return undefined;
    return narrowed(run, (token) => token.shape === TokenShape.initial || !isEveryday(token));
  }

  report(report: ReportSpan, threshold: number): void {
    const text = this.#text;
    for (const { start, end, confidence, writing } of this.#names) {
      const name = text.slice(start, end);
      if (confidence < threshold || name.length < 2 || !LETTERS[writing].test(name)) continue;
      if (isLatinWriting(writing)) {
        if (!isPlaceOrProduct(name) && !isPublicName(text, start, end) && !isInSourceCode(text, start, end))
          report('PERSON', start, end, confidence);
        continue;
      }
      for (const [from, to] of writing === 'arabic' ? arabicNames(name) : [[0, name.length] as const]) {
        if (!isFigure(name.slice(from, to), writing)) report(OWN_SCRIPT_NAME, start + from, start + to, confidence);
      }
    }
  }

  /** "120 Brötchen" has the shape of an English address, but a German one has its number last. */
  #countsThings({ tokens }: Tagged): boolean {
    const [first = '', second = ''] = tokens.map(({ start, end }) => this.#text.slice(start, end));
    return (
      /^\d+$/.test(first) && isGermanNoun(second) && isPlainWord(second) && !tokens.some(({ facts }) => facts & STREET)
    );
  }

  /** A sentence such as "Prima, danke!" is too short to show its language, which is most likely its neighbour's. */
  #readNeighbour({ sentence, offset }: { sentence: string; offset: number }): void {
    if (votesIn(sentence, loadWorldModel().words).english === 0)
      this.#verdicts?.fill(Verdict.noNameIfPlainWord, offset, offset + sentence.length);
  }

  #read(sentence: string, offset: number, writing: Writing): void {
    if (isLatinWriting(writing)) {
      this.#verdicts ??= new Uint8Array(this.#text.length);
      this.#verdicts.fill(Verdict.noName, offset, offset + sentence.length);
    }
    for (const { start, end, confidence } of namesIn(sentence, writing, loadWorldModel())) {
      this.#names.push({
        start: offset + start,
        end: offset + end,
        confidence: cautious(confidence, CAUTION[writing]),
        writing,
      });
      this.#verdicts?.fill(confidence < 0.5 ? Verdict.noNameIfPlainWord : Verdict.none, offset + start, offset + end);
    }
  }
}
