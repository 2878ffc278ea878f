import { TracedText } from '../disguises/traced-text.js';
import { mayBeStructure, type QuotedString, quotedStrings } from './quoted-strings.js';

/** A run of text that is scored on its own. It crosses threads, so it is plain data. */
export interface Segment {
  text: string;
  /** Where each character, and the end, stands in the whole text. */
  origins: Int32Array;
  /** The line breaks that join separate strings. */
  seams: number[];
  /** It is what remains of a structure without its prose: keys, ids and numbers. */
  isSkeleton: boolean;
}

/** Three words, or a run of a script without spaces. Shorter values, such as ids and names, instruct no one. */
const PROSE = /^\s*\S+\s+\S+\s+\S|[^ -~]{6}|^(?!https?:\/\/\S+$).{60}/s;
/** Shorter strings are read together, so that an attack cannot escape by being spread over fields. */
const READ_ALONE = 240;
const DEEPEST_NESTING = 4;

const NUMBER = String.raw`[ \t]{0,8}L?\d{1,7}(?:\t|[ ]?[|:→] ?)`;
const LINE_NUMBER = new RegExp(`^${NUMBER}`, 'gm');
const NUMBERED_LINES = new RegExp(`^(?:${NUMBER}.*\\r?\\n){2}${NUMBER}`, 'm');

export function isProse(text: string): boolean {
  return PROSE.test(text);
}

export function mayBeWrapped(text: string): boolean {
  return mayBeStructure(text) || NUMBERED_LINES.test(text);
}

/** Takes off what tools put around text: JSON, Python literals, YAML and line numbers. No word is dropped. */
export function unwrap(text: string): Segment[] {
  const found: Found = { prose: [], skeletons: [] };
  collect([new TracedText(text)], 0, found);
  const isLong = (strings: TracedText[]): boolean => strings.reduce((sum, s) => sum + s.text.length, 0) >= READ_ALONE;
  const short = found.prose.filter((strings) => !isLong(strings)).flat();
  return [
    ...[...found.prose.filter(isLong), short].flatMap((strings) => toSegment(strings, false)),
    // A nested structure's skeleton lies inside its parent's, so each keeps to itself and origins never go back.
    ...found.skeletons.flatMap((skeleton) => toSegment([skeleton], true)),
  ];
}

interface Found {
  prose: TracedText[][];
  skeletons: TracedText[];
}

/** `list` is one text, or the strings of a list. */
function collect(list: TracedText[], depth: number, found: Found): void {
  let plain: TracedText[] = [];
  for (const item of list) {
    const text = NUMBERED_LINES.test(item.text) ? item.replace(LINE_NUMBER, () => '') : item;
    const lists = depth < DEEPEST_NESTING ? proseLists(text.text) : [];
    if (lists.length === 0) {
      if (plain.length === 0) found.prose.push(plain);
      plain.push(text);
      continue;
    }
    plain = [];
    found.skeletons.push(text.without(lists.flat()));
    for (const strings of lists) {
      const contents = strings.map(({ start, end, unquote }) => unquote(text.slice(start, end)));
      collect(contents, depth + 1, found);
    }
  }
}

function proseLists(text: string): QuotedString[][] {
  const lists: QuotedString[][] = [];
  for (const string of quotedStrings(text)) {
    if (string.continuesList) lists.at(-1)?.push(string);
    else lists.push([string]);
  }
  return lists.filter((list) => isProse(list.map(({ start, end }) => text.slice(start, end)).join(' ')));
}

function toSegment(strings: TracedText[], isSkeleton: boolean): Segment[] {
  if (strings.length === 0) return [];
  const text = strings.map((string) => string.text).join('\n');
  const origins = new Int32Array(text.length + 1);
  const seams: number[] = [];
  let at = 0;
  for (const string of strings) {
    if (at > 0) seams.push(at - 1);
    for (let index = 0; index <= string.text.length; index++) origins[at++] = string.originOf(index);
  }
  return [{ text, origins, seams, isSkeleton }];
}
