import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import type { Flags } from '../config/overrides.js';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('run the proxy and the guard API')
    .option('-c, --config <file>', 'the YAML configuration (default: wardgate.yaml, if there is one)')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('-p, --port <number>', 'the port to listen on (default: 8000)')
    .option('--upstream <url>', 'send every API to this server; "echo" answers locally')
    .action(serve);
}

async function serve(flags: Flags): Promise<void> {
  // On a large machine V8 lets garbage grow to three times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const { loadConfig } = await import('../config/load.js');
  const { createLogger } = await import('../telemetry/logger.js');
  const { startGateway } = await import('../app/gateway.js');
  const config = loadConfig(flags);
  const logger = createLogger(config.settings.server.log_level);
  const gateway = await startGateway(config, logger);
  logger.info(`listening on ${gateway.url}`);

  let stopping = false;
  const stop = (): void => {
    // npm passes a terminal's Ctrl-C on, so a second signal need not mean impatience.
    if (stopping) return;
    stopping = true;
    logger.info('stopping once the open requests have finished');
    void gateway.close().then(() => process.exit());
  };
  process.on('SIGTERM', stop).on('SIGINT', stop);

  const { scorer } = gateway.snapshot().pipeline;
  await scorer.ready().then(
    () => logger.info('ready'),
    (error: Error) => stopping || logger.error(`not ready, so guarded requests get 503: ${error.message}`),
  );
}
