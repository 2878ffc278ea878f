import type { EncodingFlag } from '../text-file.js';
import type { RequiredColumns, Row } from './columns.js';
import { readCsvRows } from './csv-rows.js';
import { readJsonRows } from './json-rows.js';
import { streamText } from './text.js';

const HEAD_LENGTH = 64 * 1024;
const JSON_START = /^(?:\[\s*)?\{|^\[\s*\]\s*$/;

/**
 * Streams the records of a JSON Lines, JSON or CSV file (or `-`), told apart by their contents. Blank rows are
 * skipped. Throws `invalid_input` with the file, the line and the mend, and never with a row's text.
 */
export async function* readRows(path: string, required: RequiredColumns, flag: EncodingFlag): AsyncGenerator<Row> {
  const pieces = streamText(path, flag);
  let head = '';
  async function* whole(): AsyncGenerator<string> {
    yield head;
    yield* pieces;
  }
  try {
    while (head.length < HEAD_LENGTH) {
      const next = await pieces.next();
      if (next.done) break;
      head += next.value;
    }
    const start = head.replace(/^[ \t]*(#|\/\/|```).*/gm, '').trim();
    if (head.trim() === '') return;
    yield* JSON_START.test(start) ? readJsonRows(path, whole(), required) : readCsvRows(path, head, pieces, required);
  } finally {
    await pieces.return(undefined);
  }
}
