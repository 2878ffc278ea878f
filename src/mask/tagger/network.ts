import { FEATURE_ROWS } from './features.js';

/** The network's outputs, after "neither". */
export const LABELS = ['PERSON', 'STREET_ADDRESS'] as const;
export const HIDDEN = 32;
export const OUTPUTS = LABELS.length + 1;

/** One hidden layer: the sum of a token's feature rows, rectified, then a softmax. */
export interface Network {
  /** A byte for each weight, four to an integer: signed in the file, and counted from `ZERO` once decoded. */
  rows: Int32Array;
  /** For each output, a weight for each hidden unit and then a bias. It includes the scale of `rows`. */
  output: Float32Array;
  /** A linear model that spares the network the tokens that are plainly nothing. Log-odds, times `SCREEN_SCALE`. */
  screen: Int8Array;
}

export const SCREEN_SCALE = 16;
/** About one chance in thirty. */
const SCREEN_FLOOR = -3.4 * SCREEN_SCALE;
const OUTPUT_BYTES = OUTPUTS * (HIDDEN + 1) * 4;
const WORDS_IN_ROW = HIDDEN / 4;
const ZERO = 0x80;
const hidden = new Int32Array(HIDDEN);

export function encodeNetwork({ rows, output, screen }: Network): Buffer {
  return Buffer.concat([new Uint8Array(output.buffer), new Uint8Array(rows.buffer), new Uint8Array(screen.buffer)]);
}

export function decodeNetwork(bytes: ArrayBuffer): Network {
  return {
    output: new Float32Array(bytes, 0, OUTPUT_BYTES / 4),
    screen: new Int8Array(bytes, OUTPUT_BYTES + FEATURE_ROWS * HIDDEN, FEATURE_ROWS),
    rows: new Int32Array(bytes, OUTPUT_BYTES, FEATURE_ROWS * WORDS_IN_ROW).map((word) => word ^ 0x80808080),
  };
}

export function passesScreen(screen: Int8Array, features: Uint16Array, count: number): boolean {
  let score = 0;
  for (let index = 0; index < count; index++) score += screen[features[index] as number] as number;
  return score > SCREEN_FLOOR;
}

export function softmax(scores: Float32Array): void {
  let top = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < scores.length; index++) top = Math.max(top, scores[index] as number);
  let sum = 0;
  for (let index = 0; index < scores.length; index++) {
    scores[index] = Math.exp((scores[index] as number) - top);
    sum += scores[index] as number;
  }
  for (let index = 0; index < scores.length; index++) scores[index] = (scores[index] as number) / sum;
}

/** Splits the sum of whole words, and the sum of their odd bytes, into the rectified sums of four units. */
function unpack(unit: number, whole: number, odd: number, count: number): void {
  const even = (whole - (odd << 8)) | 0;
  hidden[unit] = Math.max(0, (even & 0xffff) - ZERO * count);
  hidden[unit + 1] = Math.max(0, (odd & 0xffff) - ZERO * count);
  hidden[unit + 2] = Math.max(0, (even >>> 16) - ZERO * count);
  hidden[unit + 3] = Math.max(0, (odd >>> 16) - ZERO * count);
}

/** Writes the probability of each output, given the first `count` of `features`. */
export function predict({ rows, output }: Network, features: Uint16Array, count: number, result: Float32Array): void {
  // Few rows are in the processor's cache. Touched in a tight loop, they are fetched side by side.
  for (let index = 0; index < count; index++) hidden[0] = rows[(features[index] as number) * WORDS_IN_ROW] as number;
  // This loop is most of the tagger's time. It reads sixteen weights a step, and sums them two to an integer.
  for (let word = 0; word < WORDS_IN_ROW; word += 4) {
    let first = 0;
    let firstOdd = 0;
    let second = 0;
    let secondOdd = 0;
    let third = 0;
    let thirdOdd = 0;
    let fourth = 0;
    let fourthOdd = 0;
    for (let index = 0; index < count; index++) {
      const at = (features[index] as number) * WORDS_IN_ROW + word;
      let weights = rows[at] as number;
      first = (first + weights) | 0;
      firstOdd = (firstOdd + ((weights >> 8) & 0x00ff00ff)) | 0;
      weights = rows[at + 1] as number;
      second = (second + weights) | 0;
      secondOdd = (secondOdd + ((weights >> 8) & 0x00ff00ff)) | 0;
      weights = rows[at + 2] as number;
      third = (third + weights) | 0;
      thirdOdd = (thirdOdd + ((weights >> 8) & 0x00ff00ff)) | 0;
      weights = rows[at + 3] as number;
      fourth = (fourth + weights) | 0;
      fourthOdd = (fourthOdd + ((weights >> 8) & 0x00ff00ff)) | 0;
    }
    unpack(word * 4, first, firstOdd, count);
    unpack(word * 4 + 4, second, secondOdd, count);
    unpack(word * 4 + 8, third, thirdOdd, count);
    unpack(word * 4 + 12, fourth, fourthOdd, count);
  }
  for (let label = 0; label < OUTPUTS; label++) {
    const weights = label * (HIDDEN + 1);
    let score = output[weights + HIDDEN] as number;
    for (let unit = 0; unit < HIDDEN; unit++) score += (hidden[unit] as number) * (output[weights + unit] as number);
    result[label] = score;
  }
  softmax(result);
}
