import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { settingsSchema } from '../config/schema.js';
import type { ChosenEvaluator } from './evaluators/choose.js';
import type { RunContext, Target } from './targets.js';

/** The settings that journals of version 1 have always been named by, in their order, with the defaults of that time. */
const NAMED_BY = {
  guard: {
    model: 'builtin',
    threshold: 0.8,
    mode: 'block',
    history: 'replace',
    on_flagged_tool_result: 'replace',
    classify_system: false,
    classify_tool_descriptions: false,
    uninspectable: 'pass',
    header_overrides: [],
  },
  masking: { enabled: true, preset: 'default', threshold: undefined, types: {}, patterns: [], always: [], never: [] },
};

/** What an earlier result depends on, besides its prompt. Limits on speed may change between the parts of a run. */
export function identityOf(
  { plan, options, secrets }: RunContext,
  targets: readonly Target[],
  evaluator: ChosenEvaluator,
): unknown {
  const { settings } = plan.config;
  const { models, providers } = settings;
  const defaults = settingsSchema.parse({});
  const requests = targets.map(({ index, provider }) => [
    secrets.hide([provider.sample.origin, provider.sample.target, provider.sample.body]),
    { ...providers[index], config: { ...providers[index]?.config, timeout: 0, max_retries: 0 } },
  ]);
  return [
    resolve(plan.path),
    requests,
    { ...NAMED_BY.guard, ...changed(settings.guard, defaults.guard) },
    { ...NAMED_BY.masking, ...changed(settings.masking, defaults.masking) },
    models.named,
    evaluator.name,
    evaluator.settings,
    options.compareGuard === true,
  ];
}

/** A setting counts only once a plan changes it, so that an upgrade which adds one does not lose unfinished runs. */
function changed(section: object, defaults: Record<string, unknown>): object {
  return Object.fromEntries(Object.entries(section).filter(([key, value]) => !isDeepStrictEqual(value, defaults[key])));
}
