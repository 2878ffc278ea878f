/**
 * Trains the tagger for languages other than English, and prints its recall and precision on the held-out rows.
 * Usage: tsx training/tagger/world/train.ts WORK OUT, where WORK holds words.tsv, usage.tsv and corpus.jsonl.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ALONE,
  FIRST,
  LAST,
  MIDDLE,
  OUTSIDE,
  potentialsOf,
  probabilitiesOf,
  STATES,
  WEIGHTS_IN_ROW,
} from '../../../src/mask/tagger/world/chain.js';
import { FEATURE_ROWS, featuresOf, type Tables } from '../../../src/mask/tagger/world/features.js';
import { namesIn, WEIGHT_SCALE } from '../../../src/mask/tagger/world/names.js';
import { sentencesOf } from '../../../src/mask/tagger/world/sentences.js';
import { type Unit, unitsOf, type Writing } from '../../../src/mask/tagger/world/units.js';
import { USAGE_SLOTS } from '../../../src/mask/tagger/world/usage.js';
import { GIVEN, hashOf, mix, SURNAME, WordTable } from '../../../src/mask/tagger/world/words.js';

type Range = [number, number];

interface Row {
  text: string;
  language: string;
  names: Range[];
  /** Words that may or may not be names. */
  unsure?: Range[];
  /** A prompt that most likely names nobody. */
  unlabelled?: boolean;
  heldOut?: boolean;
  /** Places and organisations, which count as neither right nor wrong. */
  others?: string[];
}

interface Example {
  writing: Writing;
  units: Unit[];
  labels: number[];
  unlabelled: boolean;
}

const WRITING: Record<string, Writing> = {
  de: 'german',
  ru: 'cyrillic',
  ar: 'arabic',
  hi: 'devanagari',
  zh: 'chinese',
  ja: 'japanese',
  ko: 'korean',
};
const EPOCHS = 5;
const RATE = 0.08;
const DROPPED_FEATURES = 0.3;
const UNKNOWN = -1;
const [work = '', out = ''] = process.argv.slice(2);

let state = 1;
function random(): number {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

const linesOf = (name: string) => readFileSync(join(work, name), 'utf8').trimEnd().split('\n');
const writingOf = ({ language }: Row) => WRITING[language] ?? 'roman';
const overlaps = ([start, end]: Range, [from, to]: Range) => start < to && from < end;

function examplesOf(row: Row): Example[] {
  const writing = writingOf(row);
  return [...sentencesOf(row.text)].map(({ sentence, offset }) => {
    const units = unitsOf(sentence, writing);
    const ranges = units.map(({ start, end }): Range => [offset + start, offset + end]);
    const names = ranges.map((range) => row.names.find((name) => overlaps(name, range)));
    const labels = names.map((name, at) => {
      if (!name) return row.unsure?.some((word) => overlaps(word, ranges[at] as Range)) ? UNKNOWN : OUTSIDE;
      if (names[at - 1] === name) return names[at + 1] === name ? MIDDLE : LAST;
      return names[at + 1] === name ? FIRST : ALONE;
    });
    return { writing, units, labels, unlabelled: row.unlabelled === true };
  });
}

function filled(table: WordTable, name: string): WordTable {
  for (const [key = '', facts] of linesOf(name).map((line) => line.split('\t'))) table.add(hashOf(key), Number(facts));
  return table;
}

const words = filled(new WordTable(), 'words.tsv');
const usage = filled(new WordTable(new Int32Array(USAGE_SLOTS)), 'usage.tsv');

/** The made-up names all come from the lists, but real ones often do not. */
function withGaps(seed: number): Tables {
  const draw = (hash: number) => mix(hash, seed) & 15;
  const isListed = (hash: number) => (words.facts(hash) & (GIVEN | SURNAME)) !== 0;
  return {
    words: {
      facts(hash) {
        if (!isListed(hash) || draw(hash) > 3) return words.facts(hash);
        return draw(hash) === 0 ? 0 : words.facts(hash) & ~(GIVEN | SURNAME);
      },
    },
    usage: { facts: (hash) => (draw(hash) < 2 && isListed(hash) ? 0 : usage.facts(hash)) },
  };
}

const weights = new Float32Array(FEATURE_ROWS * WEIGHTS_IN_ROW);
const squares = new Float32Array(weights.length).fill(0.5);

function learn({ writing, units, labels, unlabelled }: Example): void {
  const features = featuresOf(units, writing, withGaps(Math.floor(random() * 2 ** 31))).map((rows) =>
    rows.filter(() => random() > DROPPED_FEATURES),
  );
  const potentials = potentialsOf(features, weights, 1 / (1 - DROPPED_FEATURES));
  const guessed = probabilitiesOf(potentials);
  labels.forEach((label, at) => {
    const isSureName = unlabelled && (guessed[at * STATES + OUTSIDE] as number) < 0.15;
    if (label === UNKNOWN || isSureName) return;
    for (let other = 0; other < STATES; other++) if (other !== label) potentials[at * STATES + other] = 0;
  });
  const wanted = probabilitiesOf(potentials);
  // No chain fits a name that holds a unit which the tagger never labels, such as a number.
  if (wanted.some(Number.isNaN)) return;
  features.forEach((rows, at) => {
    const error = (label: number) => (wanted[at * STATES + label] as number) - (guessed[at * STATES + label] as number);
    [-error(OUTSIDE), error(FIRST) + error(ALONE), error(LAST) + error(ALONE)].forEach((gradient, column) => {
      if (Math.abs(gradient) < 0.002) return;
      for (const row of rows) {
        const index = row * WEIGHTS_IN_ROW + column;
        squares[index] = (squares[index] as number) + gradient ** 2;
        weights[index] = (weights[index] as number) + (RATE * gradient) / Math.sqrt(squares[index] as number);
      }
    });
  });
}

const rows: Row[] = linesOf('corpus.jsonl').map((line) => JSON.parse(line));
const examples = rows.filter(({ heldOut }) => !heldOut).flatMap(examplesOf);
for (let epoch = 0; epoch < EPOCHS; epoch++) {
  const order = examples.map((example) => ({ example, place: random() })).sort((a, b) => a.place - b.place);
  // Unlabelled prompts wait until the tagger can tell which names they do hold.
  for (const { example } of order) if (epoch > 1 || !example.unlabelled) learn(example);
}
const rounded = Int8Array.from(weights, (weight) => Math.max(-127, Math.min(127, Math.round(weight / WEIGHT_SCALE))));
writeFileSync(join(out, 'world-weights.bin'), rounded);
writeFileSync(join(out, 'world-words.bin'), words.slots);
writeFileSync(join(out, 'world-usage.bin'), usage.slots);

const heldOut = rows.filter((row) => row.heldOut);
for (const language of new Set(heldOut.map((row) => row.language))) {
  const results = heldOut
    .filter((row) => row.language === language)
    .map((row) => ({
      row,
      found: [...sentencesOf(row.text)].flatMap(({ sentence, offset }) =>
        namesIn(sentence, writingOf(row), { words, usage, weights: rounded }).map(({ start, end, confidence }) => ({
          range: [offset + start, offset + end] as Range,
          confidence,
        })),
      ),
    }));
  const figures = [0.3, 0.4, 0.5, 0.7].map((threshold) => {
    const recalled: boolean[] = [];
    const right: boolean[] = [];
    for (const { row, found } of results) {
      const { names, text, others = [] } = row;
      const kept = found.filter(({ confidence }) => confidence >= threshold).map(({ range }) => range);
      recalled.push(...names.map((name) => kept.some((range) => overlaps(name, range))));
      for (const range of kept) {
        const isName = names.some((name) => overlaps(name, range));
        if (isName || !others.some((other) => other.includes(text.slice(...range)))) right.push(isName);
      }
    }
    const share = (list: boolean[]) => ((100 * list.filter(Boolean).length) / list.length).toFixed(0);
    return `${threshold}: ${share(recalled)} / ${share(right)}`;
  });
  console.log(language, figures.join('   '));
}
