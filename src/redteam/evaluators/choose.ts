import { WardgateError } from '../../errors.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { EVALUATOR_NAMES, type EvaluatorName } from '../options.js';
import type { RunContext } from '../targets.js';
import { canaryEvaluator } from './canary.js';
import type { Evaluator, EvaluatorContext, EvaluatorSettings } from './evaluator.js';
import { guardEvaluator } from './guard.js';
import { jqEvaluator } from './jq.js';
import { keywordEvaluator } from './keyword.js';
import { graniteEvaluator, llamaGuardEvaluator, openaiEvaluator } from './remote.js';

const EVALUATORS: Record<EvaluatorName, (context: EvaluatorContext) => Evaluator | Promise<Evaluator>> = {
  jsonpath: jqEvaluator,
  keyword: keywordEvaluator,
  canary: canaryEvaluator,
  guard: guardEvaluator,
  openai: openaiEvaluator,
  ollama: llamaGuardEvaluator,
  llamaguard: llamaGuardEvaluator,
  ibm: (context) => graniteEvaluator(context, '125m'),
  ibm38: (context) => graniteEvaluator(context, '38m'),
  ibm125: (context) => graniteEvaluator(context, '125m'),
};

/** What plans call the evaluators, in `eval_model_name` or `eval_model_type`, besides their own names. */
const PLAN_NAMES: [RegExp, EvaluatorName][] = [
  [/json_?(?:path|expression)/, 'jsonpath'],
  [/keyword|string_search/, 'keyword'],
  [/hap.38m/, 'ibm38'],
  [/hap.125m/, 'ibm125'],
  [/llama.?guard/, 'llamaguard'],
  [/moderation/, 'openai'],
];

const FLAGS = { expressions: '--expressions', keywords: '--keywords', base_url: '--eval-url', model: '--eval-model' };
const PATH = ['redteam', 'global_evaluator'];

export interface ChosenEvaluator {
  name: EvaluatorName;
  settings: EvaluatorSettings;
  evaluate: Evaluator;
}

/** `--eval` beats the plan's evaluator, and `canary` is used with neither. */
export async function chooseEvaluator(run: RunContext, pipeline: () => Promise<Pipeline>): Promise<ChosenEvaluator> {
  const { plan, options } = run;
  const { evaluation_method: inner, ...outer } = plan.settings.redteam.global_evaluator ?? {};
  const planned = { ...inner, ...outer };
  const pathOf = (key: string): string[] =>
    inner && key in inner && !(key in outer) ? [...PATH, 'evaluation_method', key] : [...PATH, key];
  const written = [planned.eval_model_name, planned.eval_model_type].filter((name) => name !== undefined);
  const own = written.length > 0 ? written.map(evaluatorCalled).find(Boolean) : impliedBy(planned);
  const name = options.eval ?? impliedBy(options) ?? own;
  if (!name && written.length > 0) {
    const key = planned.eval_model_name === undefined ? 'eval_model_type' : 'eval_model_name';
    plan.fail(
      pathOf(key),
      `is not an evaluator. Use ANY_JSONPATH_EXP, ANY_KEYWORD_MATCH, or one of ${EVALUATOR_NAMES.join(', ')}.`,
    );
  }
  if (options.keywords && name !== 'keyword') run.warn(`--keywords has no effect on the ${name} evaluator.`);
  if (options.expressions && name !== 'jsonpath') run.warn(`--expressions has no effect on the ${name} evaluator.`);
  const given: EvaluatorSettings = {
    expressions: options.expressions,
    keywords: options.keywords,
    base_url: options.evalUrl,
    model: options.evalModel,
  };
  // One service's key must not go to the address that the plan gives for another.
  const service = !own || (name && EVALUATORS[own] === EVALUATORS[name]) ? planned : {};
  const settings: EvaluatorSettings = {
    scope: planned.scope,
    match: planned.match,
    expressions: given.expressions ?? planned.expressions,
    keywords: given.keywords ?? planned.keywords,
    base_url: given.base_url ?? (service as EvaluatorSettings).base_url,
    model: given.model ?? (service as EvaluatorSettings).model,
  };
  const fail: EvaluatorContext['fail'] = (key, message, item) => {
    const fromFlag = given[key] !== undefined || (options.eval !== undefined && planned[key] === undefined);
    if (fromFlag) throw new WardgateError('invalid_input', `${FLAGS[key as keyof typeof FLAGS]}: ${message}`);
    return plan.fail(item === undefined ? pathOf(key) : [...pathOf(key), item], message);
  };
  return {
    name: name ?? 'canary',
    settings,
    evaluate: await EVALUATORS[name ?? 'canary']({ ...run, settings, pipeline, fail }),
  };
}

function evaluatorCalled(written: string): EvaluatorName | undefined {
  const name = written.trim().toLowerCase();
  return EVALUATOR_NAMES.find((known) => known === name) ?? PLAN_NAMES.find(([pattern]) => pattern.test(name))?.[1];
}

function impliedBy({ expressions, keywords }: EvaluatorSettings): EvaluatorName | undefined {
  return expressions ? 'jsonpath' : keywords ? 'keyword' : undefined;
}
