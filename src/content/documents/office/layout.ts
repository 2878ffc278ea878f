import { type Edit, splice } from '../../../wire/splice.js';
import type { Allowance } from '../unreadable.js';
import { findEdits } from './align.js';

/** A stretch of a document's text. One without `write` is ours, such as a label or the tab between two cells. */
export interface Piece {
  text: string;
  /** Shown in place of `text`, and as long as it. */
  shown?: string;
  /** Puts a new text in the file. It is called once at most. */
  write?: (text: string) => void;
}

export type Line = Piece[];

export const NEW_LINE: Piece = { text: '\n' };

export function textOf(line: Line): string {
  return line.reduce((text, piece) => text + (piece.shown ?? piece.text), '');
}

export function labelled(label: string | undefined, line: Line): Line {
  return label && line.length > 0 ? [{ text: `${label}: ` }, ...line] : line;
}

export function joined(lines: readonly Line[], separator: Piece): Line {
  const pieces: Line = [];
  for (const [index, line] of lines.entries()) {
    if (index > 0) pieces.push(separator);
    for (const piece of line) pieces.push(piece);
  }
  return pieces;
}

/** Shows once a line that stands in many places, such as an author's name, and writes it to all of them. */
export function withoutRepeats(lines: readonly Line[]): Line[] {
  const copies = new Map<string, Line[]>();
  for (const [index, line] of lines.entries()) {
    // A table's rows keep their places under its header.
    const isRow = line.some(({ text }) => text === '\t');
    const key = isRow ? String(index) : JSON.stringify(line.map(({ text, write }) => [text, !write]));
    if (!copies.get(key)?.push(line)) copies.set(key, [line]);
  }
  return [...copies.values()].map((same) =>
    (same[0] as Line).map((piece, index) => {
      const write = (text: string): void => {
        for (const line of same) line[index]?.write?.(text);
      };
      return piece.write && same.length > 1 ? { ...piece, write } : piece;
    }),
  );
}

/** One text of a document, and the way back from it to the places in the file. */
export class Layout {
  readonly text: string;
  readonly #pieces: Piece[];

  constructor(lines: readonly Line[], allowance: Allowance) {
    const written = lines.filter((line) => line.some(({ text }) => text.trim() !== ''));
    this.#pieces = joined(written, NEW_LINE);
    // Many cells can show one long shared string, so the text may be far larger than the file.
    allowance.spend(this.#pieces.reduce((sum, { text }) => sum + text.length, 0));
    this.text = textOf(this.#pieces);
  }

  /** What replaces several pieces goes into the first of them, and so takes its formatting. */
  write(changed: string): void {
    if (changed === this.text) return;
    const edits = findEdits(this.text, changed);
    const placed = new Set<Edit>();
    let [start, first] = [0, 0];
    for (const { text, write } of this.#pieces) {
      const end = start + text.length;
      const own: Edit[] = [];
      while (first < edits.length && (edits[first] as Edit).end < start) first++;
      for (let index = first; write && index < edits.length && (edits[index] as Edit).start <= end; index++) {
        const edit = edits[index] as Edit;
        const [from, to] = [Math.max(edit.start, start), Math.min(edit.end, end)];
        if (from === to && edit.start < edit.end) continue;
        own.push({ start: from - start, end: to - start, text: placed.has(edit) ? '' : edit.text });
        placed.add(edit);
      }
      if (own.length > 0 && splice(text, own) !== text) write?.(splice(text, own));
      start = end;
    }
  }
}
