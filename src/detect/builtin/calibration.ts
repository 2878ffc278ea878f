import { type Ramp, type Reading, sigmoid } from '../model.js';

/** Turns what the networks say of a window into an attack score. */
export interface Calibration {
  /** For user text and for third-party text. */
  gate: [Ramp, Ramp];
  /** `reread` gives the reader's logit for a part of the window. */
  score(logit: number, reading: Reading, reread: (ids: Int32Array) => Promise<number>): Promise<number>;
}

/** Format 3 of model.json, as training/detector/calibrate.py fits it. Pairs are for user and third-party text. */
export interface FittedManifest {
  format: 3;
  window: number;
  gate: [Ramp, Ramp];
  weights: [Weights, Weights];
}

interface Weights {
  reader: number;
  screen: number;
  /** For each doubling of the text, which then has more windows to be wrong in. */
  length: number;
  intercept: number;
}

export function sourceIndex({ source }: Pick<Reading, 'source'>): 0 | 1 {
  return source === 'user' ? 0 : 1;
}

export function fittedCalibration({ gate, weights, window }: FittedManifest): Calibration {
  return {
    gate,
    async score(logit, reading) {
      const { reader, screen, length, intercept } = weights[sourceIndex(reading)];
      const doublings = Math.log2(1 + reading.textTokens / window);
      return sigmoid(reader * logit + screen * (reading.screenLogit ?? 0) + length * doublings + intercept);
    },
  };
}
