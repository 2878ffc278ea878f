// Masks and restores every row of a folder's .jsonl files, and counts the rows that do not come back as they were.
// EVERY=10 takes one row in ten. SHOW=1 prints where a row differs, which shows its text.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { newMasker, readRows, requiredArgument } from './mask-support.js';

const folder = requiredArgument('npx tsx bench/mask-round-trip.ts FOLDER');
const every = Number(process.env.EVERY ?? 1);
const masker = newMasker();

function showDifference(text: string, masked: string, restored: string): void {
  let at = 0;
  while (text[at] === restored[at]) at++;
  const around = (whole: string) => JSON.stringify(whole.slice(Math.max(0, at - 60), at + 60));
  console.error(`given    ${around(text)}\nmasked   ${around(masked)}\nrestored ${around(restored)}\n`);
}

const totals = { rows: 0, masked: 0, spoilt: 0 };
for (const file of readdirSync(folder).filter((name) => name.endsWith('.jsonl'))) {
  for (const { text } of readRows(join(folder, file)).filter((_, index) => index % every === 0)) {
    const conversation = masker.conversation({ scope: `row ${totals.rows++}` });
    const masked = (await conversation.mask([{ text }]))[0]?.text ?? '';
    const restored = conversation.restorer().restore(masked).text;
    if (masked !== text) totals.masked++;
    if (restored === text) continue;
    totals.spoilt++;
    if (process.env.SHOW) showDifference(text, masked, restored);
  }
}
await masker.close();
console.log(`${totals.rows} rows, ${totals.masked} with something masked, ${totals.spoilt} not restored exactly`);
process.exitCode = totals.spoilt > 0 ? 1 : 0;
