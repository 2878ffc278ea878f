import type { Config } from '../../config/load.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import type { GuardRequest } from '../../pipeline/request.js';
import type { Warn } from '../options.js';
import type { RunContext, Target } from '../targets.js';
import { findSensitive } from './sensitive.js';

/** The gateway's pipeline under a plan's settings, with a throwaway secret and vault and no audit log. */
export interface Trial {
  pipeline: Pipeline;
  close(): Promise<void>;
}

export type OpenTrial = (config: Config, warn: Warn) => Promise<Trial>;

/** Also loads the models, which must not count as the first prompt's delay. */
export async function startTrial(open: OpenTrial, { plan, warn }: RunContext): Promise<Trial> {
  const trial = await open(plan.config, warn);
  try {
    await Promise.all([trial.pipeline.scorer.ready(), findSensitive(trial.pipeline.masker, ['Ask Ann Lee.'])]);
    return trial;
  } catch (error) {
    await trial.close();
    throw error;
  }
}

/** A caller without a gateway key, who sends to this target. */
export function callerOf(
  pipeline: Pipeline,
  { label, policy }: Target,
): Pick<GuardRequest, 'policy' | 'tenant' | 'provider'> {
  return {
    policy: pipeline.policyWith(policy),
    tenant: '',
    provider: { label, checksSignatures: false },
  };
}
