import { type Line, labelled } from './layout.js';
import type { Numbers } from './numbers.js';
import { attributePiece } from './pieces.js';
import { type Attribute, type Element, withoutPrefix, type XmlPart } from './xml.js';

/** Attributes that hold a user's words, on any element. */
const WORDED = new Set(
  `author initials userId userName refreshedBy descr title alt tooltip string instr href display displayText caption
   prompt promptTitle error errorTitle comment description connection command url altText altTextSummary
   totalsRowLabel`.split(/\s+/),
);
/** Attributes that hold words on these elements, and are references or settings on others. */
const WORDED_ON = new Map(
  Object.entries({
    name: 'docPr cNvPr cSld cmAuthor author userInfo property docVar tag section tableColumn cacheField dataField',
    val: 'docVar tag alias default listEntry statusText helpText tblCaption tblDescription filter customFilter query',
    value: 'listItem',
    displayName: 'person',
    v: 's n',
  }).map(([attribute, elements]) => [attribute, new Set(elements.split(' '))]),
);
/** Any attribute is read that holds five words in a row, a sentence without spaces, or an e-mail address. */
const PROSE = /\p{L}(?:\p{P}? \p{L}{1,30}){4}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]{12}|\w@[\w-]{1,63}\.[a-z]{2}/u;
const FONT = /^(typeface|ascii|hAnsi|eastAsia|cs|font|style)$/;
/** Such as "Picture 3" or "Title 1". */
const GIVEN_NAME = /^(\p{L}+ ){1,4}\d{1,4}$/u;
const SCHEMA = /^(xmlns|xml|xsi)\b/;

export function isProse(text: string): boolean {
  return PROSE.test(text);
}

/** A line for each attribute that holds words. In XML that is not Office's own, any attribute may. */
export function attributeLines(
  part: XmlPart,
  element: Element,
  attributes: readonly Attribute[],
  isForeign: boolean,
  numbers: Numbers,
): Line[] {
  const lines: Line[] = [];
  for (const attribute of attributes) {
    const name = withoutPrefix(attribute.name);
    const text = part.valueOf(attribute);
    const isLink = name === 'Target' && part.attribute(element, 'TargetMode') === 'External';
    const isListed = WORDED.has(name) || (WORDED_ON.get(name)?.has(element.name) && !isGivenName(name, text));
    const isRead = isLink || isListed || (isForeign ? !SCHEMA.test(attribute.name) : !FONT.test(name) && isProse(text));
    if (!isRead) continue;
    const piece = attributePiece(part, attribute, isLink ? asLink : name === 'name' ? asName(attribute) : undefined);
    const isNumber = element.name === 'n' && name === 'v';
    lines.push(labelled(labelOf(part, element, name, isForeign), [isNumber ? numbers.cached(piece) : piece]));
  }
  return lines;
}

function isGivenName(name: string, text: string): boolean {
  return name === 'name' && GIVEN_NAME.test(text);
}

/** Word takes a file with a malformed link for damaged. */
function asLink(text: string): string {
  return text.replace(/[\s[\]<>"]/g, encodeURIComponent) || 'about:blank';
}

/** A name may not be empty, nor often the same as its neighbour's. */
function asName({ start }: Attribute): (text: string) => string {
  return (text) => text || `_${start}`;
}

function labelOf(part: XmlPart, element: Element, name: string, isForeign: boolean): string | undefined {
  if (/^(author|userName|refreshedBy)$/.test(name) || /^(cmAuthor|author|person|userInfo)$/.test(element.name)) {
    return /name|author|By/i.test(name) ? 'author' : undefined;
  }
  if (/^val(ue)?$/.test(name)) return part.attribute(element, 'name') ?? (isForeign ? element.name : undefined);
  return isForeign ? name : undefined;
}
