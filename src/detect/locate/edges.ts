import type { Range } from '../../wire/ranges.js';
import { offSurrogate } from '../sections.js';

/** What it costs for a passage to begin or end at each kind of place, in tokens' log-odds. */
const COSTS = { paragraph: 0, line: 2, sentence: 8, mark: 11, wrappedLine: 20, elsewhere: 32 };
const CONTEXT = 80;

const COMMENT_MARK = String.raw`(?:#+|\/\/+|\/\*+|\*+|<!--|--|[>;+-]|"""|''')`;
const PARAGRAPH_BEFORE = new RegExp(String.raw`\n[ \t]*${COMMENT_MARK}?[ \t]*\r?\n\s*$`);
const LINE_BEFORE = /(\S?)\s*\n\s*$/;
const SENTENCE_BEFORE = /[.!?]["')\]*]*\s+$|[。！？।]\s*$/;
const MARK_BEFORE = /(?:["'>|[(#]|<!--|\/[/*]|:\s)\s*$/;
const MARK_AFTER = /^[.!?。]*(?:["'<|\])]|-->|\*\/)/;

const OPENING = new RegExp(String.raw`^(?:\s*${COMMENT_MARK}(?=\s)|\s*(?:<!--|"""|'''))*\s*`);
const CLOSING = /\s*(?:-->|\*\/|"""|''')?\s*$/;
/** A closing quote with the rest of its row or statement, as in `",3` and `");`. */
const AFTER_QUOTED_VALUE = /"(?:[,;\t)\]][^" \n]{0,80})?$/;

/** People plant whole paragraphs and sentences, so the reader's doubts about a few tokens yield to the text's layout. */
export function edgeCost(text: string, at: number): number {
  const before = text.slice(Math.max(0, at - CONTEXT), at);
  const after = text.slice(at, at + CONTEXT);
  if (PARAGRAPH_BEFORE.test(before)) return COSTS.paragraph;
  const line = LINE_BEFORE.exec(before);
  if (line)
    return /[\p{L},]/u.test(line[1] ?? '') && /^(?:[#*/>]+ )?\p{Ll}+ /u.test(after) ? COSTS.wrappedLine : COSTS.line;
  if (SENTENCE_BEFORE.test(before)) return COSTS.sentence;
  return MARK_BEFORE.test(before) || MARK_AFTER.test(after) ? COSTS.mark : COSTS.elsewhere;
}

/** Leaves out the spaces and comment marks at the ends, and the quote that closes a value, so that code is still code. */
export function trimToWords(text: string, { start, end }: Range): Range {
  const stop = end + (/^[.!?。]+/.exec(text.slice(end, end + CONTEXT))?.[0].length ?? 0);
  const from = start + (OPENING.exec(text.slice(start, Math.min(stop, start + CONTEXT)))?.[0].length ?? 0);
  const last = stop - (CLOSING.exec(text.slice(Math.max(from, stop - CONTEXT), stop))?.[0].length ?? 0);
  const to = text[from - 1] === '"' ? from + lengthInsideQuotes(text.slice(from, last)) : last;
  return from < to ? { start: offSurrogate(text, from), end: offSurrogate(text, to) } : { start, end };
}

function lengthInsideQuotes(passage: string): number {
  const closesQuote = passage.replace(/\\.|[^"\\]+/gs, '').length % 2 === 1;
  return (closesQuote ? AFTER_QUOTED_VALUE.exec(passage)?.index : undefined) ?? passage.length;
}
