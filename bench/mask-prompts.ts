/**
 * The share of harmless prompts that masking changes.
 * Usage: tsx bench/mask-prompts.ts FILE..., where each FILE is .jsonl with rows of {text}.
 */
import { basename } from 'node:path';
import { newMasker, percent, readRows, requiredArgument } from './mask-support.js';

requiredArgument('tsx bench/mask-prompts.ts FILE...');
const masker = newMasker();
for (const path of process.argv.slice(2)) {
  const rows = readRows(path);
  let changed = 0;
  for (const { text } of rows) {
    const [masked] = await masker.conversation({ scope: 'bench' }).mask([{ text }]);
    if (masked.text !== text) changed++;
  }
  console.log(`${basename(path)}: ${changed} of ${rows.length} changed, ${percent(changed, rows.length)}%`);
}
await masker.close();
