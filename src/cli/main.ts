#!/usr/bin/env node
import { Command } from 'commander';
import { WardgateError } from '../errors.js';
import { VERSION } from '../version.js';
import { addConfigCommand } from './config.js';
import { addEvalCommand } from './eval.js';
import { addInitCommand } from './init.js';
import { addMaskCommands } from './mask.js';
import { addModelsCommand } from './models.js';
import { addRedteamCommand } from './redteam.js';
import { addReviewCommand } from './review.js';
import { addScanCommand } from './scan.js';
import { addServeCommand } from './serve.js';

const program = new Command('wardgate')
  .description('Masks secrets and personal data in LLM traffic, and blocks prompt injection.')
  .version(VERSION)
  .showHelpAfterError('Add --help to see the options.')
  // Exit code 1 is for findings, so that a script can tell them from a mistake.
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

// Each command imports its own parts when it runs, so that none slows the others' start.
addInitCommand(program);
addServeCommand(program);
addReviewCommand(program);
addConfigCommand(program);
addMaskCommands(program);
addScanCommand(program);
addEvalCommand(program);
addModelsCommand(program);
addRedteamCommand(program);

// A reader such as `head` may leave early. The command still ends with its own exit code.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof WardgateError ? error.message : error);
  process.exitCode = 2;
}
