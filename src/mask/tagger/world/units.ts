/** The tagger keeps separate weights for each of these. `roman` is French, Spanish and Portuguese. */
export const WRITINGS = [
  'roman',
  'german',
  'cyrillic',
  'arabic',
  'devanagari',
  'chinese',
  'japanese',
  'korean',
] as const;
export type Writing = (typeof WRITINGS)[number];

export const Shape = {
  lower: 1,
  capitalised: 2,
  capitals: 3,
  initial: 4,
  /** A word of a script that has no capitals. */
  caseless: 5,
  han: 6,
  hiragana: 7,
  katakana: 8,
  hangul: 9,
  /** A word in Latin letters within text of another script. */
  borrowed: 10,
  number: 11,
  punctuation: 12,
} as const;

/** What gets one label: a word, or one character where a script does not part names from words with spaces. */
export interface Unit {
  start: number;
  end: number;
  key: string;
  shape: number;
  /** A space comes before it. */
  spaced: boolean;
}

const UNSPACED = /[\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/;
const MARKS = /[\u0300-\u036f\u093c]|[\u064b-\u065f]|\u0640/g;
const LATIN = String.raw`[A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u1e00-\u1eff]`;
const UNIT = new RegExp(
  [
    String.raw`(${LATIN}(?:${LATIN}|[\u0300-\u036f\d_]){0,40})`,
    String.raw`([\u0400-\u052f][\u0400-\u052f\u0300-\u036f]{0,40})`,
    String.raw`([\u0621-\u065f\u0671-\u06d3]{1,40}|[\u0900-\u0963\u0971-\u097f]{1,40})`,
    String.raw`(\p{Nd}{1,40})`,
    String.raw`\S`,
  ].join('|'),
  'gu',
);

export const isLatinWriting = (writing: Writing) => writing === 'roman' || writing === 'german';
export const isUnspaced = ({ shape }: Unit) => shape >= Shape.han && shape <= Shape.hangul;

/** Lower case, without the accents and vowel signs that writers often leave out. */
export function keyOf(word: string): string {
  if (UNSPACED.test(word)) return word;
  const lower = word.toLowerCase();
  if (/^[ -~]*$/.test(lower)) return lower;
  return lower.normalize('NFD').replace(MARKS, '').replaceAll('ß', 'ss').replaceAll('ى', 'ي');
}

function caseOf(word: string): number {
  if (word.charAt(0) === word.charAt(0).toLowerCase()) return Shape.lower;
  if (word.length === 1) return Shape.initial;
  return word === word.toUpperCase() ? Shape.capitals : Shape.capitalised;
}

function shapeOfCharacter(code: number): number {
  if (code === 0x3005 || (code >= 0x3400 && code <= 0x9fff)) return Shape.han;
  if (code >= 0x3041 && code <= 0x3096) return Shape.hiragana;
  if (code >= 0x30a1 && code <= 0x30fe && code !== 0x30fb) return Shape.katakana;
  return code >= 0xac00 && code <= 0xd7a3 ? Shape.hangul : Shape.punctuation;
}

export function unitsOf(sentence: string, writing: Writing): Unit[] {
  const units: Unit[] = [];
  let last = -1;
  UNIT.lastIndex = 0;
  for (let match = UNIT.exec(sentence); match; match = UNIT.exec(sentence)) {
    const [written, latin, cyrillic, caseless, number] = match;
    let shape = shapeOfCharacter(written.charCodeAt(0));
    if (latin) shape = isLatinWriting(writing) && !/[\d_]/.test(latin) ? caseOf(latin) : Shape.borrowed;
    else if (cyrillic) shape = caseOf(cyrillic);
    else if (caseless) shape = Shape.caseless;
    else if (number) shape = Shape.number;
    let key = shape <= Shape.caseless ? keyOf(written) : written;
    if (shape === Shape.number || shape === Shape.borrowed) key = `#${shape}`;
    else if (shape === Shape.punctuation) key = key.replace(/[·•‧・･＝]/, '·').replace('’', "'");
    units.push({ start: match.index, end: UNIT.lastIndex, key, shape, spaced: match.index !== last });
    last = UNIT.lastIndex;
  }
  return units;
}
