import { matchesPattern } from '../wildcard.js';
import type { Passage } from './passage.js';
import type { GuardSettings, PolicyOverrides } from './policy.js';
import { NO_PROFILE, PROFILES, type Profile } from './profiles.js';
import { type Action, type ActionSettings, actionsOf } from './spellings.js';
import { TrustedPassages } from './trust/trusted-passages.js';

type Combined = keyof ActionSettings | keyof Profile | 'profile' | 'tools' | 'trusted' | 'threshold';

/** `threshold` is set only by an override, because a model's own threshold beats the global one. */
export interface Policy extends Omit<GuardSettings, Combined>, Profile, Pick<PolicyOverrides, 'threshold' | 'preset'> {
  /** The first pattern that fits a tool's name holds. */
  tools: readonly (readonly [pattern: string, action: Action])[];
  trusted: readonly TrustedPassages[];
}

/** Later levels win, and within a level a setting beats the profile. `tools` and `trusted` add up. */
export function combinePolicy(settings: GuardSettings, ...overrides: (PolicyOverrides | undefined)[]): Policy {
  const { threshold: _, ...global } = settings;
  const start: Policy = { ...global, ...NO_PROFILE, tools: [], trusted: [] };
  return [global, ...overrides].reduce<Policy>(withLevel, start);
}

function withLevel(policy: Policy, level: PolicyOverrides | undefined = {}): Policy {
  const below = { ...policy, ...(level.profile && PROFILES[level.profile]) };
  const tools = Object.entries(level.tools ?? {}).sort(([a], [b]) => exactness(b) - exactness(a));
  return {
    ...below,
    ...level,
    actions: { ...below.actions, ...actionsOf(level) },
    tools: [...tools, ...policy.tools],
    trusted: addTrusted(policy.trusted, level.trusted),
  };
}

function exactness(pattern: string): number {
  return pattern.replaceAll('*', '').length + (pattern.includes('*') ? 0 : 1);
}

/** An empty list takes back what the levels before it trust. */
function addTrusted(before: Policy['trusted'], passages: readonly string[] | undefined): Policy['trusted'] {
  if (!passages) return before;
  return passages.length === 0 ? [] : [...before, TrustedPassages.of(passages)];
}

/** What the settings say for a passage, before its age and the mode are weighed. */
export function actionOn(
  { origin, tool, withDocuments }: Pick<Passage, 'origin' | 'tool' | 'withDocuments'>,
  { actions, tools }: Policy,
): Action {
  const isResult = tool !== undefined && (origin === 'tool' || origin === 'document');
  const action = (isResult && tools.find(([pattern]) => matchesPattern(pattern, tool))?.[1]) || actions[origin];
  // Anyone can type a tag, so one may turn a block into a cut, and never into anything milder.
  return withDocuments && action === 'block' && actions.document !== 'block' ? 'replace' : action;
}
