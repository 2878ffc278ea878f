import { REACH } from './originals.js';

/** What a written text is for. A `command` is run; an `argument` is any other input of a tool. */
export type Use = 'answer' | 'argument' | 'command';

/** The place where the model wrote a notice. */
export interface Site {
  use: Use;
  /** All of the text up to the notice. */
  head: string;
  /** The text on each side, within reach, and without the marks of a patch. */
  before: string;
  after: string;
  /** No text follows `after`. */
  endsInReach: boolean;
  /** In a patch: the mark of the notice's line, and how far into `head` the hunk's header stands. */
  patch?: { mark: string; headerAt: number | undefined };
}

const HUNK_START = /^(?:@@|\*\*\* (?:Add|Update) File: )/;
const HUNK_LINE = /^(?:[ +\-\\]|\r?$)/;
const MARK = /(?<=\n)[ +-]/g;
/** Such as `"note": "Some` or, in a list, `["Some`. */
const OPEN_JSON_STRING = /(?:"\s*:\s*\[?|^\s*\[|",)\s*"(?:[^"\\]|\\.)*$/;

/** `mayBeBareDiff`: the API has patches that consist of marked lines alone. */
export function siteOf(head: string, tail: string, endsInReach: boolean, use: Use, mayBeBareDiff: boolean): Site {
  const patch = patchAround(head, mayBeBareDiff);
  const [before, after] = [head.slice(-REACH.before), tail.slice(0, REACH.after)];
  if (!patch) return { use, head, before, after, endsInReach };
  return { use, head, patch, endsInReach, before: `\n${before}`.replace(MARK, ''), after: after.replace(MARK, '') };
}

export function endsInJsonString(before: string): boolean {
  return OPEN_JSON_STRING.test(before.slice(before.lastIndexOf('\n') + 1));
}

function patchAround(head: string, mayBeBareDiff: boolean): Site['patch'] {
  const lines = head.split('\n');
  const mark = lines.at(-1)?.[0];
  if (!mark || !' +-'.includes(mark)) return undefined;
  const header = lines.findLastIndex((line) => !HUNK_LINE.test(line));
  if (header < 0) return mayBeBareDiff ? { mark, headerAt: undefined } : undefined;
  if (!HUNK_START.test(lines[header] as string)) return undefined;
  return { mark, headerAt: head.length - lines.slice(header).join('\n').length };
}
