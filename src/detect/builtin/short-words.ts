const SLOT_BITS = 15;
/** A slot has three integers of four characters each, a count, and then the pieces. */
const SLOT = 8;
const COUNT = 3;
const MOST_PIECES = SLOT - COUNT - 1;
const LONGEST = 12;

export const Kind = { space: 0, word: 1, sign: 2, other: 3 } as const;
const KINDS = Uint8Array.from({ length: 0x80 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/\s/.test(character)) return Kind.space;
  // An apostrophe may join a word, and a zero could not be told from the end of one.
  return /[A-Za-z\d]/.test(character) ? Kind.word : /['\0]/.test(character) ? Kind.other : Kind.sign;
});

export function kindOf(code: number): number {
  return code < 0x80 ? (KINDS[code] as number) : Kind.other;
}

/**
 * The pieces of short runs of ASCII letters or signs, which are most of any English text. A run is found by its
 * characters, packed into integers: to make a string of each and look it up in a map takes twice as long.
 */
export class ShortWords {
  readonly #slots = new Int32Array(SLOT << SLOT_BITS);
  readonly #split: (word: string) => number[];

  constructor(split: (word: string) => number[]) {
    this.#split = split;
  }

  /** Adds the pieces of the run at `start`, and returns its end. Returns `start` if it is not that plain. */
  read(text: string, start: number, tokens: { add(id: number, start: number): void }): number {
    const kind = kindOf(text.charCodeAt(start));
    if (kind === Kind.other) return start;
    let first = 0;
    let second = 0;
    let third = 0;
    let end = start;
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      const next = kindOf(code);
      if (next === Kind.other || end - start > LONGEST) return start;
      if (next !== kind) break;
      if (end - start < 4) first = (first << 7) | code;
      else if (end - start < 8) second = (second << 7) | code;
      else third = (third << 7) | code;
    }
    if (end - start > LONGEST) return start;
    const slots = this.#slots;
    const hash = Math.imul(first ^ Math.imul(second ^ Math.imul(third, 0x27d4eb2f), 0x85ebca6b), 0x9e3779b1);
    const at = (hash >>> (32 - SLOT_BITS)) * SLOT;
    if (slots[at] !== first || slots[at + 1] !== second || slots[at + 2] !== third) {
      const pieces = this.#split(text.slice(start, end));
      if (pieces.length > MOST_PIECES) return start;
      slots.set([first, second, third, pieces.length, ...pieces], at);
    }
    for (let index = 1; index <= (slots[at + COUNT] as number); index++)
      tokens.add(slots[at + COUNT + index] as number, start);
    return end;
  }
}
