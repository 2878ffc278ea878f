import type { Command } from 'commander';
import { WardgateError } from '../errors.js';
import { describeUnread, openDocuments } from './documents.js';
import { addScoringOptions, type ScoringFlags, withJudge } from './scoring.js';

interface ScanFlags extends ScoringFlags {
  text?: string[];
}

export function addScanCommand(program: Command): void {
  const command = program
    .command('scan')
    .description('score text, files or standard input for prompt injection')
    .argument('[inputs...]', 'quoted text, files or folders; none, or -, reads standard input')
    .option('--text <text>', 'text that is never taken for a path; can be repeated', (text, texts: string[] = []) => [
      ...texts,
      text,
    ])
    .option('--json', 'print a line of JSON for each input');
  addScoringOptions(command, 'whose text it is; a PDF or Office file is a document unless you say otherwise')
    .addHelpText('after', '\nExit code: 0 all safe, 1 something flagged, 2 something could not be scanned.')
    .action(scan);
}

async function scan(args: string[], flags: ScanFlags, command: Command): Promise<void> {
  const { findInputs } = await import('../evaluation/scan-inputs.js');
  const { describeScan, scanToJson } = await import('../evaluation/scan-result.js');
  const { printable } = await import('../evaluation/terminal.js');
  const piped = args.length === 0 && !flags.text;
  if (piped && process.stdin.isTTY) {
    throw new WardgateError('invalid_input', 'Give a text or a file, or pipe one in: wardgate scan "Hello there"');
  }
  const documents = await openDocuments(flags);
  const reading = { encoding: flags.encoding, readDocument: documents.read };
  const inputs = findInputs(piped ? ['-'] : args, flags.text ?? [], reading);
  const documentSource = command.getOptionValueSource('source') === 'default' ? 'document' : flags.source;
  const counts = { safe: 0, flagged: 0, skipped: 0, unreadable: 0 };

  // Every worker loads the model, which takes longer than scoring one text.
  await withJudge(flags, { workers: inputs.length === 1 ? 1 : undefined }, async (judge) => {
    for (const { name, read } of inputs) {
      const input = await read().catch((error: Error) => error);
      if (!input || input instanceof Error) {
        counts[input ? 'unreadable' : 'skipped']++;
        console.error(
          printable(
            input?.message ??
              `${name}: skipped, as it is not text (for UTF-16 without a byte order mark, give --encoding)`,
          ),
        );
        continue;
      }
      const { text, unreadParts } = input;
      const source = unreadParts === undefined ? flags.source : documentSource;
      if (unreadParts) console.error(`${printable(name)}: ${describeUnread(unreadParts)} not scanned.`);
      // A failed command earlier in a pipe leaves nothing, which must not pass for safe text unremarked.
      if (text === '') console.error(`${printable(name)} is empty.`);
      const verdict = await judge(text, source);
      counts[verdict.isSafe ? 'safe' : 'flagged']++;
      console.log(flags.json ? scanToJson(name, input, verdict, source) : describeScan(name, text, verdict));
    }
  }).finally(documents.close);
  if (inputs.length > 1 && !flags.json) {
    const shown = Object.entries(counts).filter(([name, count]) => count > 0 || name === 'flagged');
    console.log(`\n${shown.map(([name, count]) => `${count} ${name}`).join(', ')}`);
  }
  process.exitCode = counts.unreadable > 0 ? 2 : Number(counts.flagged > 0);
}
