import { isInSourceCode } from './find/code-context.js';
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

const CODE_HOST = String.raw`\b(?:git(?:hub|lab|ee)(?:usercontent)?\.com|(?:bitbucket|codeberg)\.org|huggingface\.co)`;
/** A repository's owner or name, or a package's, up to the value. */
const IN_PUBLIC_URL = new RegExp(
  String.raw`(?:${CODE_HOST}[/:]|\bgithub:|"repository": ?")([\w.-]+/)?[\w.-]*$|\b(npmjs\.com/package|pypi\.org/project|crates\.io/crates)/[@\w./-]*$`,
  'i',
);
const BEFORE_SLASH = /^[\w.-]*\/[\w.]/;
const BEFORE_SCOPE = /(?:^|[\s"'`(/])@[\w.-]*$/;
/** How source code names its authors' accounts. */
const BEFORE_HANDLE = /(?:git(?:hub|lab)\w{0,10}["']?: ?["']|\bTODO ?\()[\w.-]*$/i;

/** Whether a name or a login is here part of a repository's or a package's address, which a stand-in would break. */
export function isInPublicAddress(text: string, start: number, end: number): boolean {
  const before = textBefore(text, start, 2 * CONTEXT);
  if (!/[/:@("'][\w.-]*$/.test(before.slice(-CONTEXT))) return false;
  const [url, owner, registry] = IN_PUBLIC_URL.exec(before) ?? [];
  if (owner || registry) return true;
  const namesAccount = url !== undefined || BEFORE_SCOPE.test(before);
  if (namesAccount && BEFORE_SLASH.test(text.slice(end, end + CONTEXT))) return true;
  // A profile's address says only who someone is, so it stays only where a file credits its authors.
  const isCredit = url !== undefined || BEFORE_HANDLE.test(before) || before.endsWith('(@');
  return isCredit && isInSourceCode(text, start, end);
}

/** Whether a word that is someone's name elsewhere is here a month, a member in code, a command or a tool's verb. */
export function hasOtherSense({ text, definition }: Piece, start: number, end: number, isAlsoWord: boolean): boolean {
  const word = text.slice(start, end);
  const before = textBefore(text, start, CONTEXT);
  const after = text.slice(end, end + CONTEXT);
  if (MONTHS.has(word.toLowerCase()) && !/^['’]s/.test(after)) {
    if (BEFORE_MONTH.test(before) || AFTER_MONTH.test(after)) return true;
  }
  if (/^[a-z]+[A-Z]/.test(word) && /[a-z]\.$/.test(before) && /^[.(]/.test(after)) return true;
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
