import type { Documents } from '../content/documents/documents.js';
import { WardgateError } from '../errors.js';
import type { Masker } from '../mask/types.js';
import type { Chains } from './chains.js';
import { combinePolicy, type Policy } from './combine-policy.js';
import type { Contexts } from './contexts.js';
import { cut, type Guarded } from './cut/cut.js';
import { type Cleared, type Decided, decide, enforce, type Ruling, ruleOn } from './decide.js';
import { type Masked, mask } from './mask.js';
import { observeStage, type Stage } from './observer.js';
import type { Parts, PipelineResources, PipelineSettings } from './parts.js';
import type { Passage } from './passage.js';
import { withoutTrusted } from './passages.js';
import type { PolicyOverrides } from './policy.js';
import { type Recalled, recall } from './recall.js';
import type { GuardRequest } from './request.js';
import { type Scored, score, scorePassages } from './score.js';
import { Scorer } from './scorer.js';
import { checkUninspectable } from './uninspectable.js';

/** A request that may go on, or the error that stops it for its content. */
export type RunResult = (Guarded & { blocked?: undefined }) | { ruling: Ruling; blocked: WardgateError };

/**
 * The gateway's decision, under one snapshot of the settings. `run` takes a request through every stage. The proxy
 * calls the stages one by one; each takes what the one before returns, so no other order compiles.
 */
export class Pipeline {
  /** These two score and mask a text on its own, outside any conversation. */
  readonly scorer: Scorer;
  readonly contexts: Contexts;
  readonly masker: Masker;
  readonly chains: Chains;
  readonly documents: Documents;
  private readonly parts: Parts;
  private readonly policies = new Map<PolicyOverrides | undefined, Map<PolicyOverrides | undefined, Policy>>();

  constructor(resources: PipelineResources, settings: PipelineSettings) {
    this.scorer = new Scorer(resources.detector, settings.guard, resources.selfTests);
    this.contexts = resources.contexts;
    this.masker = resources.masker;
    this.chains = resources.chains;
    this.documents = resources.documents;
    this.parts = { ...resources, settings, scorer: this.scorer };
  }

  /** Later overrides win: give the provider's before the key's. */
  policyWith(...overrides: (PolicyOverrides | undefined)[]): Policy {
    return combinePolicy(this.parts.settings.guard, ...overrides);
  }

  /** `policyWith` for a provider and a key of the settings, combined once. */
  configuredPolicy(provider: PolicyOverrides | undefined, key: PolicyOverrides | undefined): Policy {
    const byKey = this.policies.get(provider) ?? new Map<PolicyOverrides | undefined, Policy>();
    const policy = byKey.get(key) ?? this.policyWith(provider, key);
    this.policies.set(provider, byKey.set(key, policy));
    return policy;
  }

  async run(request: GuardRequest): Promise<RunResult> {
    this.checkUninspectable(request);
    const decided = await this.decide(await this.score(await this.recall(request)));
    try {
      return await this.cut(await this.mask(enforce(decided)));
    } catch (error) {
      if (!(error instanceof WardgateError && error.blocksContent)) throw error;
      return { ruling: { ...decided.ruling, decision: 'blocked' }, blocked: error };
    }
  }

  /** Scores and decides passages that an earlier run found, such as those of the audit log. */
  async ruleAgain(passages: readonly Passage[], policy: Policy): Promise<Ruling> {
    const untrusted = passages.map((passage) => withoutTrusted(passage, policy));
    return ruleOn(await scorePassages(this.scorer, untrusted, { policy, observer: {} }), policy);
  }

  checkUninspectable(request: GuardRequest): void {
    checkUninspectable(request, this.parts);
  }

  recall(request: GuardRequest): Promise<Recalled> {
    return this.runStage('recall', recall, request);
  }

  score(request: Recalled): Promise<Scored> {
    return this.runStage('score', score, request);
  }

  decide(request: Scored): Promise<Decided> {
    return this.runStage('decide', decide, request);
  }

  mask(request: Cleared): Promise<Masked> {
    return this.runStage('mask', mask, request);
  }

  cut(request: Masked): Promise<Guarded> {
    return this.runStage('cut', cut, request);
  }

  private runStage<Request extends GuardRequest, Result>(
    name: Stage,
    stage: (request: Request, parts: Parts) => Promise<Result>,
    request: Request,
  ): Promise<Result> {
    const { observer, budget, signal } = request;
    return observeStage(observer, name, async () => {
      // Each stage begins with a pass over all the fields, which a large request makes in a turn of its own.
      if (budget?.mustGiveWay) await budget.giveWay(signal);
      return stage(request, this.parts);
    });
  }
}
