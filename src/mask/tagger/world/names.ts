import { ALONE, FIRST, OUTSIDE, potentialsOf, probabilitiesOf, STATES } from './chain.js';
import { featuresOf } from './features.js';
import { Shape, type Unit, unitsOf, type Writing } from './units.js';
import type { WordTable } from './words.js';

export interface WorldModel {
  words: WordTable;
  usage: WordTable;
  weights: Int8Array;
}

export interface Name {
  start: number;
  end: number;
  /** The probability of its surest unit. */
  confidence: number;
}

/** The log-odds that one step of a stored weight stands for. */
export const WEIGHT_SCALE = 1 / 64;
/** A unit is in a name if it is this likely, and half as likely as the name's surest: half a name is a leak. */
const JOINS = 0.1;
const MOST_UNITS = 20;

/** Every run of units that might be a name, however unlikely. */
export function namesIn(sentence: string, writing: Writing, model: WorldModel): Name[] {
  const units = unitsOf(sentence, writing);
  const chances = probabilitiesOf(potentialsOf(featuresOf(units, writing, model), model.weights, WEIGHT_SCALE));
  const chance = (at: number, label: number) => chances[at * STATES + label] ?? 0;
  const inside = (at: number) => 1 - chance(at, OUTSIDE);
  const opens = (at: number) => chance(at, FIRST) + chance(at, ALONE) > 0.5;
  const names: Name[] = [];
  for (let from = 0, to = 1; from < units.length; from = to++) {
    let confidence = inside(from);
    if (confidence < JOINS) continue;
    for (; to < units.length && to - from < MOST_UNITS && inside(to) >= JOINS && !opens(to); to++)
      confidence = Math.max(confidence, inside(to));
    const isCore = (unit: Unit, index: number) =>
      unit.shape !== Shape.punctuation && inside(from + index) >= confidence / 2;
    const core = units.slice(from, to).filter(isCore);
    const [first] = core;
    if (first) names.push({ start: first.start, end: (core.at(-1) as Unit).end, confidence });
  }
  return names;
}
