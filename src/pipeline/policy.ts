import { z } from 'zod';
import { PRESET_NAMES } from '../mask/settings.js';

export const OVERRIDABLE = ['model', 'threshold', 'mode', 'preset'] as const;

const fields = {
  model: z.string().min(1).describe('The model that scores texts.'),
  threshold: z.number().min(0).max(1).describe('A text is flagged when an attack score is above this.'),
  mode: z.enum(['block', 'observe']).describe('`observe` scores and reports, and blocks and replaces nothing.'),
  history: z.enum(['replace', 'block']).describe('What happens to a flagged older message.'),
  on_flagged_tool_result: z.enum(['replace', 'block']).describe('What happens to a flagged tool result or document.'),
  classify_system: z.boolean().describe('Whether system and developer prompts are scored.'),
  classify_tool_descriptions: z.boolean().describe('Whether tool descriptions and schemas are scored.'),
  uninspectable: z.enum(['pass', 'refuse']).describe('What happens to images, audio, video and binary files.'),
  header_overrides: z.array(z.enum(OVERRIDABLE)).describe('What callers may set with an x-wardgate-NAME header.'),
};

/** The `guard:` section of the configuration file. */
export const guardSettings = z.strictObject({
  model: fields.model.default('builtin'),
  threshold: fields.threshold.default(0.8),
  mode: fields.mode.default('block'),
  history: fields.history.default('replace'),
  on_flagged_tool_result: fields.on_flagged_tool_result.default('replace'),
  classify_system: fields.classify_system.default(false),
  classify_tool_descriptions: fields.classify_tool_descriptions.default(false),
  uninspectable: fields.uninspectable.default('pass'),
  header_overrides: fields.header_overrides.default([]),
});

/** What a provider, a gateway key or a request may set differently. */
export const policyOverrides = z
  .strictObject({ ...fields, preset: z.enum(PRESET_NAMES).describe('The masking preset.') })
  .partial();

export type GuardSettings = z.infer<typeof guardSettings>;
export type PolicyOverrides = z.infer<typeof policyOverrides>;

/** `threshold` is set only by an override, because a model's own threshold beats the global one. */
export type Policy = Omit<GuardSettings, 'threshold'> & Pick<PolicyOverrides, 'threshold' | 'preset'>;

/** Later overrides win. */
export function combinePolicy(settings: GuardSettings, ...overrides: (PolicyOverrides | undefined)[]): Policy {
  return Object.assign({ ...settings, threshold: undefined }, ...overrides) as Policy;
}
