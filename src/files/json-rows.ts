import { countLineBreaks } from '../text-file.js';
import { columnKey, describeColumns, type RequiredColumns, type Row } from './columns.js';
import { lineError, linesOf } from './text.js';

/** Comments, and the fence around rows that were pasted from Markdown. */
const COMMENT = /^(#|\/\/|```)/;

/** Reads objects one after another: a line each, spread over lines, or as the items of one array. */
export async function* readJsonRows(
  path: string,
  pieces: AsyncIterable<string>,
  required: RequiredColumns,
): AsyncGenerator<Row> {
  const splitter = new ObjectSplitter(path);
  for await (const text of linesOf(pieces)) {
    for (const { line, json } of splitter.take(text)) {
      const values = new Map(
        Object.entries(parseObject(json, path, line)).map(([key, value]) => [columnKey(key), value]),
      );
      const missing = required.filter((names) => !names.some((name) => values.has(name)));
      if (missing.length > 0) throw lineError(path, line, `The row needs ${describeColumns(missing)}. Add it.`);
      yield { line, values };
    }
  }
  splitter.finish();
}

function parseObject(json: string, path: string, line: number): object {
  try {
    return JSON.parse(json);
  } catch (error) {
    // The parser's own message quotes the text.
    const position = Number(/position (\d+)/.exec(String(error))?.[1] ?? 0);
    throw invalidJson(path, line + countLineBreaks(json.slice(0, position)));
  }
}

function invalidJson(path: string, line: number): Error {
  const mend = 'Write one object a line, with double quotes, \\n for a line break and no trailing comma.';
  return lineError(path, line, `This is not a valid JSON object. ${mend}`);
}

/** Finds where each outermost object begins and ends. JSON.parse judges what is between. */
class ObjectSplitter {
  #line = 0;
  #depth = 0;
  #open = { line: 0, json: '' };

  constructor(private readonly path: string) {}

  *take(text: string): Generator<{ line: number; json: string }> {
    this.#line++;
    if (COMMENT.test(text.trimStart())) return;
    let start = 0;
    let inString = false;
    for (let at = 0; at < text.length; at++) {
      const character = text.charAt(at);
      if (inString) {
        if (character === '\\') at++;
        else inString = character !== '"';
      } else if (character === '{') {
        if (this.#depth++ > 0) continue;
        this.#open = { line: this.#line, json: '' };
        start = at;
      } else if (this.#depth === 0) {
        if (!/[\s,[\]]/.test(character)) throw invalidJson(this.path, this.#line);
      } else if (character === '"') {
        inString = true;
      } else if (character === '}' && --this.#depth === 0) {
        yield { line: this.#open.line, json: this.#open.json + text.slice(start, at + 1) };
      }
    }
    if (inString) throw invalidJson(this.path, this.#line);
    if (this.#depth > 0) this.#open.json += `${text.slice(start)}\n`;
  }

  finish(): void {
    if (this.#depth > 0) throw lineError(this.path, this.#open.line, 'This object is never closed. Add its "}".');
  }
}
