import { eachMatch } from '../span.js';
import { columnLabels, isTelling, type LabelledValue } from './labels.js';
import { prefixLength } from './line-prefixes.js';

/** Where a line begins, and the header of the table that it stands in. Reading can be taken up again from these. */
export interface Row {
  start: number;
  header: string | undefined;
}

interface Header {
  line: string;
  /** A row loses its prefix only if the header had one: otherwise a number at its start is a cell. */
  prefixed: boolean;
  delimiter: string;
  headings: string[];
}

const LINE = /[^\r\n]+/g;
/** A line, with any line breaks that are inside quotes. */
const ROW = /(?:[^"\r\n]{1,2000}|"[^"]{0,2000}"|"){1,500}/y;
const DELIMITERS = [',', '\t', ';', '|'];
const HEADING = /^[\p{L}#][\p{L}\d _.#/()'-]{0,39}$/u;
const OBJECT = /, ?"\w{1,40}":/;
const MAX_HEADER_LENGTH = 2000;

function cellsOf(line: string, delimiter: string): { start: number; end: number }[] {
  const cells = [];
  for (let from = 0; from <= line.length; ) {
    let start = from;
    while (line[start] === ' ' || line[start] === '\ufeff') start++;
    let closing = -1;
    if (line[start] === '"') {
      closing = line.indexOf('"', start + 1);
      while (closing >= 0 && line[closing + 1] === '"') closing = line.indexOf('"', closing + 2);
    }
    const next = line.indexOf(delimiter, Math.max(start, closing));
    from = next < 0 ? line.length + 1 : next + 1;
    const end = start + line.slice(start, from - 1).trimEnd().length;
    cells.push(closing < 0 ? { start, end } : { start: start + 1, end: closing });
  }
  return cells;
}

function headerOf(written: string): Header | undefined {
  if (written.length > MAX_HEADER_LENGTH || '.?!'.includes(written.slice(-1))) return undefined;
  if (!/[,;|\t]/.test(written) || !isTelling(written) || OBJECT.test(written)) return undefined;
  const prefix = prefixLength(written);
  const line = written.slice(prefix);
  for (const delimiter of DELIMITERS) {
    if (!line.includes(delimiter)) continue;
    const headings = cellsOf(line, delimiter).map(({ start, end }) => line.slice(start, end).replaceAll('**', ''));
    // A question may run straight into the table: "Sort this: name,phone".
    headings[0] = headings[0]?.split(': ').at(-1) ?? '';
    const named = headings.filter((heading) => heading !== '');
    // A list in code ends in a comma, and a sentence has more words.
    const isHeader =
      named.length >= 2 && named.every((heading) => HEADING.test(heading) && heading.split(' ').length <= 4);
    if (!isHeader || (delimiter === ',' && headings.at(-1) === '' && line.includes(', '))) continue;
    return { line: written, prefixed: prefix > 0 || line[0] === ' ', delimiter, headings: columnLabels(headings) };
  }
  return undefined;
}

/** The last row that begins by `index`. */
export function rowAt(text: string, index: number): Row | undefined {
  let last: Row | undefined;
  tableCells(text, (row) => {
    if (row.start <= index) last = row;
  });
  return last;
}

/** The cells of CSV, TSV and Markdown tables that stand under a telling heading. */
export function tableCells(text: string, visitRow?: (row: Row) => void): LabelledValue[] {
  const found: LabelledValue[] = [];
  let header: Header | undefined;
  if (!/[\r\n]/.test(text)) return found;
  eachMatch(LINE, text, ({ 0: line, index }) => {
    if (line.trim() === '') return;
    visitRow?.({ start: index, header: header?.line });
    ROW.lastIndex = index;
    const row = header && line.includes('"') ? (ROW.exec(text)?.[0] ?? line) : line;
    const prefix = header?.prefixed ? prefixLength(line) : 0;
    const cells = header ? cellsOf(row.slice(prefix), header.delimiter) : [];
    if (!header || cells.length !== header.headings.length) {
      // A ragged row does not end a table, but a sentence does.
      header = headerOf(line) ?? (cells.length < 2 || line.includes(', ') ? undefined : header);
      return;
    }
    LINE.lastIndex = index + Math.max(row.length, line.length);
    for (const [column, { start, end }] of cells.entries()) {
      const heading = header.headings[column] as string;
      // In a table of settings, each row names its own value.
      const name =
        /^value$/i.test(heading) && /name$|key$/i.test(header.headings[column - 1] ?? '') && cells[column - 1];
      const label = name ? row.slice(prefix + name.start, prefix + name.end) : heading;
      if (end > start && isTelling(label))
        found.push({ label, start: index + prefix + start, end: index + prefix + end });
    }
  });
  return found;
}
