import type { Line, Piece } from './layout.js';
import { type Attribute, type Characters, type Element, escapeXml, type XmlPart } from './xml.js';

/** Excel writes a carriage return, for one, as _x000D_. */
const SHEET_ESCAPE = /_x([\dA-Fa-f]{4})_/g;
/** Words in a sheet's header or footer, or a code such as &C for the centre. */
const PRINT_SEGMENT = /(?:[^&]|&&)+|&(?:"[^"]*"|K[\dA-F+-]{6}|\d+|[A-Z])?/g;

/** `fit` turns a new text into one that the attribute may hold. */
export function attributePiece(part: XmlPart, attribute: Attribute, fit = (text: string) => text): Piece {
  return { text: part.valueOf(attribute), write: (text) => part.replace(attribute, escapeXml(fit(text))) };
}

export function characterPiece(part: XmlPart, node: Characters): Piece {
  const markup = {
    text: escapeXml,
    cdata: (text: string) => `]]>${escapeXml(text)}<![CDATA[`,
    remark: (text: string) => text.replace(/-(?=-|$)|\?(?=>)/g, '$& '),
  }[node.kind];
  return { text: part.valueOf(node), write: (text) => part.replace(node, markup(text)) };
}

export function runPiece(part: XmlPart, element: Element, node: Characters): Piece {
  const { text: old, write } = characterPiece(part, node);
  const isInSheet = /^xl\//i.test(part.name) && element.prefix !== 'a:';
  return {
    text: isInSheet ? old.replace(SHEET_ESCAPE, (_, code) => String.fromCharCode(Number.parseInt(code, 16))) : old,
    write(text) {
      // Word and Excel drop spaces at the edges unless told not to. Drawings keep them, and allow no such attribute.
      const needsMark = /^\s|\s$/.test(text) && element.prefix !== 'a:' && element.attributes.length === 0;
      const tagEnd = element.innerStart - 1;
      if (needsMark && node === element.children[0])
        part.replace({ start: tagEnd, end: tagEnd }, ' xml:space="preserve"');
      write?.(isInSheet ? text.replace(SHEET_ESCAPE, '_x005F$&') : text);
    },
  };
}

/** The words of a sheet's header or footer, apart from its codes. */
export function printLines(part: XmlPart, node: Characters): Line[] {
  const segments = part.valueOf(node).match(PRINT_SEGMENT) ?? [];
  const edit = { start: node.start, end: node.end, text: '' };
  return segments.flatMap((segment, index) => {
    const write = (text: string): void => {
      segments[index] = text.replaceAll('&', '&&');
      if (!part.edits.includes(edit)) part.edits.push(edit);
      edit.text = escapeXml(segments.join(''));
    };
    return /^&(?!&)/.test(segment) ? [] : [[{ text: segment.replaceAll('&&', '&'), write }]];
  });
}
