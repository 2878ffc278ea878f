import { pipeline } from 'node:stream';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAtOnce } from 'csv-parse/sync';
import { countLineBreaks } from '../text-file.js';
import { columnKey, describeColumns, type RequiredColumns, type Row } from './columns.js';
import { lineError } from './text.js';

interface Header {
  keys: string[];
  delimiter: string;
  line: number;
  /** Where the line after it begins. */
  end: number;
}

const DELIMITERS = [',', ';', '\t', '|'];
const MOST_TITLE_LINES = 50;
const QUOTING = 'Put the cell in double quotes, and double each quote inside it.';
const CSV: Options = { record_delimiter: ['\r\n', '\n', '\r'], relax_column_count: true };

export async function* readCsvRows(
  path: string,
  head: string,
  rest: AsyncIterable<string>,
  required: RequiredColumns,
): AsyncGenerator<Row> {
  const header = findHeader(path, head, required);
  const { keys, delimiter } = header;
  let nextLine = header.line + 1;

  // Lines are counted as records are parsed, since an error discards those that wait to be read.
  const toRow = ({ record, raw }: { record: string[]; raw: string }): Row | undefined => {
    const line = nextLine;
    const breaks = record.reduce((sum, cell) => sum + countLineBreaks(cell), 0);
    // People type stray quotes, so they are allowed; but one that runs over a line break has swallowed a row.
    if (breaks > 0) parseAtOnce(raw, { ...CSV, delimiter, trim: true });
    nextLine += breaks + 1;
    const cells = record.map((cell) => cell.trim());
    if (cells.every((cell) => cell === '') || keys.every((key, at) => key === columnKey(cells[at] ?? ''))) return;
    // The end of a table that was pasted from Markdown.
    if (raw.trim() === '```') return;
    if (cells.slice(keys.length).some(Boolean)) {
      const message = `The row has ${cells.length} cells, but the header on line ${header.line} has ${keys.length}.`;
      throw lineError(path, line, `${message} A text may hold ${JSON.stringify(delimiter)}. ${QUOTING}`);
    }
    return { line, values: new Map(keys.flatMap((key, at) => (key ? [[key, record[at] ?? '']] : []))) };
  };
  const on_record = toRow as unknown as Options['on_record'];
  // In a file with spaces after its commas, a quote after a space still opens a cell.
  const parser = parse({ ...CSV, delimiter, relax_quotes: true, ltrim: true, raw: true, on_record });
  async function* body(): AsyncGenerator<string> {
    yield head.slice(header.end);
    yield* rest;
  }
  try {
    // Its errors reach us through the parser.
    yield* pipeline(body, parser, () => {});
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw lineError(path, nextLine, `A quote that opens in this row is not closed properly. ${QUOTING}`);
  }
}

/** The first line that names every required column, which passes over titles, comments and Excel's `sep=`. */
function findHeader(path: string, head: string, required: RequiredColumns): Header {
  const declared = /^\s*"?sep=(.)"?\s*$/im.exec(head.slice(0, 20))?.[1];
  let line = 0;
  for (const { 0: text, index } of head.matchAll(/[^\r\n]*(?:\r\n|\r|\n|$)/g)) {
    if (++line > MOST_TITLE_LINES) break;
    const [best] = (declared ? [declared] : DELIMITERS)
      .map((delimiter) => ({ delimiter, keys: cellsOf(text, delimiter).map(columnKey) }))
      .filter(({ keys }) => required.every((names) => names.some((name) => keys.includes(name))))
      .sort((one, other) => other.keys.length - one.keys.length);
    if (!best) continue;
    const repeated = best.keys.find((key, at) => key && best.keys.indexOf(key) !== at);
    if (repeated) throw lineError(path, line, `Two columns are named ${JSON.stringify(repeated)}. Rename one.`);
    return { ...best, line, end: index + text.length };
  }
  const example = required.map(([name]) => name).join(',');
  throw lineError(
    path,
    1,
    `No header names ${describeColumns(required)}. Begin the file with a line such as: ${example}`,
  );
}

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parseAtOnce(line, { ...CSV, delimiter, relax_quotes: true, ltrim: true })[0] ?? [];
  } catch {
    return [];
  }
}
