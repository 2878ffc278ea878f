import type { Config } from '../config/load.js';
import { checkModelNames } from '../config/model-names.js';
import { policiesOf } from '../config/policies.js';
import { WardgateError } from '../errors.js';
import { describeCause } from '../telemetry/logger.js';
import type { ReloadResult } from '../telemetry/metrics.js';
import type { Resources } from './resources.js';
import { keepFixedSettings, needingRestart } from './restart-settings.js';

/** Calls `load` when its turn comes. Never rejects: the outcome goes to the log and the metrics. */
export type Reload = (load: () => Config) => Promise<ReloadResult>;

/** `apply` puts checked settings into effect, or throws and changes nothing. */
export function createReload(started: Config, resources: Resources, apply: (config: Config) => Promise<void>): Reload {
  const { logger, metrics } = resources.telemetry;
  let running = started;
  let lastTurn: Promise<unknown> = Promise.resolve();

  async function attempt(load: () => Config): Promise<void> {
    const loaded = load();
    refuseEmptied(running, loaded);
    const names = needingRestart(started, loaded);
    if (names.length > 0) {
      logger.warn({ needs_restart: names }, `these keep their old values until a restart: ${names.join(', ')}`);
    }
    const config = keepFixedSettings(started, loaded);
    await testModels(running, config, resources);
    await apply(config);
    running = config;
    const level = config.settings.server.log_level;
    if (level !== logger.level) logger.level = level;
    logger.info('settings reloaded');
  }

  function report(error: unknown): ReloadResult {
    const known = error instanceof WardgateError;
    const result = !known ? 'internal_error' : error.code === 'model_unavailable' ? error.code : 'invalid_config';
    logger.error(
      { error: result, cause: known ? undefined : describeCause(error) },
      `reload failed, so the old settings stay: ${known ? error.message : 'an unexpected error'}`,
    );
    return result;
  }

  return function reload(load) {
    const turn = lastTurn.then(async () => {
      const result = await attempt(load).then(() => 'ok' as const, report);
      metrics.countReload(result);
      return result;
    });
    lastTurn = turn;
    return turn;
  };
}

/** A file is empty for a moment while it is written. That is valid, and would mean no keys and the official hosts. */
function refuseEmptied(running: Config, { source }: Config): void {
  if (Object.keys(source.data).length > 0 || Object.keys(running.source.data).length === 0) return;
  throw new WardgateError(
    'invalid_config',
    `${source.file.name} holds no setting, so it may be half written. To run on the defaults, restart.`,
  );
}

/** Stricter than start-up, which waits or falls back where a model is missing: here there are settings that work. */
async function testModels(running: Config, next: Config, { detector, selfTests }: Resources): Promise<void> {
  checkModelNames(next, detector);
  const inUse = modelsOf(running);
  const defaultModel = next.settings.guard.model;
  for (const model of modelsOf(next)) {
    const standing = standingOf(model, detector);
    const becomesDefault = model === defaultModel && model !== running.settings.guard.model;
    // A model that is missing already must not hold up another change, such as revoking a key.
    if (inUse.has(model) && (standing === 'falls back' || (standing === 'missing' && !becomesDefault))) continue;
    await selfTests.runAgain(model);
  }
}

function modelsOf({ settings }: Config): Set<string> {
  return new Set(policiesOf(settings).flatMap(({ policy }) => policy?.model ?? []));
}

function standingOf(model: string, detector: Resources['detector']): 'installed' | 'falls back' | 'missing' {
  try {
    return detector.resolve(model).name === model ? 'installed' : 'falls back';
  } catch (error) {
    if (error instanceof WardgateError && error.code === 'model_unavailable') return 'missing';
    throw error;
  }
}
