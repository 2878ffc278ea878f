import { eachMatch } from '../span.js';
import { isTelling, type LabelledValue } from './labels.js';
import { quotedAt, type Scalar } from './scalars.js';

const ATTRIBUTE = /(?<![\w.-])([\w.-]{1,64})"? {0,60}[=:] {1,60}(?="|null )/g;
const ARROW = / [-=]> (?=")/y;

/** The new value of a change such as Terraform's `"old" -> "new"`, given where the old one ends. */
export function changedTo(text: string, index: number): Scalar | undefined {
  ARROW.lastIndex = index;
  return ARROW.test(text) ? quotedAt(text, ARROW.lastIndex) : undefined;
}

/** In a plan, an attribute's name is also the label of the value that it is about to get. */
export function changedValues(text: string): LabelledValue[] {
  const found: LabelledValue[] = [];
  if (!text.includes('> "')) return found;
  eachMatch(ATTRIBUTE, text, ([, label = ''], old) => {
    const value = isTelling(label) && changedTo(text, quotedAt(text, old)?.next ?? old + 'null'.length);
    if (value) found.push({ label, start: value.start, end: value.end });
  });
  return found;
}
