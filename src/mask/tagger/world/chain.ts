import type { Features } from './features.js';

/**
 * A chain of labels, scored unit by unit. A name is one unit alone, or a first, any middle ones and a last.
 * "Outside" always scores 0, so a row has a weight for each of the other labels. A lone unit is a first and a last.
 */
export const OUTSIDE = 0;
export const FIRST = 1;
export const MIDDLE = 2;
export const LAST = 3;
export const ALONE = 4;
export const STATES = 5;
export const WEIGHTS_IN_ROW = 3;

/** How strongly each unit suggests each label. `scale` turns the weights into log-odds. */
export function potentialsOf(features: Features, weights: ArrayLike<number>, scale: number): Float64Array {
  const potentials = new Float64Array(features.length * STATES);
  const odds = (score: number) => Math.exp(Math.max(-30, Math.min(30, score * scale)));
  features.forEach((rows, index) => {
    const at = index * STATES;
    potentials[at + OUTSIDE] = 1;
    if (rows.length === 0) return;
    let inside = 0;
    let opens = 0;
    let closes = 0;
    for (const row of rows) {
      inside += weights[row * WEIGHTS_IN_ROW] as number;
      opens += weights[row * WEIGHTS_IN_ROW + 1] as number;
      closes += weights[row * WEIGHTS_IN_ROW + 2] as number;
    }
    potentials[at + FIRST] = odds(inside + opens);
    potentials[at + MIDDLE] = odds(inside);
    potentials[at + LAST] = odds(inside + closes);
    potentials[at + ALONE] = odds(inside + opens + closes);
  });
  return potentials;
}

/** The probability of each label at each unit, by the forward-backward algorithm. */
export function probabilitiesOf(potentials: Float64Array): Float64Array {
  const result = new Float64Array(potentials.length);
  const of = (index: number) => potentials[index] as number;
  // Between two units the chain is either within a name or not, so two numbers carry each pass.
  let without = 1;
  let within = 0;
  for (let at = 0; at < potentials.length; at += STATES) {
    for (let state = 0; state < STATES; state++)
      result[at + state] = of(at + state) * (state === MIDDLE || state === LAST ? within : without);
    const closed = without * (of(at + OUTSIDE) + of(at + ALONE)) + within * of(at + LAST);
    const open = without * of(at + FIRST) + within * of(at + MIDDLE);
    without = closed / (closed + open);
    within = open / (closed + open);
  }
  without = 1;
  within = 0;
  for (let at = potentials.length - STATES; at >= 0; at -= STATES) {
    let sum = 0;
    for (let state = 0; state < STATES; state++) {
      result[at + state] = (result[at + state] as number) * (state === FIRST || state === MIDDLE ? within : without);
      sum += result[at + state] as number;
    }
    for (let state = 0; state < STATES; state++) result[at + state] = (result[at + state] as number) / sum;
    const closed = without * (of(at + OUTSIDE) + of(at + ALONE)) + within * of(at + FIRST);
    const open = without * of(at + LAST) + within * of(at + MIDDLE);
    without = closed / (closed + open);
    within = open / (closed + open);
  }
  return result;
}
