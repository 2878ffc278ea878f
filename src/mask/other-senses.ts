import { type Span, textBefore } from './find/span.js';
import { MONTH_NAMES } from './text/months.js';
import type { Piece } from './types.js';

const CONTEXT = 48;
const MONTHS = new Set(MONTH_NAMES.flat().map((name) => name.toLowerCase()));
/** A day, or a word that goes with a time and not with a person. */
const BEFORE_MONTH =
  /(?:\b\d{1,2}(?:st|nd|rd|th|er|\.)?(?: of| de)?|\b(?:in|until|till|since|during|early|late|mid|last|next|this|every|end of|start of|im|en|em))[ -]$/i;
const AFTER_MONTH = /^,? (?:\d{1,2}(?:st|nd|rd|th)?|\d{4})\b/;
const BEFORE_COMMAND = /(?:^|[\n`"'$|&;(]|\b(?:run|sudo|exec|npx|uvx|-m))[ \t]*$/i;
const OPENS_SENTENCE = /(?:^|[\n.:!?*-])[ \t]*$/;
const ASSIGNED_TO = /[\w.-]+(?=["']?[ \t]*[:=][ \t]*["']?$)/;

/** Whether a word that is someone's name elsewhere is here a month, a command, or the verb of a tool's instructions. */
export function hasOtherSense({ text, definition }: Piece, start: number, end: number, isAlsoWord: boolean): boolean {
  const word = text.slice(start, end);
  const before = textBefore(text, start, CONTEXT);
  const after = text.slice(end, end + CONTEXT);
  if (MONTHS.has(word.toLowerCase()) && !/^['’]s/.test(after)) {
    if (BEFORE_MONTH.test(before) || AFTER_MONTH.test(after)) return true;
  }
  if (/^[a-z]+$/.test(word) && /^ --?[a-z]/i.test(after)) {
    return /^ --(?:help|version)\b/.test(after) || BEFORE_COMMAND.test(before);
  }
  return Boolean(definition) && isAlsoWord && /^ \S/.test(after) && OPENS_SENTENCE.test(before);
}

/**
 * The word, if this password only repeats its own label, as in `RABBITMQ_PASSWORD=rabbitmq`. Elsewhere that word names
 * the service, and to mask it there would hide nothing that the label does not show.
 */
export function wordOfLabel({ text, key = '' }: Piece, { type, start, end }: Span): string | undefined {
  if (type !== 'SECRET' || end - start > CONTEXT) return undefined;
  const word = text.slice(start, end).toLowerCase();
  if (!/^[a-z]+$/.test(word)) return undefined;
  const label = start === 0 ? key : ASSIGNED_TO.exec(textBefore(text, start, CONTEXT))?.[0];
  return label?.toLowerCase().includes(word) ? word : undefined;
}
