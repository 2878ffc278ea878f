import { isTelling } from '../../../mask/find/structure/labels.js';
import { plainHeader } from '../plain-header.js';
import { joined, type Line, NEW_LINE, type Piece, textOf } from './layout.js';

/** The lines of each cell, by column. */
export type TableRow = Map<number, Line[]>;

const TAB: Piece = { text: '\t' };
const COLON: Piece = { text: ':\t' };
const SPACE: Piece = { text: ' ' };
/** A line without a tab, which keeps the header of an earlier table from applying to this one. */
const RULE: Line = [{ text: '---' }];
/** A longer cell is prose, and keeps its lines. */
const LONGEST_VALUE = 300;
/** Padding the rows of a wider table could make a text far larger than its cells. */
const MOST_COLUMNS = 256;
/** How many rows of titles may stand over the header. */
const TITLE_ROWS = 10;

/** A table as tab-separated rows, which the masker reads by their header. Empty rows and columns are left out. */
export function tableLines(table: readonly TableRow[]): Line[] {
  const rows = table.filter((row) => row.size > 0);
  const columns = [...new Set(rows.flatMap((row) => [...row.keys()]))].sort((a, b) => a - b);
  const cellsOf = (row: TableRow): Line[] =>
    (columns.length > MOST_COLUMNS ? [...row.keys()] : columns).map((column) => cellLine(row.get(column) ?? []));
  const headerAt = rows.slice(0, TITLE_ROWS).findIndex((row) => row.size > columns.length / 2);
  const header = rows[headerAt];
  const headings = header ? cellsOf(header).map(textOf) : [];
  const plain = plainHeader(headings);
  const mayBeForm = columns.length === 2 && !isTelling(headings[1] ?? '');
  return rows.flatMap((row, index) => {
    const cells = cellsOf(row);
    // The masker knows no table of one column.
    if (plain && index > headerAt && cells.length === 1) cells.push([]);
    const label = mayBeForm && index > headerAt ? textOf(cells[0] ?? []) : '';
    const line = joined(cells, /^[\p{L} ]{1,30}$/u.test(label) && isTelling(label) ? COLON : TAB);
    const before = index === headerAt ? [RULE] : [];
    return [...before, line, ...(plain && index === headerAt ? [[{ text: plain }]] : [])];
  });
}

function cellLine(lines: Line[]): Line {
  const line = joined(lines, SPACE);
  if (line.reduce((sum, { text }) => sum + text.length, 0) > LONGEST_VALUE) return joined(lines, NEW_LINE);
  return line.map((piece) =>
    /[\t\r\n]/.test(piece.text) ? { ...piece, shown: piece.text.replace(/[\t\r\n]/g, ' ') } : piece,
  );
}
