import { indexAtOrAfter } from './ranges.js';

const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

/** Returns a function that turns a UTF-16 index into `text` into a count of code points. */
export function codePointCounter(text: string): (index: number) => number {
  const pairs = Array.from(text.matchAll(SURROGATE_PAIR), (match) => match.index);
  return (index) => index - indexAtOrAfter(pairs, index);
}
