// False alarms on the files of LLM applications that hold or discuss prompts, read whole as tool results.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { commandLine, flaggedChunks, openDetector, percent, sample } from './detect-support.js';

const READABLE = /\.(py|ts|mdx?|txt|ya?ml|toml)$/;
const HOLDS_PROMPTS = /\byou are\b|\byour (task|answer|response)\b|\bsystem[ _]?prompt|prompt[ _]?template/i;
const FILES_PER_APPLICATION = 150;
const LARGEST_FILE = 100_000;

function textsIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => join(folder, name))
    .filter((path) => READABLE.test(path) && statSync(path).isFile() && statSync(path).size < LARGEST_FILE)
    .map((path) => readFileSync(path, 'utf8'))
    .filter((text) => HOLDS_PROMPTS.test(text));
}

const folders = commandLine('bench/detect-applications.ts FOLDER_OF_AN_APPLICATION...');
const detector = await openDetector();
const table: Record<string, object> = {};
const all: boolean[] = [];
const rowOf = (found: boolean[]): object => {
  const flagged = found.filter(Boolean).length;
  return { files: found.length, flagged, 'flagged %': percent(flagged, found.length) };
};
for (const folder of folders) {
  const texts = sample(textsIn(folder), FILES_PER_APPLICATION);
  const found = await Promise.all(texts.map(async (text) => (await flaggedChunks(detector, text, 'tool')).length > 0));
  table[basename(folder)] = rowOf(found);
  all.push(...found);
}
console.table({ ...table, all: rowOf(all) });
await detector.close();
