import { type Edit, splice } from '../../../wire/splice.js';
import type { Line, Piece } from './layout.js';
import { isNumber } from './numbers.js';

/** A string, a sheet's name in quotes, a table's column in brackets, or a word, which may be a sheet's name. */
const TOKEN = /"((?:[^"]|"")*)"|'((?:[^']|'')+)'!|(?<=\[@?)(\p{L}[^[\]]*)(?=\])|([\p{L}\p{N}_.]+)(!?)/gu;
const LONGEST_SHEET_NAME = 31;

/** The formulas of one file, and its sheets' names, which they refer to. */
export class Formulas {
  /** New names, by the old name in lower case. */
  readonly #renamed = new Map<string, string>();
  readonly #taken = new Set<string>();
  readonly #formulas: { formula: Piece; edits: Edit[] }[] = [];
  readonly #mentions: Piece[] = [];

  /** A line for each string, column's name and long number in a formula. The rest of it is never changed, so that it still works. */
  literals(formula: Piece): Line[] {
    const edits: Edit[] = [];
    this.#formulas.push({ formula, edits });
    return [...formula.text.matchAll(TOKEN)].flatMap(({ 0: token, 1: string, 3: column, index: start }) => {
      if (string === undefined && !column && !/^\d{7,}$/.test(token)) return [];
      const write = (text: string): void => {
        const literal = string === undefined && isNumber(text) ? text : `"${text.replaceAll('"', '""')}"`;
        edits.push({ start, end: start + token.length, text: column ? text.replace(/[[\]#']/g, "'$&") : literal });
      };
      return [[{ text: string?.replaceAll('""', '"') ?? token, write }]];
    });
  }

  /** A piece for a sheet's name. A new name is fitted to what Excel allows. */
  sheetName({ text: old, write }: Piece): Piece {
    this.#taken.add(old.toLowerCase());
    return {
      text: old,
      write: (text) => {
        const wanted = text.replace(/[[\]:*?/\\\s]+|^'|'$/g, ' ').trim() || 'Sheet';
        const numbered = (suffix: string): string =>
          wanted.slice(0, LONGEST_SHEET_NAME - suffix.length).replace(/[' ]+$/, '') + suffix;
        let name = numbered('');
        for (let number = 2; this.#taken.has(name.toLowerCase()); number++) name = numbered(` ${number}`);
        this.#taken.add(name.toLowerCase());
        this.#renamed.set(old.toLowerCase(), name);
        write?.(name);
      },
    };
  }

  /** A place that holds a sheet's bare name, and follows it. */
  mention(piece: Piece): void {
    this.#mentions.push(piece);
  }

  save(): void {
    for (const { text, write } of this.#mentions) {
      const name = this.#renamed.get(text.toLowerCase());
      if (name) write?.(name);
    }
    for (const { formula, edits } of this.#formulas) {
      const changed = splice(formula.text, edits).replace(TOKEN, (token, _, quoted, _column, bare, mark) => {
        const names: string[] = (quoted?.replaceAll("''", "'") ?? (mark ? bare : '')).split(':');
        const renamed = names.map((name) => this.#renamed.get(name.toLowerCase()) ?? name).join(':');
        return renamed === names.join(':') ? token : `'${renamed.replaceAll("'", "''")}'!`;
      });
      if (changed !== formula.text) formula.write?.(changed);
    }
  }
}
