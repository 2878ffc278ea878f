import { matchesPattern } from '../wildcard.js';
import type { Passage } from './passage.js';
import type { GuardSettings, PolicyOverrides } from './policy.js';
import { NO_PROFILE, PROFILES, type Profile } from './profiles.js';
import { type Action, type ActionSettings, actionsOf } from './spellings.js';
import { TrustedPassages } from './trust/trusted-passages.js';

type AddedUp = 'tools' | 'trusted' | 'tool_call_rules' | 'trusted_destinations';
type Combined = keyof ActionSettings | keyof Profile | AddedUp | 'profile' | 'threshold';

/** The first pattern that fits a tool's name holds. */
type ByTool<Value> = readonly (readonly [pattern: string, value: Value])[];

/** `threshold` is set only by an override, because a model's own threshold beats the global one. */
export interface Policy extends Omit<GuardSettings, Combined>, Profile, Pick<PolicyOverrides, 'threshold' | 'preset'> {
  tools: ByTool<Action>;
  tool_call_rules: ByTool<'allow' | 'withhold'>;
  trusted_destinations: readonly string[];
  trusted: readonly TrustedPassages[];
}

/** Later levels win, and within a level a setting beats the profile. Lists of tools and of what is trusted add up. */
export function combinePolicy(settings: GuardSettings, ...overrides: (PolicyOverrides | undefined)[]): Policy {
  const { threshold: _, ...global } = settings;
  const start: Policy = {
    ...global,
    ...NO_PROFILE,
    tools: [],
    tool_call_rules: [],
    trusted: [],
    trusted_destinations: [],
  };
  return [global, ...overrides].reduce<Policy>(withLevel, start);
}

function withLevel(policy: Policy, level: PolicyOverrides | undefined = {}): Policy {
  const below = { ...policy, ...(level.profile && PROFILES[level.profile]) };
  return {
    ...below,
    ...level,
    actions: { ...below.actions, ...actionsOf(level) },
    tools: [...exactFirst(level.tools), ...policy.tools],
    tool_call_rules: [...exactFirst(level.tool_call_rules), ...policy.tool_call_rules],
    trusted: addTrusted(policy.trusted, level.trusted, (passages) => [TrustedPassages.of(passages)]),
    trusted_destinations: addTrusted(policy.trusted_destinations, level.trusted_destinations, (listed) => listed),
  };
}

function exactFirst<Value>(byName: Record<string, Value> = {}): ByTool<Value> {
  return Object.entries(byName).sort(([a], [b]) => exactness(b) - exactness(a));
}

export function ruleForTool<Value>(rules: ByTool<Value>, tool: string): Value | undefined {
  return rules.find(([pattern]) => matchesPattern(pattern, tool))?.[1];
}

function exactness(pattern: string): number {
  return pattern.replaceAll('*', '').length + (pattern.includes('*') ? 0 : 1);
}

/** An empty list takes back what the levels before it trust. */
function addTrusted<Entry>(
  before: readonly Entry[],
  listed: readonly string[] | undefined,
  entriesOf: (listed: readonly string[]) => readonly Entry[],
): readonly Entry[] {
  if (!listed) return before;
  return listed.length === 0 ? [] : [...before, ...entriesOf(listed)];
}

/** What the settings say for a passage, before its age and the mode are weighed. */
export function actionOn(
  { origin, tool, withDocuments }: Pick<Passage, 'origin' | 'tool' | 'withDocuments'>,
  { actions, tools }: Policy,
): Action {
  const isResult = tool !== undefined && (origin === 'tool' || origin === 'document');
  const action = (isResult && ruleForTool(tools, tool)) || actions[origin];
  // Anyone can type a tag, so one may turn a block into a cut, and never into anything milder.
  return withDocuments && action === 'block' && actions.document !== 'block' ? 'replace' : action;
}
