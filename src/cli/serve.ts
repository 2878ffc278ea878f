import type { Command } from 'commander';
import type { SettingsWatcher } from '../app/watch.js';
import type { Flags } from '../config/overrides.js';
import { WardgateError } from '../errors.js';
import { tuneEngine } from './tune-engine.js';
import { takeWarnings } from './warnings.js';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('run the proxy and the guard API')
    .option('-c, --config <file>', 'the YAML configuration (default: wardgate.yaml, if there is one)')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('-p, --port <number>', 'the port to listen on (default: 8000)')
    .option('--upstream <url>', 'send every API to this server; "echo" answers locally')
    .option('--watch', 'reload the settings when their files change, as SIGHUP does')
    .action(serve);
}

async function serve({ watch, ...flags }: Flags & { watch?: boolean }): Promise<void> {
  // SIGHUP ends a process that does not listen for it, so one that comes during start-up is kept for later.
  let reloadIsDue = false;
  let onHangUp = (): unknown => (reloadIsDue = true);
  process.on('SIGHUP', () => onHangUp());
  const logWarningsTo = takeWarnings();
  tuneEngine();
  const { configPathOf, loadConfig } = await import('../config/load.js');
  const { createLogger } = await import('../telemetry/logger.js');
  const { startGateway } = await import('../app/gateway.js');
  const load = (): ReturnType<typeof loadConfig> => {
    // Once found, the file is required: a wardgate.yaml that goes missing must not mean the defaults.
    flags.config = configPathOf(flags);
    return loadConfig(flags);
  };
  const watcher = watch ? await openWatcher(configPathOf(flags), flags) : undefined;
  const config = load();
  const logger = createLogger(config.settings.server.log_level);
  logWarningsTo(logger);
  const gateway = await startGateway(config, logger);
  logger.info(`listening on ${gateway.url}`);

  const stopping = new AbortController();
  const stop = (): void => {
    // npm passes a terminal's Ctrl-C on, so a second signal need not mean impatience.
    if (stopping.signal.aborted) return;
    stopping.abort();
    logger.info('stopping once the open requests have finished');
    void gateway.close().then(() => process.exit());
  };
  process.on('SIGTERM', stop).on('SIGINT', stop);

  const reload = async (): Promise<unknown> => stopping.signal.aborted || gateway.reload(load);
  onHangUp = reload;
  if (reloadIsDue) void reload();
  void watcher?.follow(reload, stopping.signal);

  const { scorer } = gateway.snapshot().pipeline;
  await scorer.ready().then(
    () => logger.info('ready'),
    (error: Error) =>
      stopping.signal.aborted || logger.error(`not ready, so guarded requests get 503: ${error.message}`),
  );
}

async function openWatcher(path: string | undefined, flags: Flags): Promise<SettingsWatcher> {
  if (path === undefined) {
    throw new WardgateError('invalid_config', '--watch needs a file. Name one with --config, or write wardgate.yaml.');
  }
  const { SettingsWatcher } = await import('../app/watch.js');
  return SettingsWatcher.open(path, flags);
}
