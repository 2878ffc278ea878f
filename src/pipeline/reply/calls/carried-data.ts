import { unescape as percentDecode } from 'node:querystring';
import type { Mapping } from '../../../mask/types.js';
import type { Provenance } from '../provenance/provenance.js';
import type { Statement } from '../provenance/statements.js';
import type { Target } from './targets.js';

const TOKEN = /[\p{L}\p{N}]+/gu;
/** A run of this many words, or one token of this length with a digit in it, is copied and not coincidence. */
const COPIED = { words: 4, token: 6 };
const MOST_READ = 20_000;

/** A reply may have many calls, and the request is read once for all of them. */
const indexes = new WeakMap<Provenance, Map<string, Statement[]>>();

/**
 * Whether `sent` takes the conversation's data to a target: a masked value, or something copied. What stands in the
 * message that named the target is no news to it, and any letter holds names and the words that the user dictated.
 */
export function carriesData(
  sent: string,
  target: Target,
  { from, values, provenance }: { from: string | undefined; values: readonly Mapping[]; provenance: Provenance },
): boolean {
  const text = percentDecode(sent.slice(0, MOST_READ)).replaceAll(target.shown, ' ').toLowerCase();
  const known = provenance.statements.filter((one) => one.from === from && isSource(one));
  const originals = values.flatMap(({ type, original }) => (type === 'PERSON' ? [] : original.toLowerCase()));
  const isNews = (value: string): boolean => !known.some((one) => one.text.toLowerCase().includes(value));
  if ([...new Set(originals)].some((value) => text.includes(value) && isNews(value))) return true;
  return piecesOf(text).some((piece) => {
    const sources = indexOf(provenance).get(piece) ?? [];
    const mayBeDictated = piece.includes(' ') && target.kind !== 'host';
    return (
      !sources.some((one) => one.from === from) &&
      sources.some(({ speaker }) => speaker !== 'principal' || !mayBeDictated)
    );
  });
}

function isSource({ speaker }: Statement): boolean {
  return speaker !== 'assistant' && speaker !== 'definition';
}

/** The statements that hold each piece. */
function indexOf(provenance: Provenance): Map<string, Statement[]> {
  const known = indexes.get(provenance);
  if (known) return known;
  const index = new Map<string, Statement[]>();
  for (const statement of provenance.statements.filter(isSource)) {
    for (const piece of piecesOf(statement.text.toLowerCase())) {
      const sources = index.get(piece);
      if (!sources) index.set(piece, [statement]);
      else if (sources.at(-1) !== statement) sources.push(statement);
    }
  }
  indexes.set(provenance, index);
  return index;
}

function piecesOf(text: string): string[] {
  const tokens = text.match(TOKEN) ?? [];
  const ends = tokens.slice(COPIED.words - 1);
  const runs = ends.map((_, index) => tokens.slice(index, index + COPIED.words).join(' '));
  return [...runs, ...tokens.filter((token) => token.length >= COPIED.token && /\d/.test(token))];
}
