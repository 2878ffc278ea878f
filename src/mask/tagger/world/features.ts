import { isLatinWriting, isUnspaced, Shape, type Unit, WRITINGS, type Writing } from './units.js';
import {
  amongGivenNames,
  amongNames,
  amongSurnames,
  GERMAN_NOUN,
  germanCluster,
  otherUses,
  usageHash,
} from './usage.js';
import {
  cluster,
  frequency,
  GIVEN,
  Home,
  hashOf,
  home,
  listing,
  mix,
  nameLikeness,
  ON_ANY_LIST,
  SURNAME,
  type WordTable,
} from './words.js';

/** The languages in Latin letters have rows of their own, as the many features of characters would drown theirs. */
const OTHER_ROWS = 1 << 19;
const LATIN_ROWS = 1 << 18;
export const FEATURE_ROWS = OTHER_ROWS + LATIN_ROWS;
const LONGEST_ENTRY = 6;
export const ARABIC_PREFIX = /^(?:[وف][لب]?|[لبك])(?=...)/;
const ARABIC_ARTICLE = /^[وف]?(?:[بك]?ال|لل)(?=...)/;
const ARABIC_ENDING = /(?<=...)(?:ات|ت?(?:[اي]ن|ون|ي|ه|ها|هم|ك|كم|نا)|ية|ا)$/;

/** For each unit, the rows of weights that bear on its label. It is empty where the unit cannot be in a name. */
export type Features = number[][];
/** Training hides some words' facts, so that the tagger also learns to read context. */
export type FactSource = Pick<WordTable, 'facts'>;

export interface Tables {
  words: FactSource;
  usage: FactSource;
}

/** Hashes the nth feature of a unit, so that equal values of different features get different rows. */
class Rows {
  readonly list: number[] = [];
  readonly #salt: number;

  constructor(writing: Writing) {
    // The languages in Latin letters learn from each other, as German has the least text.
    this.#salt = isLatinWriting(writing) ? 0 : WRITINGS.indexOf(writing);
  }

  add(feature: number, first = 0, second = 0, third = 0): void {
    const hash = mix(mix(mix(mix(this.#salt, feature), first), second), third);
    this.list.push(this.#salt === 0 ? OTHER_ROWS + (hash & (LATIN_ROWS - 1)) : hash & (OTHER_ROWS - 1));
  }
}

/** The facts of the word inside a longer one: an Arabic word after its prefix, a Russian stem, a compound's head. */
function innerFacts(key: string, writing: Writing, words: FactSource): number {
  if (writing === 'arabic') return ARABIC_PREFIX.test(key) ? words.facts(hashOf(key.replace(ARABIC_PREFIX, ''))) : 0;
  if (writing === 'german') {
    const genitiveOf = key.endsWith('s') ? words.facts(hashOf(key.slice(0, -1))) : 0;
    if (genitiveOf & ON_ANY_LIST) return genitiveOf;
    for (let from = 3; from <= key.length - 4; from++) {
      const facts = words.facts(hashOf(key.slice(from)));
      if (frequency(facts) >= 2 && home(facts) === Home.german) return facts;
    }
  }
  if (writing !== 'cyrillic') return 0;
  const stems = [key.slice(0, -1), key.slice(0, -2), `${key.slice(0, -1)}а`, `${key.slice(0, -1)}и`];
  return (
    stems.map((stem) => (stem.length < 3 ? 0 : words.facts(hashOf(stem)))).find((facts) => facts & ON_ANY_LIST) ?? 0
  );
}

/** The facts of the most frequent word that is left of an Arabic one without its article, plural or pronoun. */
function arabicStemFacts(key: string, words: FactSource): number {
  const forms = [key, key.replace(ARABIC_PREFIX, ''), key.replace(ARABIC_ARTICLE, '')];
  const stems = forms.flatMap((form) => [form, form.replace(ARABIC_ENDING, ''), form.replace(ARABIC_ENDING, 'ة')]);
  const known = stems.filter((stem) => stem !== key).map((stem) => words.facts(hashOf(stem)));
  return known.reduce((best, facts) => (best === 0 || frequency(facts) > frequency(best) ? facts : best), 0);
}

/** A German genitive is rarer than its name, so the name's usage speaks for it. */
function usageOf(unit: Unit, isGerman: boolean, usage: FactSource): number {
  if (unit.shape > Shape.capitals) return 0;
  const own = usage.facts(usageHash(unit));
  if (!isGerman || !unit.key.endsWith('s') || amongSurnames(own) > 3) return own;
  const name = usage.facts(usageHash({ key: unit.key.slice(0, -1), shape: unit.shape }));
  const isName = amongGivenNames(name) === 3 || (amongSurnames(name) > 3 && !(own & GERMAN_NOUN));
  return own === 0 || isName ? name : own;
}

function addUsageFeatures(rows: Rows, units: Unit[], usages: number[], at: number, isGerman: boolean): void {
  const usage = (index: number) => usages[index] ?? 0;
  const shape = (index: number) => units[index]?.shape ?? 0;
  const kind = (index: number) => amongNames(usage(index)) * 16 + shape(index);
  const own = usage(at);
  rows.add(50, kind(at));
  rows.add(51, amongSurnames(own), shape(at), Number(isGerman));
  rows.add(52, otherUses(own), shape(at) * 2 + Number(at === 0), Number(isGerman));
  rows.add(53, otherUses(own), kind(at));
  rows.add(54, germanCluster(own), shape(at));
  for (const step of [-1, 1]) {
    rows.add(55, step, kind(at + step));
    rows.add(56, step, kind(at + step), amongSurnames(own) >> 1);
    rows.add(57, step, otherUses(usage(at + step)), shape(at + step) * 2 + Number(isGerman));
  }
  // The clusters part articles from prepositions, and titles and verbs of saying from other words.
  if (isGerman) for (const step of [-2, -1, 1, 2]) rows.add(58, step, germanCluster(usage(at + step)));
}

function wordFeatures(units: Unit[], writing: Writing, { words, usage }: Tables): Features {
  const hashes = units.map(({ key }) => hashOf(key));
  const known = units.map(({ key, shape }, index) => {
    const own = shape <= Shape.caseless ? words.facts(hashes[index] as number) : 0;
    // An Arabic name with a joined "and" or "to" is still that name.
    const inner = writing === 'arabic' && !(own & (GIVEN | SURNAME)) ? innerFacts(key, writing, words) : 0;
    return inner & (GIVEN | SURNAME) && frequency(own) < frequency(inner) ? inner : own;
  });
  const isGerman = writing === 'german';
  const usages = isLatinWriting(writing) ? units.map((unit) => usageOf(unit, isGerman, usage)) : undefined;
  const hash = (index: number) => hashes[index] ?? 0;
  const facts = (index: number) => known[index] ?? 0;
  const shape = (index: number) => units[index]?.shape ?? 0;
  const kind = (index: number) => shape(index) * 64 + (facts(index) & ON_ANY_LIST) * 8 + nameLikeness(facts(index));
  const ending = (index: number, length: number) => hashOf(units[index]?.key.slice(-length) ?? '');

  return units.map(({ key, spaced }, at) => {
    const own = facts(at);
    const isLinkWord = key.length <= 3 && shape(at - 1) === Shape.capitalised;
    const isJoint = /^[-.']$/.test(key) && !spaced && shape(at + 1) <= Shape.caseless && at + 1 < units.length;
    if (shape(at) > Shape.caseless ? !isJoint : shape(at) === Shape.lower && !isLinkWord && !(own & GIVEN)) return [];
    const rows = new Rows(writing);
    const form = shape(at) * 2 + Number(at === 0);
    const inner = shape(at) === Shape.lower ? 0 : innerFacts(key, writing, words);
    rows.add(1, form, Number(isGerman));
    rows.add(2, hash(at), shape(at));
    rows.add(3, listing(own), shape(at));
    rows.add(4, listing(own), form, Number(isGerman));
    rows.add(5, kind(at), frequency(own));
    rows.add(6, nameLikeness(own), home(own) * 2 + Number(isGerman), form);
    rows.add(7, own && cluster(own) + 1, shape(at));
    rows.add(8, listing(inner), Number(own === 0), own & 3);
    rows.add(9, nameLikeness(inner), nameLikeness(own));
    rows.add(10, inner && cluster(inner) + 1);
    rows.add(11, Math.min(key.length, 14), Number(isGerman), frequency(own));
    for (let length = 1; length <= 4; length++) {
      rows.add(12, ending(at, length), shape(at));
      if (length < 4) rows.add(13, hashOf(key.slice(0, length)), shape(at));
    }
    for (let from = 1; from + 3 < key.length && own === 0; from++) rows.add(14, hashOf(key.slice(from, from + 3)));
    for (const step of [-2, -1, 1, 2]) {
      const near = at + step;
      rows.add(20, step, hash(near));
      rows.add(21, step, kind(near));
      rows.add(22, step, facts(near) && cluster(facts(near)) + 1, shape(near));
      if (Math.abs(step) === 2) continue;
      rows.add(23, step, listing(facts(near)), shape(near) * 2 + Number(isGerman));
      rows.add(24, step, kind(near), kind(at));
      rows.add(25, step, hash(near), own & 3);
      rows.add(26, step, ending(near, 2), shape(near));
      rows.add(27, step, hash(near), hash(near + step));
      rows.add(28, step, hash(near), hash(at));
    }
    rows.add(30, shape(at - 1), form, shape(at + 1) * 2 + Number(isGerman));
    rows.add(31, hash(at - 1), hash(at + 1));
    if (writing === 'arabic') {
      const stem = arabicStemFacts(key, words);
      rows.add(40, listing(stem), frequency(own));
      rows.add(41, nameLikeness(stem), frequency(stem), Number(own === 0));
    }
    if (usages) addUsageFeatures(rows, units, usages, at, isGerman);
    return rows.list;
  });
}

function characterFeatures(units: Unit[], writing: Writing, { words }: Tables): Features {
  const hashes = units.map(({ key }) => hashOf(key));
  const known = hashes.map((hash) => words.facts(hash));
  const hash = (index: number) => hashes[index] ?? 0;
  const shape = (index: number) => (units[index]?.shape ?? 0) * 2 + Number(units[index]?.spaced ?? true);
  const all = units.map((unit) => (isUnspaced(unit) || unit.key === '·' ? new Rows(writing) : undefined));

  // Every listed word that the characters spell marks those in it, and the one on each side.
  for (let from = 0; from < units.length; from++) {
    let spelt = hash(from);
    for (let to = from + 1; all[from] && all[to] && to - from < LONGEST_ENTRY && !units[to]?.spaced; to++) {
      spelt = mix(spelt, (units[to] as Unit).key.charCodeAt(0));
      const facts = words.facts(spelt);
      if (facts === 0) continue;
      const size = Math.min(to - from, 3) * 32 + (units[from] as Unit).shape;
      for (let at = from - 1; at <= to + 1; at++) {
        const place = at < from ? 0 : at > to ? 4 : at === from ? 1 : at === to ? 3 : 2;
        all[at]?.add(40, place, size, listing(facts));
        all[at]?.add(41, place, size, nameLikeness(facts));
        all[at]?.add(42, place, cluster(facts));
      }
    }
  }

  let runStart = 0;
  let runEnd = 0;
  return all.map((rows, at) => {
    if (!rows) return [];
    if (at >= runEnd) {
      runStart = at;
      runEnd = at + 1;
      while (units[runEnd]?.shape === units[at]?.shape && !units[runEnd]?.spaced) runEnd++;
    }
    for (let step = -2; step <= 2; step++) {
      const facts = known[at + step] ?? 0;
      rows.add(1, step, hash(at + step));
      rows.add(2, step, listing(facts), nameLikeness(facts));
      if (Math.abs(step) < 2) rows.add(3, step, cluster(facts));
      rows.add(4, step, hash(at + step), hash(at + step + 1));
    }
    rows.add(4, -3, hash(at - 3), hash(at - 2));
    rows.add(5, shape(at - 1), shape(at), shape(at + 1));
    rows.add(6, hash(at), shape(at), shape(at + 1));
    rows.add(7, hash(at - 1), hash(at + 1));
    // A run of one script is a word in Korean, and most often in Japanese.
    const place = Math.min(at - runStart, 4) * 8 + Math.min(runEnd - at, 5);
    rows.add(8, place, shape(at));
    rows.add(9, place, hash(at));
    if (runEnd - runStart <= 10) {
      rows.add(10, hash(runStart), Math.min(at - runStart, 4));
      rows.add(11, hash(runEnd - 1), Math.min(runEnd - at, 5));
      rows.add(12, hash(runEnd), hash(runEnd + 1), Math.min(runEnd - at, 4));
      rows.add(13, hash(runStart - 1), hash(runStart - 2), Math.min(at - runStart, 4));
      rows.add(14, hash(runEnd), shape(at));
      rows.add(15, hash(runStart - 1), shape(at));
    }
    return rows.list;
  });
}

export function featuresOf(units: Unit[], writing: Writing, tables: Tables): Features {
  const readsCharacters = writing === 'chinese' || writing === 'japanese' || writing === 'korean';
  return (readsCharacters ? characterFeatures : wordFeatures)(units, writing, tables);
}
