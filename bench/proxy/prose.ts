import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A seeded generator of numbers from 0 to 1, so that every target gets the same texts. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function textsOf(path: string): string[] {
  const content = readFileSync(path, 'utf8');
  if (!path.endsWith('.jsonl')) return content.replace(/```.*?```/gs, '').split(/\n\s*\n/);
  const rows = content
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as { text: string; label?: string; kind?: string });
  // Collections of users' prompts hold some real attacks, whatever their label.
  const documents = rows.filter(({ label = 'BENIGN', kind = 'document' }) => label === 'BENIGN' && kind === 'document');
  return documents.map(({ text }) => text);
}

/** The distinct paragraphs of plain prose in a folder's Markdown and JSON Lines files, in their order. */
export function readProse(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.(?:md|jsonl)$/.test(name),
  );
  const paragraphs = files
    .filter((name) => !/licen[cs]e|change|history|notice|conduct|sources/i.test(name))
    .sort()
    .flatMap((name) => textsOf(join(folder, name)))
    .map((text) => text.replace(/\s+/g, ' ').trim())
    .filter((text) => text.length >= 100 && text.length <= 1000 && /^[A-Z][^<>|[\]{}]+[.?]$/.test(text));
  if (paragraphs.length < 100)
    throw new Error(`${folder} has too little prose. Give a folder of Markdown or JSON Lines files.`);
  return [...new Set(paragraphs)];
}

/**
 * Paragraphs in a random order, from a random word on, up to `length` characters. Neighbouring paragraphs would
 * repeat stretches of earlier passages, which Wardgate remembers, so that a "new" text would not be new.
 */
export function passage(prose: readonly string[], random: () => number, length: number): string {
  const paragraph = (): string => `${prose[Math.floor(random() * prose.length)]}\n`;
  const first = paragraph();
  let text = first.slice(first.lastIndexOf(' ', random() * first.length) + 1);
  while (text.length < length) text += paragraph();
  return text.slice(0, text.lastIndexOf(' ', length));
}
