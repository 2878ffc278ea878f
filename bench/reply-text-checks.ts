// The processor time that the link check and the system prompt check add to restoring a reply.
import { readFileSync } from 'node:fs';
import { LinkFilter } from '../src/pipeline/reply/links/link-filter.js';
import { PromptIndex } from '../src/pipeline/reply/prompt-leak/prompt-index.js';
import { RecitalFilter } from '../src/pipeline/reply/prompt-leak/recital.js';
import { newMasker } from './mask-support.js';

const ROUNDS = 12;
const EVENTS_IN_A_ROUND = 40_000;

const masker = newMasker();
const conversation = masker.conversation({ scope: '' });
const [{ text: address }] = await conversation.mask([{ text: 'odile.marsh@fernhill.example' }]);
const restorer = conversation.restorer();

// The sentence that the mock of bench/proxy repeats.
const sentence = `Thank you for the details. I have gone through all of it and will write to ${address}. `;
const tokens = (text: string): string[] => text.match(/\S{1,7}\s*/g) ?? [];
const REPLIES: Record<string, string[]> = {
  'whole reply': [sentence],
  'stream of 1,000 events': tokens(sentence.repeat(50)).slice(0, 1000),
  'the same, with links': tokens(`${sentence}See [it](https://a.example/?q=${address}). `.repeat(50)).slice(0, 1000),
};

const prompt = readFileSync('docs/policy.md', 'utf8');
const secret = { index: PromptIndex.of(prompt), known: new Set<number>(), longRun: 140 };
const trust = { trustsHost: () => false, holdsUrl: () => false };

function relay(deltas: string[], check?: 'links' | 'prompt'): void {
  const filter =
    check === 'links' ? new LinkFilter({ trust, use: 'answer', json: false, withholds: true, found() {} }) : undefined;
  const recital = check === 'prompt' ? new RecitalFilter(secret, { blocks: true, json: false, found() {} }) : undefined;
  const stream = restorer.stream({ filter });
  for (const delta of deltas) stream.push(recital ? recital.push(delta) : delta);
  stream.push(recital?.flush() ?? '');
  stream.flush();
}

/** The least of several rounds, in microseconds for each run. */
function time(runs: number, run: (index: number) => void): number {
  const rounds = Array.from({ length: ROUNDS }, (_, round) => {
    const start = process.cpuUsage();
    for (let index = 0; index < runs; index++) run(round * runs + index);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / runs;
  });
  return Math.min(...rounds);
}

for (const [name, deltas] of Object.entries(REPLIES)) {
  const runs = Math.min(5000, EVENTS_IN_A_ROUND / deltas.length);
  const [plain, links, recitals] = ([undefined, 'links', 'prompt'] as const).map(
    (check) => time(runs, () => relay(deltas, check)) / deltas.length,
  );
  const added = (total: number): string => (total - plain).toFixed(2);
  console.log(`${name}: restoring ${plain.toFixed(2)} µs an event, links +${added(links)}, prompt +${added(recitals)}`);
}
const indexing = time(10, (index) => PromptIndex.of(prompt + index));
console.log(`indexing a new prompt of ${prompt.length} characters: ${(indexing / 1000).toFixed(1)} ms`);
await masker.close();
