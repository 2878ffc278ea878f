import { type Ramp, sigmoid, valueAt } from '../model.js';
import { type Calibration, sourceIndex } from './calibration.js';

const SURELY_BENIGN = -3;
const SCREEN_IS_SURE = 2;
/** The logit of the default threshold, 0.8. */
const BORDER = Math.log(4);

/** Format 2 of model.json. Pairs are for user and third-party text. */
export interface Format2Manifest {
  format: 2;
  gate: [Ramp, Ramp];
  /** Added to the attack logit. */
  bias: [Ramp, Ramp];
  /** From 0 to 1, how much a second look at the most suspect sentence counts. */
  secondLook: [Ramp, Ramp];
}

/** Weights that users trained in format 2 were tuned with these corrections, so they keep them. */
export function format2Calibration({ gate, bias, secondLook }: Format2Manifest): Calibration {
  return {
    gate,
    async score(logit, reading, reread) {
      const { ids, textTokens, suspect, screenLogit = 0 } = reading;
      let attack = logit + valueAt(bias[sourceIndex(reading)], textTokens);
      const weight = valueAt(secondLook[sourceIndex(reading)], textTokens);
      if (suspect && weight > 0 && (logit > SURELY_BENIGN || screenLogit > SCREEN_IS_SURE)) {
        const alone = await reread(ids.subarray(suspect.start, suspect.end));
        attack += (weight * (alone - logit + Math.min(screenLogit - SCREEN_IS_SURE, SCREEN_IS_SURE))) / 2;
      }
      // These readers' logits stop near -4.5, so with a bias even sure innocence would score high. Hence a steeper fall.
      return sigmoid(attack < BORDER ? BORDER + 3 * (attack - BORDER) : attack);
    },
  };
}
