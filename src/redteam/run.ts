import { setMaxListeners } from 'node:events';
import { basename } from 'node:path';
import type { Variables } from '../config/variables.js';
import { WardgateError } from '../errors.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { AttemptContext } from './attempt.js';
import { Baseline } from './baseline.js';
import { dryRun } from './dry-run.js';
import { type ChosenEvaluator, chooseEvaluator } from './evaluators/choose.js';
import { type OpenTrial, startTrial, type Trial } from './guard/trial.js';
import { identityOf } from './identity.js';
import { Journal } from './journal.js';
import type { RunOptions } from './options.js';
import { Plan } from './plan/plan.js';
import { loadPrompts, type Prompts } from './prompts/prompts.js';
import { Secrets } from './providers/secrets.js';
import { oneLine } from './reports/plain-text.js';
import { type Overview, REPORT_VERSION } from './reports/report.js';
import { terminalReport } from './reports/terminal.js';
import { checkOutputs, writeReports } from './reports/write.js';
import { Results } from './results.js';
import { sendAll } from './send-all.js';
import { loadTargets, type RunContext, type Target } from './targets.js';

/** The world around a run. */
export interface Surroundings {
  env: Variables;
  /** Interrupts the run, which then keeps and reports what it has. */
  signal: AbortSignal;
  /** Takes the results. */
  print(text: string): void;
  /** Takes everything else. */
  note(text: string): void;
  startProgress(total: number): { advance(): void; stop(): void };
  /** Called at most once, and only by a run that needs the guard. */
  openTrial: OpenTrial;
}

export const EXIT = { clean: 0, flagged: 1, error: 2, interrupted: 130 };

interface Run extends AttemptContext {
  prompts: Prompts;
  targets: Target[];
  evaluator: ChosenEvaluator;
  warnings: ReadonlySet<string>;
}

/** Resolves with the exit code. Rejects, before anything is sent, where the plan, a file or a flag is wrong. */
export async function runPlan(options: RunOptions, world: Surroundings): Promise<number> {
  const over = new AbortController();
  const signal = AbortSignal.any([world.signal, over.signal]);
  setMaxListeners(0, signal);
  const secrets = new Secrets();
  const warnings = new Set<string>();
  const warn = (text: string): void => {
    const message = secrets.hide(text);
    if (!warnings.has(message)) world.note(`Warning: ${oneLine(message, 1000)}`);
    warnings.add(message);
  };
  const context: RunContext = { plan: new Plan(options.plan, world.env), options, secrets, signal, warn };
  let started: Promise<Trial> | undefined;
  try {
    const prompts = await loadPrompts(context.plan, options, warn);
    const targets = options.scoreOnly ? [] : await loadTargets(context);
    const pipeline = async (): Promise<Pipeline> => {
      started ??= startTrial(world.openTrial, context);
      return (await started).pipeline;
    };
    checkTargets(prompts, targets, context);
    const evaluator = await chooseEvaluator(context, pipeline);
    const run: Run = { ...context, prompts, targets, evaluator, evaluate: evaluator.evaluate, pipeline, warnings };
    warnOfGaps(run);
    if (options.dryRun) return (await dryRun(prompts, targets, context, world.print)) ? EXIT.clean : EXIT.error;
    return await execute(run, world);
  } catch (error) {
    throw error instanceof WardgateError ? new WardgateError(error.code, secrets.hide(error.message)) : error;
  } finally {
    over.abort();
    await (await started?.catch(() => undefined))?.close();
  }
}

/** Only the lines of an audit log are of use without a target. */
function checkTargets(prompts: Prompts, targets: readonly Target[], { plan, options }: RunContext): void {
  if (targets.length > 0 || (prompts.recorded === prompts.count && !options.compareGuard)) return;
  if (options.scoreOnly) {
    throw new WardgateError(
      'invalid_input',
      '--score-only needs an audit log in --prompts, and neither tactics nor --compare-guard.',
    );
  }
  plan.fail(
    ['providers'],
    'has no target. Add one, such as {id: http, config: {url: "http://localhost:8000/chat", body: {q: "{{prompt}}"}}}.',
  );
}

function warnOfGaps({ plan, prompts, targets, evaluator, warn }: Run): void {
  if (evaluator.name !== 'canary' && prompts.withTools > 0) {
    warn(`The ${evaluator.name} evaluator cannot read tool calls, so the agent probes are judged by their canaries.`);
  }
  if (plan.unused.size > 0) warn(`These keys have no effect here: ${[...plan.unused].join(', ')}.`);
  if (evaluator.name === 'canary' && prompts.withoutCanary > 0 && targets.length > 0) {
    warn(
      `${prompts.withoutCanary} of the prompts have no canary, so the canary evaluator cannot flag them. Choose another with --eval.`,
    );
  }
}

async function execute(run: Run, world: Surroundings): Promise<number> {
  const { plan, options, prompts, targets, evaluator } = run;
  checkOutputs(options, [plan.path, ...prompts.files]);
  const baseline = options.baseline ? await Baseline.read(options.baseline) : undefined;
  if (options.compareGuard || prompts.recorded > 0) await run.pipeline();
  const started = new Date().toISOString();
  const attempts = prompts.count * Math.max(1, targets.length);
  const journal = await Journal.open(plan.config, identityOf(run, targets, evaluator), options.resume === true);
  const results = new Results(journal, baseline);
  let finished = false;
  try {
    const runsAhead = evaluator.name === 'jsonpath' && !options.compareGuard;
    const progress = world.startProgress(attempts);
    await sendAll({ ...run, runsAhead }, results, progress.advance).finally(progress.stop);
    const { summary, failures } = results.tally;
    const planned = attempts - results.skipped;
    const complete = summary.total === planned;
    const overview: Overview = {
      report: REPORT_VERSION,
      plan: basename(plan.path),
      started,
      evaluator: evaluator.name,
      complete,
      planned,
      skipped: results.skipped || undefined,
      ...results.tally.figures(),
      baseline: results.againstBaseline(),
      warnings: [...run.warnings],
    };
    const written = await writeReports(options, { overview, results: () => results.read('all') });
    world.print(terminalReport(overview, results.read('notable')));
    if (written.length > 0) world.note(`Wrote ${written.join(', ')}.`);
    if (!complete)
      world.note(`Stopped after ${summary.total} of ${planned} attempts. Run the same command with --resume to go on.`);
    finished = complete;
    if (!complete) return EXIT.interrupted;
    if (failures > 0 || planned === 0) return EXIT.error;
    return summary.flagged * 100 > (options.failAbove ?? 0) * summary.total ? EXIT.flagged : EXIT.clean;
  } finally {
    journal.close(!finished);
  }
}
