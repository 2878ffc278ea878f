import type { Detector } from '../detect/types.js';
import { WardgateError } from '../errors.js';
import type { Config } from './load.js';
import { policiesOf } from './policies.js';

/** Throws `invalid_config` where a policy names a model that is not known. */
export function checkModelNames({ settings, source }: Config, detector: Detector): void {
  for (const { path, policy } of policiesOf(settings)) {
    try {
      if (policy?.model) detector.resolve(policy.model);
    } catch (error) {
      if (!(error instanceof WardgateError)) throw error;
      // Missing weights can be installed while the gateway runs; until then it answers 503.
      if (error.code !== 'model_unavailable') source.fail([{ path: [...path, 'model'], message: error.message }]);
    }
  }
}
