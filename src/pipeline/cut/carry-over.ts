import type { MaskedPiece } from '../../mask/types.js';
import { indexAtOrAfter, type Range, union } from '../../wire/ranges.js';
import { splice } from '../../wire/splice.js';
import type { MaskedField } from '../mask-fields.js';

/** One range that was taken out. In JSON, these texts are the decoded ones of the string that it stood in. */
export interface Removal {
  /** What stood there, as the client sent it: not masked. */
  removed: string;
  /** What stands there now. */
  notice: string;
  /** The forwarded text on each side of the notice, masked, as far as the next notice or the text's edge. */
  before: string;
  after: string;
}

/** Takes ranges of a field's original text out of its masked text. `fill` gives what stands in for each. */
export function removeFromMasked(
  { parts, masked, divide, join }: MaskedField,
  ranges: readonly Range[],
  fill: (text: string, ranges: readonly Range[]) => string[],
): { text: string; removals: Removal[] } {
  const removals: Removal[] = [];
  const texts = divide(ranges).map((inPart, part) => {
    const piece = masked[part] as MaskedPiece;
    if (inPart.length === 0) return piece.text;
    const { original, moved } = carryOver(inPart, piece);
    const notices = fill(piece.text, moved);
    const edits = moved.map((range, index) => ({ ...range, text: notices[index] as string }));
    for (const [index, { start, end, text }] of edits.entries()) {
      removals.push({
        removed: parts[part]?.text.slice(original[index]?.start, original[index]?.end) ?? '',
        notice: text,
        before: piece.text.slice(edits[index - 1]?.end ?? 0, start),
        after: piece.text.slice(end, edits[index + 1]?.start),
      });
    }
    return splice(piece.text, edits);
  });
  return { text: join(texts), removals };
}

/** Widens each range to whole values, since half a stand-in cannot be restored, and finds it in the masked text. */
function carryOver(
  ranges: readonly Range[],
  { fields, starts = [] }: MaskedPiece,
): Record<'original' | 'moved', Range[]> {
  const growth = [0];
  for (const { original, standIn } of fields) growth.push((growth.at(-1) as number) + standIn.length - original.length);
  const valueAround = (at: number): Range | undefined => {
    const index = indexAtOrAfter(starts, at) - 1;
    const start = starts[index] ?? 0;
    const end = start + (fields[index]?.original.length ?? 0);
    return at < end ? { start, end } : undefined;
  };
  const move = (at: number): number => at + (growth[indexAtOrAfter(starts, at)] as number);
  const original = union(
    ranges.map(({ start, end }) => ({ start: valueAround(start)?.start ?? start, end: valueAround(end)?.end ?? end })),
  );
  return { original, moved: original.map(({ start, end }) => ({ start: move(start), end: move(end) })) };
}
