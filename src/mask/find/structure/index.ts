import { decodedView, JSON_ESCAPE } from '../../text/escapes.js';
import type { View } from '../../text/view.js';
import { eachMatch } from '../span.js';
import { blockValues, hasBlocks } from './blocks.js';
import { changedValues } from './changes.js';
import type { LabelledValue } from './labels.js';
import { withoutPrefixes } from './line-prefixes.js';
import { hasLists, listedCells } from './lists.js';
import { hasOpenKeys, nextLineValues } from './next-lines.js';
import { pairedValues } from './pairs.js';
import { tableCells } from './tables.js';

/** An unclosed string is taken to the end of its line, so that no quote inside it starts another search. */
const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*){0,20000}"?/g;
/** Most short texts have none of these, and every structure needs one. */
const STRUCTURE = /[\r\n:=>[(]/;
const ESCAPED_STRUCTURE = /\\[n"]/;

/** The values that the text's structure gives a label, whatever stands before its lines. */
export function labelledValues(text: string): LabelledValue[] {
  if (!STRUCTURE.test(text)) return [];
  const found = tableCells(text).concat(pairedValues(text), changedValues(text));
  const [lists, blocks, openKeys] = [hasLists(text), hasBlocks(text), hasOpenKeys(text)];
  if (!lists && !blocks && !openKeys) return found;
  const view = withoutPrefixes(text);
  const inView = (lists ? listedCells(view.text) : []).concat(
    blocks ? blockValues(view.text) : [],
    openKeys ? nextLineValues(view.text) : [],
  );
  return found.concat(
    // A value at the very start of a line begins after its prefix.
    inView.map(({ label, start, end }) => ({ label, start: view.rawOffset(start + 1) - 1, end: view.rawOffset(end) })),
  );
}

/** Quoted strings that hold lines or quotes of their own, such as a file in a log's record, without their escapes. */
export function embeddedDocuments(text: string): View[] {
  const documents: View[] = [];
  if (!text.includes('\\') || !ESCAPED_STRUCTURE.test(text)) return documents;
  eachMatch(STRING, text, ({ 0: string, index }) => {
    if (!ESCAPED_STRUCTURE.test(string)) return;
    const view = decodedView(string.slice(1, string.endsWith('"') ? -1 : undefined), JSON_ESCAPE);
    documents.push({ text: view.text, rawOffset: (offset) => index + 1 + view.rawOffset(offset) });
  });
  return documents;
}
