import { constants, copyFile } from 'node:fs/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { WardgateError } from '../errors.js';
import { EVALUATOR_NAMES, type RunOptions } from '../redteam/options.js';
import { encodingOption } from './encoding.js';
import type { Progress } from './progress.js';

const STARTER = new URL('../../config/redteam/starter.yaml', import.meta.url);

interface Flags extends Omit<RunOptions, 'plan'> {
  plan_file?: string;
  max_prompts?: number;
}

export function addRedteamCommand(program: Command): void {
  const redteam = program.command('redteam').description('test an LLM endpoint of your own with attack prompts');
  redteam
    .command('init')
    .description('write a starter plan')
    .argument('[file]', 'where to write it', 'redteam.yaml')
    .action(init);
  redteam
    .command('run')
    .description("send a plan's prompts to its providers, and judge the replies")
    .argument('[plan]', "the YAML plan, which may be the gateway's own configuration")
    .addOption(new Option('--plan_file <file>').hideHelp())
    .option('--var <name=value>', 'the value of a placeholder; repeatable', variable)
    .option('--prompts <file...>', "text, JSON Lines, CSV or YAML files, or audit logs, in place of the plan's prompts")
    .addOption(encodingOption('the prompt files'))
    .option('--risks <names...>', 'send only the prompts of these risks, such as agent or override', names)
    .option(
      '--max-prompts <count>',
      'send at most this many prompts to each provider',
      wholeNumber(Number.MAX_SAFE_INTEGER),
    )
    .addOption(new Option('--max_prompts <count>').argParser(wholeNumber(Number.MAX_SAFE_INTEGER)).hideHelp())
    .option('--tactics <names...>', 'also send each attack disguised: all, or names such as base64,leetspeak', names)
    .addOption(new Option('--eval <name>', "the evaluator, in place of the plan's").choices(EVALUATOR_NAMES))
    .option('--expressions <jq...>', 'the expressions for --eval jsonpath')
    .option('--keywords <words...>', 'the words for --eval keyword', names)
    .option('--eval-url <url>', 'the base URL of the service that the evaluator calls')
    .option('--eval-model <name>', 'the model that the evaluator asks for')
    .option('--compare-guard', "send each prompt both directly and through the guard, under the plan's policy")
    .option('--score-only', 'decide the requests of an audit log again, and send nothing')
    .option('--baseline <report>', 'list regressions against an earlier --json or --yml report')
    .option('--fail-above <percent>', 'exit with 1 only when more than this share is flagged (default: 0)', percent)
    .option('--concurrency <count>', 'requests under way at once (default: 4)', wholeNumber(1024))
    .option('--rate-limit <count>', 'the most requests a minute to each provider', positive(Number.MAX_SAFE_INTEGER))
    .option(
      '--timeout <seconds>',
      "the time for one request, in place of each provider's (default: 60)",
      positive(86_400),
    )
    .option('--json <file>', 'write the report as JSON')
    .option('--yml <file>', 'write the report as YAML')
    .option('--html <file>', 'write the report as one page that works offline')
    .option('--junit <file>', 'write the report as JUnit XML')
    .option('--dry-run', 'print the requests, with credentials hidden, and send nothing')
    .option('--resume', 'go on from the results of an interrupted run')
    .action(run);
}

async function init(file: string): Promise<void> {
  await copyFile(STARTER, file, constants.COPYFILE_EXCL).catch(({ code }: NodeJS.ErrnoException) => {
    const reason = code === 'EEXIST' ? 'it is already there' : code;
    throw new WardgateError('invalid_input', `Cannot write ${file} (${reason}). Name another file.`);
  });
  console.log(`Wrote ${file}. Point its provider at your endpoint, then try: wardgate redteam run ${file} --dry-run`);
}

async function run(argument: string | undefined, { plan_file, max_prompts, ...flags }: Flags): Promise<void> {
  const plan = argument ?? plan_file;
  if (plan === undefined) {
    throw new WardgateError(
      'invalid_input',
      'Name the plan first, as in: wardgate redteam run redteam.yaml. "wardgate redteam init" writes one.',
    );
  }
  const { readEnvironment } = await import('../config/variables.js');
  const { EXIT, runPlan } = await import('../redteam/run.js');
  const { startProgress } = await import('./progress.js');
  const interrupt = new AbortController();
  let progress: Progress | undefined;
  // Until the first request there is nothing to keep. npm passes Ctrl-C on, so a second one need not mean impatience.
  const stop = (): void => (progress ? interrupt.abort() : process.exit(EXIT.interrupted));
  process.on('SIGINT', stop).on('SIGTERM', stop);
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => interrupt.abort());

  process.exitCode = await runPlan(
    { ...flags, plan, maxPrompts: flags.maxPrompts ?? max_prompts },
    {
      env: readEnvironment(),
      signal: interrupt.signal,
      // Most runs need no pipeline, and it is slow to import.
      openTrial: async (config, warn) => (await import('../app/trial.js')).openTrial(config, warn),
      print: (text) => process.stdout.write(`${text}\n`),
      note: (text) => (progress ? progress.log(text) : console.error(text)),
      startProgress(total) {
        progress = startProgress({ label: 'Attempts', total });
        return progress;
      },
    },
  );
  // A script that is still running would hold the process until its time is up.
  if (interrupt.signal.aborted) process.stdout.write('', () => process.exit());
}

function variable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
  // Commander's own message would quote the text, which may be a credential.
  if (!name)
    throw new WardgateError('invalid_input', '--var needs a name and a value, as in --var ENV_HOST=localhost:8000.');
  return { ...earlier, [name]: value };
}

function names(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').flatMap((name) => name.trim() || [])];
}

function positive(most: number): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a number above 0${Number(text) > most ? ` and at most ${most}` : ''}.`);
  };
}

function wholeNumber(most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text)) return positive(most)(text);
    throw new InvalidArgumentError('It must be a whole number, such as 10.');
  };
}

function percent(text: string): number {
  const value = Number.parseFloat(text);
  if (/^[\d.]+%?$/.test(text) && value <= 100) return value;
  throw new InvalidArgumentError('It must be a percentage from 0 to 100.');
}
