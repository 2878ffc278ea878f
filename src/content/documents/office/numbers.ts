import type { Piece } from './layout.js';

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(E[-+]?\d+)?$/i;
/** Equal numbers with fewer digits are equal by chance, and not copies. */
const LONG_NUMBER = /^\d{7,}$/;
const DAY_MS = 86_400_000;
/** The ids of the built-in formats that show a date. */
const DATE_FORMATS = /^(1[4-7]|22|2[7-9]|3[0-1]|36|5[0-8])$/;

export function isNumber(text: string): boolean {
  return NUMBER.test(text);
}

/** A long whole number may be stored as 4.111111111111111E+15. A long fraction would pass for a card's number. */
function writtenOut(stored: string): string {
  const number = Number(stored);
  if (!isNumber(stored) || !/[.e]/i.test(stored)) return stored;
  return String(Number.isInteger(number) ? number : Number(number.toPrecision(10)) || number);
}

/** How a cell shows its number, and the number for a changed text, if it is one. */
export interface NumberFormat {
  show(stored: string): string;
  parse(shown: string): string | undefined;
}

export const PLAIN: NumberFormat = { show: writtenOut, parse: (shown) => (isNumber(shown) ? shown : undefined) };

/** Only dates and patterns of digits, such as 000-00-0000, bear on what a value is taken for. */
export function numberFormat(id: string, code: string, countsFrom1904: boolean): NumberFormat {
  const pattern = (code.split(';').at(-1) as string).replace(/\[[^\]]{0,40}\]|["\\]/g, '');
  if (/^[0# ()+-]+$/.test(pattern) && /[0#].*[0#]/.test(pattern)) return digitPattern(pattern);
  const isDate = DATE_FORMATS.test(id) || /[dy]/i.test(code.replace(/"[^"]*"|\\.|\[[^\]]{0,40}\]/g, ''));
  return isDate ? dates(countsFrom1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30)) : PLAIN;
}

function digitPattern(pattern: string): NumberFormat {
  const places = pattern.replace(/[^0#]/g, '');
  return {
    show(stored) {
      const digits = [...writtenOut(stored).padStart(places.replace(/^#+/, '').length, '0')];
      if (digits.length !== places.length || !/^\d+$/.test(digits.join(''))) return writtenOut(stored);
      return pattern.replace(/[0#]/g, () => digits.shift() as string);
    },
    parse: (shown) => (/^[ (+]*\d[\d ()-]*$/.test(shown) ? String(BigInt(shown.replace(/\D/g, ''))) : undefined),
  };
}

function dates(epoch: number): NumberFormat {
  return {
    show: (stored) => new Date(epoch + Math.floor(Number(stored)) * DAY_MS).toJSON()?.slice(0, 10) ?? stored,
    parse(shown) {
      const days = (Date.parse(shown) - epoch) / DAY_MS;
      return /^\d{4}-\d\d-\d\d$/.test(shown) && days > 0 ? String(days) : undefined;
    },
  };
}

/**
 * The numbers of one file. Charts and pivot tables keep copies of cells without their header or format, where the masker
 * cannot know them, so a copy follows its cell.
 */
export class Numbers {
  readonly #replaced = new Map<string, string>();
  readonly #untouched = new Set<Piece>();

  /** A piece for a place that can hold nothing but a number. */
  cached(stored: Piece): Piece {
    const piece: Piece = {
      text: writtenOut(stored.text),
      write: (text) => {
        this.#untouched.delete(piece);
        stored.write?.(isNumber(text) ? text : '0');
      },
    };
    if (LONG_NUMBER.test(piece.text)) this.#untouched.add(piece);
    return piece;
  }

  noteReplaced(stored: string, replacement: string): void {
    this.#replaced.set(writtenOut(stored), replacement);
  }

  updateCopies(): void {
    for (const { text, write } of this.#untouched) {
      const replacement = this.#replaced.get(text);
      if (replacement !== undefined) write?.(replacement);
    }
  }
}
