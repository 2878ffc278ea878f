import type { Action, MaskingSettings, PresetName } from './settings.js';
import { publicType } from './span-types.js';

interface Preset {
  threshold: number;
  /** Types that are not masked. */
  off: string[];
}

const PRESETS: Record<PresetName, Preset> = {
  default: { threshold: 0.5, off: ['DATE'] },
  // Any date in a patient's record can identify them, and a miss costs more than a needless stand-in.
  healthcare: { threshold: 0.3, off: [] },
  finance: { threshold: 0.4, off: ['DATE', 'MAC_ADDRESS'] },
  // Code is full of words that look like names and numbers that look like addresses.
  technology: { threshold: 0.7, off: ['DATE', 'STREET_ADDRESS'] },
};

/** A preset with the operator's settings laid over it. Plain data, so that it can be sent to a worker. */
export interface MaskingPolicy extends Pick<MaskingSettings, 'patterns' | 'always' | 'never' | 'internal_domains'> {
  preset: PresetName;
  threshold: number;
  actions: Record<string, Action>;
}

export function resolvePolicy(settings: MaskingSettings, preset: PresetName): MaskingPolicy {
  const { threshold, off } = PRESETS[preset];
  const { patterns, always, never, internal_domains } = settings;
  const actions = { ...Object.fromEntries(off.map((type) => [type, 'off' as const])), ...settings.types };
  return { preset, threshold: settings.threshold ?? threshold, actions, patterns, always, never, internal_domains };
}

export function actionFor(policy: MaskingPolicy, type: string): Action {
  return policy.actions[publicType(type)] ?? 'mask';
}
