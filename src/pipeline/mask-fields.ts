import type { Field } from '../content/content.js';
import { Budget } from '../fair/budget.js';
import type { Conversation, Mapping, MaskedPiece, Piece } from '../mask/types.js';
import { newQuota, splitJsonText, type TextParts } from '../wire/json-text.js';
import { type Replayed, splitAcross } from './relayed-texts.js';
import type { GuardRequest } from './request.js';

/** A field taken apart as it was masked, with the result for each of its parts. */
export interface MaskedField extends TextParts {
  masked: readonly MaskedPiece[];
}

export interface MaskedFields {
  texts: Map<Field, string>;
  /** For the fields that `toKeep` has, which can then be cut. */
  kept: Map<Field, MaskedField>;
  /** Each value that was replaced, repeats included. */
  replaced: Mapping[];
}

export async function maskFields(
  fields: readonly Field[],
  relayed: ReadonlyMap<Field, Replayed>,
  conversation: Conversation,
  toKeep: { has(field: Field): boolean },
  { signal, budget = new Budget() }: Pick<GuardRequest, 'signal' | 'budget'>,
): Promise<MaskedFields> {
  const quota = newQuota();
  const inOrder = fields.toSorted((a, b) => rankOf(a) - rankOf(b));
  const units = await budget.map(
    inOrder,
    (field, index) => piecesOf(field, index > 0 ? inOrder[index - 1] : undefined, relayed, quota),
    signal,
  );
  const masked = await conversation.mask(await budget.flatMap(units, ({ pieces }) => pieces, signal), signal);
  const texts = new Map<Field, string>();
  const kept = new Map<Field, MaskedField>();
  let next = 0;
  for (const { field, pieces, split } of units) {
    if (budget.mustGiveWay) await budget.giveWay(signal);
    const own = masked.slice(next, next + pieces.length);
    texts.set(field, split.join(own.map(({ text }) => text)));
    if (toKeep.has(field)) kept.set(field, { ...split, masked: own });
    next += pieces.length;
  }
  for (const [field, { run }] of relayed) {
    if (run?.fields[0] !== field) continue;
    for (const [member, text] of splitAcross(run.fields, texts.get(field) as string)) {
      if (relayed.has(member)) texts.set(member, text);
    }
  }
  return { texts, kept, replaced: await budget.flatMap(masked, ({ fields }) => fields, signal) };
}

/** A field as it stands, for a gateway that does not mask. */
export function unmaskedField({ text, key }: Field): MaskedField {
  const split = splitJsonText(text, key);
  return { ...split, masked: split.parts.map((part) => ({ text: part.text, fields: [] })) };
}

/** The order in which a provider renders a prompt, so that the start of one is masked the same on every turn. */
function rankOf({ turn, owner }: Field): number {
  if (turn) return 2;
  if (owner === 'tool_description') return 0;
  return owner === 'system' ? 1 : 3;
}

function piecesOf(
  field: Field,
  previous: Field | undefined,
  relayed: ReadonlyMap<Field, Replayed>,
  quota: { values: number },
): { field: Field; pieces: Piece[]; split: TextParts } {
  const { text, key, owner, kind } = field;
  // A system prompt's credential is restored into tool calls, and must not count as public when they come back.
  const system = owner === 'system' || owner === 'tool_description' || kind === 'arguments' || kind === 'command';
  const replayed = relayed.get(field);
  if (kind === 'signed' || replayed) {
    const piece =
      kind === 'signed'
        ? { text, system, verbatim: true, mentions: replayed?.uses }
        : replayedPiece(field, replayed as Replayed, system);
    return { field, pieces: [piece], split: splitJsonText(piece.text, key, { values: 0 }) };
  }
  const split = splitJsonText(text, key, quota);
  const definition = owner === 'tool_description';
  const answers = owner === 'user' && field.turn && previous?.turn && split.parts.length === 1;
  const follows = answers ? previous.text : undefined;
  return { field, pieces: split.parts.map(({ text, key }) => ({ text, key, system, definition, follows })), split };
}

/** A text that the client holds in several fields is masked whole, with the first of them. */
function replayedPiece(field: Field, { text, uses, run }: Replayed, system: boolean): Piece {
  const isFirst = !run || run.fields[0] === field;
  return isFirst ? { text: run?.text ?? text, system, verbatim: true, uses } : { text, system, verbatim: true };
}
