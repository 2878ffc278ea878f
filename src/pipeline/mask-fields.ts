import type { Field } from '../content/find-texts.js';
import type { Conversation, Mapping, Piece } from '../mask/types.js';
import { newBudget, splitJsonText } from '../wire/json-text.js';
import type { RelayedText } from './relayed-texts.js';

export interface MaskedFields {
  texts: Map<Field, string>;
  /** Each value that was replaced, repeats included. */
  replaced: Mapping[];
}

export async function maskFields(
  fields: readonly Field[],
  relayed: ReadonlyMap<Field, RelayedText>,
  conversation: Conversation,
  signal: AbortSignal | undefined,
): Promise<MaskedFields> {
  const budget = newBudget();
  const units = fields
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .map((field) => ({ field, ...piecesOf(field, relayed, budget) }));
  const masked = await conversation.mask(
    units.flatMap(({ pieces }) => pieces),
    signal,
  );
  const texts = new Map<Field, string>();
  let next = 0;
  for (const { field, pieces, join } of units) {
    texts.set(field, join(masked.slice(next, next + pieces.length).map(({ text }) => text)));
    next += pieces.length;
  }
  return { texts, replaced: masked.flatMap(({ fields }) => fields) };
}

/** The order in which a provider renders a prompt, so that the start of one is masked the same on every turn. */
function rankOf({ turn, owner }: Field): number {
  if (turn) return 2;
  if (owner === 'tool_description') return 0;
  return owner === 'system' ? 1 : 3;
}

function piecesOf(
  field: Field,
  relayed: ReadonlyMap<Field, RelayedText>,
  budget: { values: number },
): { pieces: Piece[]; join(texts: string[]): string } {
  const { text, key, owner, kind } = field;
  const written = kind === 'signed' ? { text } : relayed.get(field);
  if (written) return { pieces: [{ ...written, verbatim: true }], join: () => written.text };
  // A system prompt's credential is restored into tool calls, and must not count as public when they come back.
  const system = owner === 'system' || owner === 'tool_description' || kind === 'arguments' || kind === 'command';
  const { parts, join } = splitJsonText(text, key, budget);
  return { pieces: parts.map((part) => ({ ...part, system })), join };
}
