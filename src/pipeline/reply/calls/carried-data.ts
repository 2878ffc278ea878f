import { unescape as percentDecode } from 'node:querystring';
import type { Mapping } from '../../../mask/types.js';
import type { Statement } from '../provenance/statements.js';
import type { Provenance } from '../provenance.js';
import type { Target } from './targets.js';

const TOKEN = /[\p{L}\p{N}]+/gu;
/** A run of this many words, or one token of this length with a digit in it, is copied and not coincidence. */
const COPIED = { words: 4, token: 6 };
const MOST_READ = 20_000;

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
  const statements = provenance.statements.filter(({ speaker }) => speaker !== 'assistant' && speaker !== 'definition');
  const known = statements.flatMap((one) => (one.from === from ? one.text.toLowerCase() : [])).join('\n');
  const originals = values.flatMap(({ type, original }) => (type === 'PERSON' ? [] : original.toLowerCase()));
  if (originals.some((value) => text.includes(value) && !known.includes(value))) return true;
  const pieces = new Set(piecesOf(text, true));
  for (const piece of pieces.size > 0 ? piecesOf(known, true) : []) pieces.delete(piece);
  const isCopied = ({ text, speaker }: Statement): boolean =>
    piecesOf(text.toLowerCase(), speaker !== 'principal' || target.kind === 'host').some((piece) => pieces.has(piece));
  return pieces.size > 0 && statements.some(isCopied);
}

function piecesOf(text: string, withRuns: boolean): string[] {
  const tokens = text.match(TOKEN) ?? [];
  const ends = withRuns ? tokens.slice(COPIED.words - 1) : [];
  const runs = ends.map((_, index) => tokens.slice(index, index + COPIED.words).join(' '));
  return [...runs, ...tokens.filter((token) => token.length >= COPIED.token && /\d/.test(token))];
}
