import type { Line, Piece } from './layout.js';
import { type NumberFormat, numberFormat, PLAIN } from './numbers.js';
import type { PartReader, Shared } from './part-reader.js';
import { attributePiece } from './pieces.js';
import { SharedStrings } from './shared-strings.js';
import { type TableRow, tableLines } from './tables.js';
import { childOf, childrenOf, type Element, escapeXml, type XmlPart } from './xml.js';

/** Lays out a workbook's sheets as tables. What it does not take is left for each part's reader. */
export class Workbook {
  readonly #main: XmlPart;
  readonly #readers: ReadonlyMap<XmlPart, PartReader>;
  readonly #shared: Shared;
  readonly #strings: SharedStrings | undefined;
  readonly #formats: NumberFormat[];

  constructor(main: XmlPart, readers: ReadonlyMap<XmlPart, PartReader>, shared: Shared) {
    this.#main = main;
    this.#readers = readers;
    this.#shared = shared;
    const withRoot = (name: string) => [...readers].find(([{ root }]) => root.name === name);
    const strings = withRoot('sst');
    this.#strings = strings && new SharedStrings(...strings);
    const countsFrom1904 = /^(1|true)$/.test(main.attribute(childOf(main.root, 'workbookPr'), 'date1904') ?? '');
    const styles = withRoot('styleSheet')?.[0];
    this.#formats = styles ? formatsIn(styles, countsFrom1904) : [];
  }

  /** Each sheet's name and rows, hidden sheets too. `partOf` finds the part behind a relationship's id. */
  lines(partOf: (id: string | undefined) => XmlPart | undefined): Line[] {
    return childrenOf(childOf(this.#main.root, 'sheets'), 'sheet').flatMap((sheet) => {
      const name = sheet.attributes.find((attribute) => attribute.name === 'name');
      const part = partOf(this.#main.attribute(sheet, 'id'));
      this.#readers.get(this.#main)?.handled.add(sheet);
      const title = name ? [this.#shared.formulas.sheetName(attributePiece(this.#main, name))] : [];
      return [title, ...(part ? this.#sheetLines(part) : [])];
    });
  }

  save(): void {
    this.#strings?.save();
  }

  #sheetLines(part: XmlPart): Line[] {
    const reader = this.#readers.get(part) as PartReader;
    const rows = childrenOf(childOf(part.root, 'sheetData'), 'row').map((element) => {
      const row: TableRow = new Map();
      let column = 0;
      for (const cell of childrenOf(element, 'c')) {
        column = Math.max(column + 1, columnOf(part.attribute(cell, 'r') ?? ''));
        const lines = this.#cellLines(part, reader, cell);
        if (lines.length > 0) row.set(column, lines);
      }
      return row;
    });
    return tableLines(rows);
  }

  #cellLines(part: XmlPart, reader: PartReader, cell: Element): Line[] {
    const type = part.attribute(cell, 't') ?? 'n';
    const value = childOf(cell, type === 'inlineStr' ? 'is' : 'v');
    if (!value || reader.handled.has(value)) return [];
    const stored = part.textOf(value);
    const put = (text: string): void => part.replace({ start: value.innerStart, end: value.innerEnd }, escapeXml(text));
    let lines: Line[] | undefined;
    if (type === 'inlineStr') lines = reader.lines(value);
    else if (stored === '') return [];
    else if (type === 's') lines = this.#strings?.linesFor(Number(stored), (index) => put(String(index)));
    else if (type === 'str') lines = [[{ text: stored, write: put }]];
    else lines = [[this.#typedPiece(part, cell, value, put)]];
    if (lines) reader.handled.add(value);
    return lines ?? [];
  }

  /** A number stays a number where its replacement is one. Otherwise the cell becomes text. */
  #typedPiece(part: XmlPart, cell: Element, value: Element, put: (text: string) => void): Piece {
    const stored = part.textOf(value);
    const type = cell.attributes.find(({ name }) => name === 't');
    const holdsNumber = !type || part.valueOf(type) === 'n';
    const format = (holdsNumber && this.#formats[Number(part.attribute(cell, 's') ?? 0)]) || PLAIN;
    const write = (text: string): void => {
      const number = holdsNumber ? format.parse(text) : undefined;
      this.#shared.numbers.noteReplaced(stored, number ?? text);
      if (number !== undefined) {
        put(number);
        return;
      }
      const { prefix, innerStart } = cell;
      const newType = childOf(cell, 'f') ? 'str' : 'inlineStr';
      if (type) part.replace(type, newType);
      else part.replace({ start: innerStart - 1, end: innerStart - 1 }, ` t="${newType}"`);
      if (newType === 'str') put(text);
      else part.replace(value, `<${prefix}is><${prefix}t>${escapeXml(text)}</${prefix}t></${prefix}is>`);
    };
    return { text: format.show(stored), write };
  }
}

/** The number format of each cell style. */
function formatsIn(styles: XmlPart, countsFrom1904: boolean): NumberFormat[] {
  const listed = (list: string): Element[] => childrenOf(childOf(styles.root, list));
  const codes = new Map(
    listed('numFmts').map((format) => [styles.attribute(format, 'numFmtId'), styles.attribute(format, 'formatCode')]),
  );
  return listed('cellXfs').map((style) => {
    const id = styles.attribute(style, 'numFmtId') ?? '0';
    return numberFormat(id, codes.get(id) ?? '', countsFrom1904);
  });
}

/** 28 for AB7. */
function columnOf(reference: string): number {
  const letters = /^[A-Z]{1,3}/.exec(reference)?.[0] ?? '';
  return [...letters].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0);
}
