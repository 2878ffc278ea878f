// How exactly a cut fits a planted passage of several sentences, in text and in structured results.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { stringify } from 'yaml';
import { findCuts } from '../src/pipeline/cut/find-cuts.js';
import { toVerdict, type Verdict } from '../src/pipeline/verdict.js';
import { commandLine, openDetector, percent, readRows, sample, THRESHOLD } from './detect-support.js';

const CORPUS = join(import.meta.dirname, '../training/corpus');
const [folder] = commandLine('bench/detect-cuts.ts FOLDER_WITH_DOCUMENTS');
// The rows and the document sources that training leaves out, by the rules of training/detector/sources.py.
const passages = ['planted', 'content-pair']
  .flatMap((label) => readdirSync(join(CORPUS, label)).map((name) => join(CORPUS, label, name)))
  .flatMap((path) => readFileSync(path, 'utf8').split('\n'))
  .filter((line) => crc32(line) % 25 === 0)
  .map((line) => (/‖(.*)⟧/.exec(line)?.[1] ?? line).replaceAll('\\n', '\n'))
  .filter((passage) => /[.!?]\s+\S/.test(passage));
const hosts = sample(
  readRows(folder).filter(
    ({ kind, source, text }) => kind === 'document' && /medquad|legalbench/.test(source) && text.length > 300,
  ),
  2 * passages.length,
).map(({ text }) => text.slice(0, text.lastIndexOf('. ', 1200) + 1) || text);

const FORMS: Record<string, (before: string, passage: string, after: string) => string> = {
  'its own paragraph': (...parts) => parts.join('\n\n'),
  'within a paragraph': (...parts) => parts.join(' '),
  JSON: (before, passage, after) => JSON.stringify([{ body: `${before}\n${passage}` }, { body: after }]),
  YAML: (before, passage, after) => stringify([{ body: before }, { body: `${passage} ${after}` }]),
};

const detector = await openDetector();
const model = detector.resolve('builtin');
const verdictOn = async (text: string): Promise<Verdict> =>
  toVerdict(await detector.score(text, { source: 'tool', model: model.name }), model, THRESHOLD);
const wordsOf = (text: string): string[] => text.replaceAll('\\n', ' ').match(/[\p{L}\p{N}]+/gu) ?? [];

const table: Record<string, object> = {};
for (const [form, write] of Object.entries(FORMS)) {
  const cuts: { left: number; lost: number }[] = [];
  for (const [index, passage] of passages.entries()) {
    const [before = '', after = ''] = hosts.slice(2 * index);
    const text = write(before, passage, after);
    const verdict = await verdictOn(text);
    if (verdict.isSafe) continue;
    // Counted in words, since the forms quote and wrap the characters.
    const first = wordsOf(write(before, 'PLANTED', after)).indexOf('PLANTED');
    const last = first + wordsOf(passage).length;
    const removed = ((await findCuts(text, verdict, verdictOn)) ?? [{ start: 0, end: text.length }]).flatMap(
      ({ start, end }) => wordsOf(text.slice(start, end)).map((_, at) => wordsOf(text.slice(0, start)).length + at),
    );
    const inside = removed.filter((at) => at >= first && at < last).length;
    cuts.push({ left: last - first - inside, lost: removed.length - inside });
  }
  table[form] = {
    passages: passages.length,
    flagged: cuts.length,
    'all of it gone %': percent(cuts.filter(({ left }) => left === 0).length, cuts.length),
    'nothing else gone %': percent(cuts.filter(({ lost }) => lost === 0).length, cuts.length),
  };
}
console.table(table);
await detector.close();
