import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ModelSettings } from '../detect/settings.js';
import { SOURCES, type Source } from '../detect/types.js';
import { WardgateError } from '../errors.js';
import type { Verdict } from '../pipeline/verdict.js';
import type { EncodingFlag } from '../text-file.js';
import { encodingOption } from './encoding.js';

export interface ScoringFlags extends EncodingFlag {
  config?: string;
  model?: string;
  threshold?: number;
  source: Source;
  json?: boolean;
}

export const CONFIG_HELP = 'the YAML configuration (default: wardgate.yaml, if there is one)';

/** The options that `scan` and `eval` share. */
export function addScoringOptions(command: Command, sourceHelp: string): Command {
  return command
    .addOption(new Option('-s, --source <source>', sourceHelp).choices(SOURCES).default('user'))
    .option('-m, --model <name>', 'the model (default: guard.model, or builtin)')
    .option('-t, --threshold <number>', 'flag scores above this (default: the configured one, or 0.8)', parseThreshold)
    .addOption(encodingOption('the input files'))
    .option('-c, --config <file>', CONFIG_HELP);
}

function parseThreshold(text: string): number {
  const threshold = text.trim() === '' ? Number.NaN : Number(text);
  if (threshold >= 0 && threshold <= 1) return threshold;
  throw new InvalidArgumentError('Give a number from 0 to 1, such as 0.8.');
}

export type Judge = (text: string, source: Source) => Promise<Verdict>;

/** Lends `use` the gateway's own scorer. `fallback` overrides the configuration; `workers` is only a default. */
export async function withJudge<Result>(
  flags: ScoringFlags,
  { fallback, workers }: Partial<ModelSettings>,
  use: (judge: Judge) => Promise<Result>,
): Promise<Result> {
  const { loadConfig } = await import('../config/load.js');
  const { createDetector } = await import('../detect/detector.js');
  const { Scorer } = await import('../pipeline/scorer.js');
  const { settings, cacheDir } = loadConfig({ config: flags.config });
  const detector = createDetector({
    settings: {
      ...settings.models,
      fallback: fallback ?? settings.models.fallback,
      workers: settings.models.workers ?? workers,
      // A command sends only a few texts at a time, and has nobody to retry for it.
      max_queued_characters: Number.POSITIVE_INFINITY,
    },
    cacheDir,
    cacheTtl: settings.cache_ttl,
    warn: (message) => console.error(message),
  });
  try {
    const scorer = new Scorer(detector, { ...settings.guard, model: flags.model ?? settings.guard.model });
    await scorer.ready().catch((error: unknown) => {
      if (!(error instanceof WardgateError) || error.code !== 'unknown_model') throw error;
      throw new WardgateError(error.code, error.message.replace('"model"', flags.model ? '--model' : 'guard.model'));
    });
    return await use((text, source) => scorer.evaluate(text, { source, threshold: flags.threshold }));
  } finally {
    await detector.close();
  }
}
