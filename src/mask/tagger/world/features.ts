import { isLatinWriting, isUnspaced, Shape, type Unit, WRITINGS, type Writing } from './units.js';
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

export const FEATURE_ROWS = 1 << 19;
const LONGEST_ENTRY = 6;
export const ARABIC_PREFIX = /^(?:[وف][لب]?|[لبك])(?=...)/;

/** For each unit, the rows of weights that bear on its label. It is empty where the unit cannot be in a name. */
export type Features = number[][];
/** Training hides some words' facts, so that the tagger also learns to read context. */
export type FactSource = Pick<WordTable, 'facts'>;

/** Hashes the nth feature of a unit, so that equal values of different features get different rows. */
class Rows {
  readonly list: number[] = [];
  readonly #salt: number;

  constructor(salt: number) {
    this.#salt = salt;
  }

  add(feature: number, first = 0, second = 0, third = 0): void {
    this.list.push(mix(mix(mix(mix(this.#salt, feature), first), second), third) & (FEATURE_ROWS - 1));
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

function wordFeatures(units: Unit[], writing: Writing, words: FactSource): Features {
  const hashes = units.map(({ key }) => hashOf(key));
  const known = units.map(({ key, shape }, index) => {
    const own = shape <= Shape.caseless ? words.facts(hashes[index] as number) : 0;
    // An Arabic name with a joined "and" or "to" is still that name.
    const inner = writing === 'arabic' && !(own & (GIVEN | SURNAME)) ? innerFacts(key, writing, words) : 0;
    return inner & (GIVEN | SURNAME) && frequency(own) < frequency(inner) ? inner : own;
  });
  const isGerman = writing === 'german';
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
    // The languages in Latin letters learn from each other, as German has the least text.
    const rows = new Rows(isLatinWriting(writing) ? 0 : WRITINGS.indexOf(writing));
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
    return rows.list;
  });
}

function characterFeatures(units: Unit[], writing: Writing, words: FactSource): Features {
  const salt = WRITINGS.indexOf(writing);
  const hashes = units.map(({ key }) => hashOf(key));
  const known = hashes.map((hash) => words.facts(hash));
  const hash = (index: number) => hashes[index] ?? 0;
  const shape = (index: number) => (units[index]?.shape ?? 0) * 2 + Number(units[index]?.spaced ?? true);
  const all = units.map((unit) => (isUnspaced(unit) || unit.key === '·' ? new Rows(salt) : undefined));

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

export function featuresOf(units: Unit[], writing: Writing, words: FactSource): Features {
  const readsCharacters = writing === 'chinese' || writing === 'japanese' || writing === 'korean';
  return (readsCharacters ? characterFeatures : wordFeatures)(units, writing, words);
}
