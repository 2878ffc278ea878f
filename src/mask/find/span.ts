/** A sensitive value's place in a text, in UTF-16 units, with the end excluded. */
export interface Span {
  type: string;
  start: number;
  end: number;
}

/** `confidence` runs from 0 to 1, and is compared with the policy's threshold. */
export type ReportSpan = (type: string, start: number, end: number, confidence: number) => void;

export interface Recogniser {
  name: string;
  types: string[];
  description: string;
  /** Reads the text as written. The others get it with escapes decoded and Unicode variants made plain. */
  raw?: boolean;
  /** Every value that it finds has a digit, so it is not given a text that has none. */
  numeric?: boolean;
  /** A finding may depend on text that is more than a line and a thousand characters away. */
  farReaching?: boolean;
  /** Must take time linear in the length of the text, whatever it holds. */
  find(text: string, report: ReportSpan, threshold: number): void;
}

/** Like `matchAll`, without its copy of the pattern, which costs more than searching a short text. */
export function eachMatch(pattern: RegExp, text: string, visit: (match: RegExpExecArray, end: number) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) visit(match, pattern.lastIndex);
}

/**
 * Like `eachMatch`, for a slow pattern whose every match holds a match of the quick `anchor`. Only the text within `reach`
 * of those is searched, so `reach` must exceed the length of a match with all that it looks at on either side.
 */
export function eachMatchNear(
  pattern: RegExp,
  { anchor, reach }: { anchor: RegExp; reach: number },
  text: string,
  visit: (value: string, start: number, end: number) => void,
): void {
  let from = 0;
  let to = 0;
  const search = () => {
    if (to > from)
      eachMatch(pattern, text.slice(from, to), (match, end) => visit(match[0], from + match.index, from + end));
  };
  eachMatch(anchor, text, ({ index }, end) => {
    if (index - reach > to) {
      search();
      from = index - reach;
    }
    to = end + reach;
  });
  search();
}

export function textBefore(text: string, index: number, length: number): string {
  return text.slice(Math.max(0, index - length), index);
}

/** Turns patterns separated by white space into one that matches any of them. */
export function anyOf(patterns: string): string {
  return `(?:${patterns.trim().replace(/\s+/g, '|')})`;
}
