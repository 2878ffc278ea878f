import { Budget } from '../../fair/budget.js';
import type { Range } from '../../wire/ranges.js';
import type { Span } from '../passage.js';
import type { Recalled } from '../recall.js';
import { decodeJson, LINE_NUMBER } from './originals.js';

/** A shorter line could stand in an assistant's turn by chance. */
const SHORTEST_LINE = 16;
const MOST_LINES = 256;

/**
 * Finds cut texts that we put back into a reply, in assistant turns that are no longer known as relayed: the record
 * has expired, or the client has rewritten the turn. It goes line by line, since a patch puts marks between them.
 */
export async function echoesOf(cuts: readonly Span[], request: Recalled): Promise<Span[]> {
  const { fields, relayed, signal, budget = new Budget() } = request;
  const lines = cuts
    .filter(({ field }) => field.owner !== 'assistant')
    .map(({ field, start, end }) => field.text.slice(start, end))
    .flatMap((text) => [text, decodeJson(text)].flatMap((one) => one.replace(LINE_NUMBER, '').split('\n')))
    .map((line) => line.trim())
    .filter((line) => line.length >= SHORTEST_LINE);
  const distinct = [...new Set(lines)].slice(0, MOST_LINES);
  const spellings = [...new Set(distinct.flatMap(spellingsOf))];
  const echoes: Span[] = [];
  for (const field of spellings.length > 0 ? fields : []) {
    if (field.owner !== 'assistant' || field.kind === 'signed' || relayed.has(field)) continue;
    // Every line may match all over, so a list of the matches could be hundreds of times as long as the text.
    const covered = new Uint8Array(field.text.length);
    const cover = (line: string): void => {
      for (let at = field.text.indexOf(line); at >= 0; at = field.text.indexOf(line, at + line.length))
        covered.fill(1, at, at + line.length);
    };
    await budget.map(spellings, cover, signal);
    for (const run of runsOf(covered)) echoes.push({ field, ...run });
  }
  return echoes;
}

function* runsOf(covered: Uint8Array): Generator<Range> {
  for (let start = covered.indexOf(1); start >= 0; ) {
    const gap = covered.indexOf(0, start);
    const end = gap < 0 ? covered.length : gap;
    yield { start, end };
    start = covered.indexOf(1, end);
  }
}

/** Plain, in JSON, and in JSON of ASCII alone, as Python writes it. */
function spellingsOf(line: string): string[] {
  const escaped = JSON.stringify(line).slice(1, -1);
  const ascii = escaped.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [line, escaped, ascii];
}
