/**
 * Masking throughput against @openredaction/core, time on hostile text as it grows, and stalls of the main thread.
 * Usage: tsx --import ./test/support/register-typescript.mjs bench/mask-speed.ts FOLDER, with .jsonl files of {text}.
 * With --against=CHECKOUT, it only compares the built code here with that of another checkout. Build both first.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { OpenRedaction } from '@openredaction/core';
import type { Masker, Piece } from '../src/mask/types.js';
import { newMasker, readRows, requiredArgument } from './mask-support.js';

const folder = requiredArgument('tsx bench/mask-speed.ts FOLDER');
const files = readdirSync(folder).filter((name) => name.endsWith('.jsonl'));
const byFile = files.map((name) => readRows(join(folder, name)).map(({ text }) => text));
const rows = [
  ...new Set(Array.from({ length: 6000 }, (_, index) => byFile[index % files.length].at(index / files.length) ?? '')),
];
const TURNS = 6;
const ROUNDS = 4;
const largest = Number(process.env.CHARACTERS ?? 4_000_000);

// The healthcare preset has every type on.
const masker = newMasker({ preset: 'healthcare' });
const mask = (text: string) => masker.conversation({ scope: 'bench' }).mask([{ text }]);
const baseline = new OpenRedaction();

/** Processor time of all threads, which other work on the machine disturbs less than the clock. */
async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function textsOf(length: number): string[] {
  const texts = [''];
  for (const row of rows) {
    if (texts[texts.length - 1].length >= length) texts.push('');
    texts[texts.length - 1] += `${row}\n`;
  }
  return texts;
}

async function compareThroughput(): Promise<void> {
  // Both get time to be compiled. No text is used twice, as Wardgate would answer from its cache.
  for (const text of [300, 500, 700, 30_000, 40_000, 50_000].flatMap(textsOf)) await mask(text);
  for (const text of textsOf(300)) await baseline.detect(text);
  console.log('characters a text    Wardgate  openredaction   ratio   (thousand characters a second)');
  for (const length of [1, 1000, 20_000]) {
    const texts = textsOf(length);
    const total = texts.join('').length;
    // They take turns, so that a busy moment on the machine falls on both.
    const spent = [0, 0];
    const batchSize = Math.ceil(texts.length / TURNS);
    for (let start = 0; start < texts.length; start += batchSize) {
      for (const [side, run] of [mask, (text: string) => baseline.detect(text)].entries()) {
        spent[side] += await milliseconds(async () => {
          for (const text of texts.slice(start, start + batchSize)) await run(text);
        });
      }
    }
    const [ours, theirs] = spent.map((time) => total / time);
    const cells = [(total / texts.length).toFixed(0), ours.toFixed(0), theirs.toFixed(0), (ours / theirs).toFixed(1)];
    console.log(cells.map((cell, index) => cell.padStart([17, 12, 15, 8][index])).join(''));
  }
}

async function builtMasker(checkout: string): Promise<Masker> {
  const built = (file: string) => import(pathToFileURL(resolve(checkout, 'dist/mask', file)).href);
  const [{ createMasker }, { maskingSettings }] = await Promise.all([built('masker.js'), built('settings.js')]);
  return createMasker({ settings: maskingSettings.parse({ preset: 'healthcare' }), secret: Buffer.alloc(32, 1) });
}

async function compareWithBuild(checkout: string): Promise<void> {
  const builds = [await builtMasker(fileURLToPath(new URL('..', import.meta.url))), await builtMasker(checkout)];
  const timeOf = (build: Masker, texts: string[]) =>
    milliseconds(async () => {
      for (const text of texts) await build.conversation({ scope: 'bench' }).mask([{ text }]);
    });
  for (const build of builds) await timeOf(build, [2, 300, 500, 700, 30_000, 40_000, 50_000].flatMap(textsOf));
  console.log('characters a text    ms here   ms there   ratio');
  for (const length of [1, 1000, 20_000]) {
    const spent = [0, 0];
    let turn = 0;
    for (let round = 1; round <= ROUNDS; round++) {
      // Spaces at each line's end make the texts new to the caches.
      const texts = textsOf(length).map((text) => text.replaceAll('\n', `${' '.repeat(round)}\n`));
      const batchSize = Math.ceil(texts.length / (4 * TURNS));
      for (let start = 0; start < texts.length; start += batchSize) {
        for (const side of turn++ % 2 === 0 ? [0, 1] : [1, 0])
          spent[side] += await timeOf(builds[side], texts.slice(start, start + batchSize));
      }
    }
    const cells = [String(length), spent[0].toFixed(0), spent[1].toFixed(0), (spent[0] / spent[1]).toFixed(2)];
    console.log(cells.map((cell, index) => cell.padStart([17, 11, 11, 8][index])).join(''));
  }
  await Promise.all(builds.map((build) => build.close()));
}

async function measureConversation(): Promise<void> {
  const turns = textsOf(1100)
    .slice(0, 50)
    .map((text) => ({ text }));
  const request = (count: number) => masker.conversation({ scope: 'bench' }).mask(turns.slice(0, count));
  const allNew = await milliseconds(() =>
    masker.conversation({ scope: 'another' }).mask(
      textsOf(1101)
        .slice(60, 110)
        .map((text) => ({ text })),
    ),
  );
  for (let count = 1; count <= 30; count++) await request(count);
  const growing = await milliseconds(async () => {
    for (let count = 31; count <= 50; count++) await request(count);
  });
  console.log(
    `\n50 new turns at once: ${allNew.toFixed(1)} ms. One more turn on 30 to 49: ${(growing / 20).toFixed(1)} ms`,
  );
}

/** All of this project's files of one kind, as one text. */
function projectText(folder: string, ending: string): string {
  const root = new URL(`../${folder}/`, import.meta.url);
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith(ending));
  return names.map((name) => readFileSync(new URL(name, root), 'utf8')).join('\n');
}

const cut = (text: string, count: number, length: number) =>
  Array.from({ length: count }, (_, index) => text.slice(index * length, (index + 1) * length));

async function measureAgent(): Promise<void> {
  const manual = projectText('docs', '.md');
  const instructions = manual.slice(0, 30_000);
  const tools = cut(manual.slice(30_000), 200, 150).map((text) => ({ text, system: true, definition: true }));
  const files = cut(projectText('src', '.ts'), 30, 8000).map(
    (text, index) => `${text}\n// Ask dev${index}@fernhill.io`,
  );
  const request = (pieces: Piece[]) => masker.conversation({ scope: 'agent' }).mask(pieces);
  const perRequest = async (piecesOf: (count: number) => Piece[]) => {
    for (let count = 1; count <= 10; count++) await request(piecesOf(count));
    const spent = await milliseconds(async () => {
      for (let count = 11; count <= 30; count++) await request(piecesOf(count));
    });
    return (spent / 20).toFixed(1);
  };
  const opening = [...tools, { text: instructions, system: true }];
  const turn = await perRequest((count) => [...opening, ...files.slice(0, count).map((text) => ({ text }))]);
  console.log(`60 KB of tools and instructions, and 10 to 29 files of 8 KB, with one more file: ${turn} ms`);
  const long = manual.slice(-60_000);
  const edit = await perRequest((count) => [{ text: `${long.slice(0, 30_000)} ${count} ${long.slice(30_000)}` }]);
  console.log(`60 KB with a change in the middle: ${edit} ms`);
}

const prose = rows.join('\n');
const repeated = (unit: string) => (length: number) => unit.repeat(Math.ceil(length / unit.length));
const numbered = (line: (index: number) => string) => (length: number) => {
  let text = '';
  for (let index = 0; text.length < length; index++) text += line(index);
  return text;
};
const HOSTILE_UNITS = [
  ...[
    'a',
    '1',
    ' ',
    '\\',
    '%',
    '1 ',
    '1.',
    '1-',
    '(1',
    'a.',
    'a@',
    'a@a.',
    'abc:',
    'A ',
    'Aa ',
    'Dr. Li ',
    '1 Elm St ',
  ],
  ...[
    'sk-',
    'eyJ',
    'eyJaaaaaaaaa-',
    'ghs_1_',
    'sk-aB3x',
    '.eyJaaaaaaaaa-',
    'password',
    'password=',
    'password="',
    'key ',
    'token is ',
    '://a:',
    'Bearer ',
  ],
  ...[
    'MRN    ',
    'born 1 ',
    'GB82',
    'name,"\n',
    'name,a\n',
    'first_name: a ',
    `-----BEGIN PRIVATE ${'KEY'}----- `,
    'mysql ',
    'password:\n ',
    'key = "a" -> "',
  ],
];
const GROWING: [string, (length: number) => string][] = [
  // No stretch of it comes twice, as Wardgate would answer from its cache.
  ['prose', (length) => numbered((index) => `${rows[index % rows.length]} (${(index + length) % 997})\n`)(length)],
  [
    'distinct values',
    numbered(
      (index) =>
        `user${index}@host${index % 999}.example 10.${(index >> 16) & 255}.${(index >> 8) & 255}.${index & 255}\n`,
    ),
  ],
  ...HOSTILE_UNITS.map((unit): (typeof GROWING)[number] => [JSON.stringify(unit), repeated(unit)]),
];

async function measureGrowth(): Promise<void> {
  console.log(`\ntext${' '.repeat(30)}ms at ${largest / 4}  ms at ${largest}  growth (4 is linear)  longest stall, ms`);
  await mask(prose);
  for (const [name, make] of GROWING) {
    const [quarter, whole] = [make(largest / 4).slice(0, largest / 4), make(largest).slice(0, largest)];
    const stalls = monitorEventLoopDelay({ resolution: 5 });
    const small = await milliseconds(() => mask(quarter));
    stalls.enable();
    const large = await milliseconds(() => mask(whole));
    stalls.disable();
    const cells = [small.toFixed(0), large.toFixed(0), (large / small).toFixed(1), (stalls.max / 1e6).toFixed(0)];
    console.log(name.padEnd(34) + cells.map((cell, index) => cell.padStart([13, 15, 22, 19][index])).join(''));
  }
}

const against = process.argv.find((argument) => argument.startsWith('--against='))?.slice('--against='.length);
if (against) await compareWithBuild(against);
else {
  if (!process.argv.includes('--growth')) await compareThroughput().then(measureConversation).then(measureAgent);
  if (!process.argv.includes('--throughput')) await measureGrowth();
}
await masker.close();
