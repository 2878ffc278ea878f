import { OWN_SCRIPT_NAME } from '../../span-types.js';
import { givenRank, PLACE, PRODUCT, surnameRank } from '../../tagger/lexicon.js';
import { factsOf } from '../../tagger/model.js';
import type { Tagged } from '../../tagger/tag.js';
import { type Token, TokenShape } from '../../tagger/tokens.js';
import { ARABIC_PREFIX } from '../../tagger/world/features.js';
import { figureKey, loadWorldModel, worldFactsOf } from '../../tagger/world/model.js';
import { type Name, namesIn } from '../../tagger/world/names.js';
import { LETTERS, mayBeForeign, sentencesOf, writingsOf } from '../../tagger/world/sentences.js';
import { isLatinWriting, type Writing } from '../../tagger/world/units.js';
import { frequency, GIVEN, nameLikeness, SURNAME } from '../../tagger/world/words.js';
import { isInSourceCode } from '../code-context.js';
import { isPublicName } from '../public-names.js';
import type { ReportSpan } from '../span.js';

/** A miss costs more than a false alarm, so the tagger's odds are raised by this factor. */
const CAUTION = 1.5;
const LIKE_A_NAME = 5;
const RUSSIAN_ENDING = /(?:ого|ому|[ыиое]м|[аеуыяюй])$/;

const cautious = (chance: number) => (CAUTION * chance) / (CAUTION * chance + 1 - chance);
const isListed = (word: string) => (worldFactsOf(word) & (GIVEN | SURNAME)) !== 0;

/** Arabic joins "and", "to" and "with" to the next word, and the sentence needs them. */
function prefixLength(name: string): number {
  const [word = ''] = name.split(' ', 1);
  const prefix = ARABIC_PREFIX.exec(word)?.[0] ?? '';
  return prefix && !isListed(word) && isListed(word.slice(prefix.length)) ? prefix.length : 0;
}

/** The places of the names in a run, which a joined "and" may part. */
function arabicNames(run: string): (readonly [number, number])[] {
  const joints = [...run.matchAll(/ و/g)].map(({ index }) => index).filter((at) => prefixLength(run.slice(at + 1)) > 0);
  return [-1, ...joints].map((at, index) => [at + 1 + prefixLength(run.slice(at + 1)), joints[index] ?? run.length]);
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
  /** 1 for each character of a German or Romance sentence that is plainly in no name. */
  #ordinary: Uint8Array | undefined;

  constructor(text: string) {
    this.#text = text;
    if (!mayBeForeign(text)) return;
    for (const { sentence, offset } of sentencesOf(text)) {
      if (!mayBeForeign(sentence)) continue;
      for (const writing of writingsOf(sentence, loadWorldModel().words)) this.#read(sentence, offset, writing);
    }
  }

  /** What is left of a name from the English tagger without the ordinary words of another language at its ends. */
  trimmed(run: Tagged): Tagged | undefined {
    const ordinary = this.#ordinary;
    if (!ordinary || run.type !== 'PERSON') return run;
    const mayBeName = ({ start, end, shape }: Token) => {
      if (ordinary[start] === 0) return true;
      // This tagger leans on capitals, so it is no judge of a name typed without them.
      const facts = worldFactsOf(this.#text.slice(start, end));
      return shape === TokenShape.lower && facts & (GIVEN | SURNAME) && nameLikeness(facts) >= LIKE_A_NAME;
    };
    const isEveryday = (token: Token) =>
      !mayBeName(token) && frequency(worldFactsOf(this.#text.slice(token.start, token.end))) >= 2;
    if (!run.tokens.some(mayBeName)) return undefined;
    const isKept = (token: Token) => token.shape === TokenShape.initial || !isEveryday(token);
    const tokens = run.tokens.slice(run.tokens.findIndex(isKept), run.tokens.findLastIndex(isKept) + 1);
    return { ...run, tokens, start: (tokens[0] as Token).start, end: (tokens.at(-1) as Token).end };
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

  #read(sentence: string, offset: number, writing: Writing): void {
    if (isLatinWriting(writing)) {
      this.#ordinary ??= new Uint8Array(this.#text.length);
      this.#ordinary.fill(1, offset, offset + sentence.length);
    }
    for (const { start, end, confidence } of namesIn(sentence, writing, loadWorldModel())) {
      this.#names.push({ start: offset + start, end: offset + end, confidence: cautious(confidence), writing });
      this.#ordinary?.fill(0, offset + start, offset + end);
    }
  }
}
