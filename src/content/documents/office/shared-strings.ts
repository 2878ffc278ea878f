import { type Edit, splice } from '../../../wire/splice.js';
import type { Line } from './layout.js';
import type { PartReader } from './part-reader.js';
import { childrenOf, type Element, type XmlPart } from './xml.js';

/** One cell that shows a shared string. */
interface Use {
  /** The new texts of its pieces. */
  changes?: Map<Line[number], string>;
  pointTo(index: number): void;
}

/** A workbook's table of strings. Cells that share one may be edited differently, as when a cut takes one of them. */
export class SharedStrings {
  readonly #part: XmlPart;
  readonly #reader: PartReader;
  readonly #items: Element[];
  readonly #used = new Map<Element, { lines: Line[]; uses: Use[] }>();

  constructor(part: XmlPart, reader: PartReader) {
    this.#part = part;
    this.#reader = reader;
    this.#items = childrenOf(part.root, 'si');
  }

  /** The lines of a string, for one cell. A string that no cell uses is left for the part's reader. */
  linesFor(index: number, pointTo: Use['pointTo']): Line[] | undefined {
    const item = this.#items[index];
    if (!item) return undefined;
    const used = this.#used.get(item) ?? { lines: this.#reader.lines(item), uses: [] };
    this.#used.set(item, used);
    this.#reader.handled.add(item);
    const use: Use = { pointTo };
    used.uses.push(use);
    return used.lines.map((line) =>
      line.map((piece) => {
        const write = (text: string): void => {
          use.changes = (use.changes ?? new Map()).set(piece, text);
        };
        return piece.write ? { text: piece.text, write } : piece;
      }),
    );
  }

  /** The old string is overwritten unless a cell still shows it. Further versions of it are added at the end. */
  save(): void {
    const added: string[] = [];
    for (const [item, { uses }] of this.#used) {
      const indexes = new Map<string, number | undefined>();
      const isKept = uses.some(({ changes }) => !changes);
      for (const { changes, pointTo } of uses) {
        if (!changes) continue;
        const markup = this.#markup(item, changes);
        if (!isKept && indexes.size === 0) {
          this.#part.replace(item, markup);
          indexes.set(markup, undefined);
        } else if (!indexes.has(markup)) indexes.set(markup, this.#items.length + added.push(markup) - 1);
        const index = indexes.get(markup);
        if (index !== undefined) pointTo(index);
      }
    }
    if (added.length === 0) return;
    const { end } = this.#items.at(-1) as Element;
    this.#part.replace({ start: end, end }, added.join(''));
    const count = this.#part.root.attributes.find(({ name }) => name === 'uniqueCount');
    if (count) this.#part.replace(count, String(this.#items.length + added.length));
  }

  #markup(item: Element, changes: NonNullable<Use['changes']>): string {
    const { edits, source } = this.#part;
    const before = edits.length;
    for (const [piece, text] of changes) piece.write?.(text);
    const inItem = ({ start, end, text }: Edit): Edit => ({ start: start - item.start, end: end - item.start, text });
    return splice(source.slice(item.start, item.end), edits.splice(before).map(inItem));
  }
}
