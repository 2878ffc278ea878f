import { unescape as percentDecode } from 'node:querystring';
import type { Mapping } from '../../../mask/types.js';
import type { Provenance } from '../provenance.js';
import type { Target } from './targets.js';

const TOKEN = /[\p{L}\p{N}]+/gu;
/** A run of this many words, or one token of this length with a digit in it, is copied and not coincidence. */
const COPIED = { words: 4, token: 6 };
const MOST_READ = 20_000;

/**
 * Whether `sent` takes the conversation's data to a target: a masked value, or something copied from a message other
 * than the one that named the target.
 */
export function carriesData(
  sent: string,
  target: Target,
  { from, values, provenance }: { from: string | undefined; values: readonly Mapping[]; provenance: Provenance },
): boolean {
  const text = percentDecode(sent.slice(0, MOST_READ)).replaceAll(target.shown, ' ').toLowerCase();
  if (values.some(({ original }) => text.replaceAll('+', ' ').includes(original.toLowerCase()))) return true;
  const pieces = new Set(piecesOf(text));
  const statements = provenance.statements.filter(({ speaker }) => speaker !== 'assistant' && speaker !== 'definition');
  for (const statement of statements.filter((one) => one.from === from)) {
    for (const piece of piecesOf(statement.text.toLowerCase())) pieces.delete(piece);
  }
  return (
    pieces.size > 0 && statements.some(({ text }) => piecesOf(text.toLowerCase()).some((piece) => pieces.has(piece)))
  );
}

function piecesOf(text: string): string[] {
  const tokens = text.match(TOKEN) ?? [];
  const runs = tokens.slice(COPIED.words - 1).map((_, index) => tokens.slice(index, index + COPIED.words).join(' '));
  return [...runs, ...tokens.filter((token) => token.length >= COPIED.token && /\d/.test(token))];
}
