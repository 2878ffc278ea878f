import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { WardgateError } from '../errors.js';
import { startProgress } from './progress.js';
import { addScoringOptions, type ScoringFlags, withJudge } from './scoring.js';

interface EvalFlags extends ScoringFlags {
  budget: number;
  html: string | false;
  mistakes?: boolean;
}

export function addEvalCommand(program: Command): void {
  const command = program
    .command('eval')
    .description('measure a model on labelled text, and recommend a threshold')
    .argument(
      '<files...>',
      'JSON Lines or CSV with text and label, and optionally kind and source; - is standard input',
    )
    .addOption(
      new Option('-b, --budget <share>', 'the false alarms that you can accept')
        .argParser(parseBudget)
        .default(0.01, '1%'),
    )
    .option('--html <file>', 'where to plot the curve', parsePage, 'wardgate-eval.html')
    .option('--no-html', 'write no plot')
    .option('--mistakes', 'list the file and line of each miss and false alarm')
    .option('--json', 'print the figures as JSON');
  addScoringOptions(command, 'whose text it is, in rows without a kind').action(evaluate);
}

function parseBudget(text: string): number {
  const [, number, percent] = /^\s*(\d*\.?\d+)\s*(%?)\s*$/.exec(text) ?? [];
  const budget = Number(percent ? `${number}e-2` : number);
  // A bare 0.5 is far likelier a percentage without its sign than a wish to block half of all traffic.
  if (budget < (percent ? 1 : 0.5)) return budget;
  throw new InvalidArgumentError('Give a percentage below 100 with its sign, such as 0.5%, or a share such as 0.005.');
}

/** `--html *.csv` would otherwise write over the first data file. */
function parsePage(path: string): string {
  if (/\.html?$/i.test(path)) return path;
  throw new InvalidArgumentError('Give a name that ends in .html.');
}

async function evaluate(paths: string[], flags: EvalFlags): Promise<void> {
  const { readExamples } = await import('../evaluation/examples.js');
  const { scoreExamples, summarise } = await import('../evaluation/evaluate.js');
  const { toJson, toText } = await import('../evaluation/report.js');
  const { toHtml } = await import('../evaluation/html-report.js');
  const { examples, systemRows, totals } = await readExamples(paths, flags.source, flags);
  for (const place of totals) console.error(`${place}: This row holds totals, and is left out.`);
  // Figures for a model that merely stood in would mislead.
  const run = await withJudge(flags, { fallback: 'none' }, (judge) => {
    const progress = startProgress({ label: 'Scoring', total: examples.length });
    return scoreExamples(examples, judge, progress.advance).finally(progress.stop);
  });
  const evaluation = summarise(run, flags.budget, systemRows);
  console.log((flags.json ? toJson : toText)(evaluation, flags.mistakes === true));
  if (flags.html) await writePage(flags.html, toHtml(evaluation));
}

async function writePage(path: string, html: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, html);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new WardgateError('invalid_input', `Cannot write ${path} (${code}). Name another file with --html.`, {
      cause,
    });
  }
  console.error(`The curve is in ${path}.`);
}
