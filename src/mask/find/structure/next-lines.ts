import { eachMatch, textBefore } from '../span.js';
import { isTelling, type LabelledValue } from './labels.js';
import { quotedAt } from './scalars.js';

const OPEN_KEY = /:[ \t]{0,8}(?:#.{0,200})?\r?\n/g;
/** A key with nothing after it but remarks, and the indent of the line that follows. */
const KEY_ALONE =
  /^([ \t]{0,80}(?:- )?)["']?([\w./-]{1,100})["']?:[ \t]{0,8}(?:#.{0,200})?\r?\n(?:[ \t]{0,80}(?:#.{0,200})?\r?\n){0,4}([ \t]{1,100})(?=\S)/gm;
/** One word that is no key, list, alias or tag. Several words are more often a parameter's description. */
const WORD = /[^\s#{[*&!|>-]\S{0,8192}(?<![:,;])/y;
const LINE_END = /[ \t]{0,80}(?:\r?\n|$|(?<= )#)/y;
const PLURAL = /[^s]s$/i;
const NAME_ABOVE = /\bname: ["']?([\w.-]{1,64})["']?\s*$/;

export function hasOpenKeys(text: string): boolean {
  let found = false;
  eachMatch(OPEN_KEY, text, ({ index }) => {
    const before = textBefore(text, index, 24);
    found ||= before.endsWith('value') || isTelling(before);
  });
  return found;
}

/** YAML values that stand on the line after their key. */
export function nextLineValues(text: string): LabelledValue[] {
  const found: LabelledValue[] = [];
  eachMatch(KEY_ALONE, text, ({ 1: keyIndent = '', 2: key = '', 3: indent = '', index }, start) => {
    KEY_ALONE.lastIndex = start - indent.length;
    const label = key === 'value' ? (NAME_ABOVE.exec(textBefore(text, index, 100))?.[1] ?? '') : key;
    if (indent.length <= keyIndent.length || PLURAL.test(key) || !isTelling(label)) return;
    WORD.lastIndex = start;
    const value =
      quotedAt(text, start) ?? (WORD.test(text) ? { start, end: WORD.lastIndex, next: WORD.lastIndex } : undefined);
    if (!value) return;
    LINE_END.lastIndex = value.next;
    if (LINE_END.test(text)) found.push({ label, start: value.start, end: value.end });
  });
  return found;
}
