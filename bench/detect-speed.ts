// builtin beside a 6-layer int8 MiniLM that reads everything, in processor time on uncached text.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { openOnnx } from '../src/detect/onnx.js';
import type { Source } from '../src/detect/types.js';
import { Budget } from '../src/fair/budget.js';
import { commandLine, joinedTexts, LONG_TEXT, openDetector, percent, readRows, sample } from './detect-support.js';

const [miniLm, promptFolder = '', proseFolder = ''] = commandLine(
  'bench/detect-speed.ts MINILM_FOLDER FOLDER_WITH_PROMPTS FOLDER_WITH_DOCUMENTS',
  3,
);
const { session, Tensor } = await openOnnx(join(miniLm, 'onnx/model_quantized.onnx'), 'cpu');
const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(miniLm, 'tokenizer.json'), 'utf8')), {});
const detector = await openDetector({ workers: 1, cache_size: 100_000 });

/** Windows of 256 tokens that do not even overlap, which flatters the baseline. */
async function readWithMiniLm(text: string): Promise<void> {
  const ids: number[] = tokenizer.encode(text).ids;
  for (let start = 0; start < ids.length; start += 256) {
    const window = BigInt64Array.from(ids.slice(start, start + 256), BigInt);
    const tensor = (values: BigInt64Array) => new Tensor('int64', values, [1, window.length]);
    await session.run({
      input_ids: tensor(window),
      attention_mask: tensor(window.map(() => 1n)),
      token_type_ids: tensor(window.map(() => 0n)),
    });
  }
}

async function millisecondsEach<Item>(items: Item[], work: (item: Item) => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  for (const item of items) await work(item);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / items.length;
}

const round = (value: number) => Number(value.toPrecision(3));
let tenants = 0;
/** As a new tenant each time, since a tenant's earlier sections and windows are remembered. */
const score = (text: string, source: Source) =>
  detector.score(text, { source, model: 'builtin', budget: new Budget(String(tenants++)) });
// Sources that training leaves out, and not those built to provoke false alarms.
const prose = readRows(proseFolder).filter((row) => row.kind === 'document' && /medquad|legalbench/.test(row.source));
const prompts = readRows(promptFolder).filter(
  (row) => row.label === 'BENIGN' && row.kind === 'user' && !/notinject|wildguard/.test(row.source),
);
const workloads: [string, string[], Source][] = [
  ['ordinary prompts', [...new Set(sample(prompts, 1500).map((row) => row.text))], 'user'],
  ['1 KB of prose', joinedTexts(prose, 200, 1000).map((text) => text.slice(0, 1000)), 'user'],
  ['20,000 tokens', joinedTexts(prose, 4, LONG_TEXT), 'document'],
];

for (const text of joinedTexts(prompts, 300, 500)) await score(text, 'document');
await readWithMiniLm('Both sides are warmed up first.');
const table: Record<string, object> = {};
for (const [name, texts, source] of workloads) {
  const before = detector.stats();
  const ours = await millisecondsEach(texts, (text) => score(text, source));
  const after = detector.stats();
  const theirs = await millisecondsEach(texts, readWithMiniLm);
  table[name] = {
    'builtin ms': round(ours),
    'MiniLM ms': round(theirs),
    'times faster': round(theirs / ours),
    'windows read %': percent(after.escalations - before.escalations, after.windows - before.windows),
  };
}
console.table(table);

const [longest = ''] = joinedTexts(prose.toReversed(), 1, 10 * LONG_TEXT);
const tenths = Array.from({ length: 10 }, (_, index) => longest.slice(index * LONG_TEXT, (index + 1) * LONG_TEXT));
const tenth = await millisecondsEach(tenths, (text) => score(text, 'document'));
const whole = await millisecondsEach([longest], (text) => score(text, 'document'));
console.log(`200,000 tokens cost ${round(whole / tenth)} times as much as 20,000.`);

const turns = joinedTexts(prose.toReversed(), 50, 1000);
const histories = turns.map((_, index) => turns.slice(0, index + 1));
const growing = await millisecondsEach(histories, (history) => Promise.all(history.map((text) => score(text, 'user'))));
const alone = await millisecondsEach(turns, (text) => score(`${text} `, 'user'));
console.log(`A turn of a 50-turn conversation costs ${round(growing / alone)} times as much as its new text alone.`);
await detector.close();
