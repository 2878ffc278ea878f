import { type Command, InvalidArgumentError } from 'commander';
import { itemsOf } from './ask.js';
import type { ReviewFlags } from './review-steps.js';
import { CONFIG_HELP } from './scoring.js';

export function addReviewCommand(program: Command): void {
  program
    .command('review')
    .description("group what the audit log flagged, and trust your application's own passages")
    .argument('[logs...]', 'audit logs, each with its rotated files (default: audit.path)')
    .option('--trust <ids>', 'trust the passages with these ids, separated by commas', parseIds)
    .option('--dry-run', 'show what a pick would change, and write nothing')
    .option('--file <file>', 'the list to add to (default: the trusted.yaml that guard.trusted names)')
    .option('--tenant <name>', "list only the passages in this gateway key's requests")
    .option('--top <count>', 'how many passages to list', parseCount, 20)
    .option('--json', 'print the result as JSON, and ask nothing')
    .option('-c, --config <file>', CONFIG_HELP)
    .action(async (logs: string[], flags: ReviewFlags) => {
      const { review } = await import('./review-steps.js');
      await review(logs, flags);
    });
}

function parseIds(list: string, earlier: string[] = []): string[] {
  if (itemsOf(list).length > 0) return [...earlier, ...itemsOf(list)];
  throw new InvalidArgumentError('Give the ids that review lists.');
}

function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError('Give a whole number, such as 50.');
}
