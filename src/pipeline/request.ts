import type { Field, Media, Turn } from '../content/content.js';
import type { Budget } from '../fair/budget.js';
import type { StoredState } from './chains.js';
import type { Policy } from './combine-policy.js';
import type { Observer } from './observer.js';

/** What an adapter hands to the pipeline. Each stage returns this with its own result added. */
export interface GuardRequest {
  fields: readonly Field[];
  turns: readonly Turn[];
  media: readonly Media[];
  policy: Policy;
  /** Stand-ins derive from this name. It is empty without gateway keys. */
  tenant: string;
  /** Where the request is going. One that `checksSignatures` refuses signed text that its model did not write. */
  provider: { label: string; checksSignatures: boolean };
  /** A model will act on the texts. Without this they are masked and not scored. */
  needsScoring: boolean;
  /** Set where the reply will hold text. `json`: the request asks for an answer in JSON. */
  expectedReply?: { json: boolean };
  /** Set where the provider may keep texts from one request to the next. */
  stored?: StoredState;
  observer: Observer;
  signal?: AbortSignal;
  /** Limits the request's work, and shares workers out by its tenant. A caller in the same process has none. */
  budget?: Budget;
}
