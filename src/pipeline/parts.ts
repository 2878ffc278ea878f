import type { Documents } from '../content/documents/documents.js';
import type { Detector } from '../detect/types.js';
import type { Masker } from '../mask/types.js';
import type { Chains } from './chains.js';
import type { Contexts } from './contexts.js';
import type { GuardSettings } from './policy.js';
import type { RelayedTexts } from './relayed-texts.js';
import type { Scorer } from './scorer.js';
import type { SelfTests } from './self-tests.js';

/** What lasts for as long as the process: the models, the workers and what stands on the vault. */
export interface PipelineResources {
  detector: Detector;
  selfTests: SelfTests;
  masker: Masker;
  relayedTexts: RelayedTexts;
  chains: Chains;
  contexts: Contexts;
  documents: Documents;
}

/** The part of the configuration file that the stages read. */
export interface PipelineSettings {
  guard: GuardSettings;
  masking: { enabled: boolean };
  proxy: { allow_token_ids: boolean };
  limits: { json_values: number };
}

/** What a stage works with. */
export interface Parts extends PipelineResources {
  settings: PipelineSettings;
  scorer: Scorer;
}
