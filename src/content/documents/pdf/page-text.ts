import { plainHeader } from '../plain-header.js';

/** A stretch of text as PDF.js gives it. `transform` is its matrix, which ends in its position. */
export interface TextItem {
  str: string;
  transform: number[];
  width: number;
}

/** Distances, in heights of the font. */
const GAP = { word: 0.15, column: 1.2, line: 0.6, paragraph: 1.9 };

/**
 * A page's text in the order in which it is drawn, which keeps columns apart as writers lay them out. The cells of a
 * table's row are parted by tabs, and paragraphs by an empty line.
 */
export function pageText(items: readonly TextItem[]): string {
  let text = '';
  let last: TextItem | undefined;
  let hasSpace = false;
  for (const item of items) {
    if (item.str.trim() === '') {
      hasSpace ||= item.str !== '';
      continue;
    }
    text += (last ? separator(last, item) || (hasSpace ? ' ' : '') : '') + item.str;
    last = item;
    hasSpace = false;
  }
  return withPlainHeaders(text);
}

function withPlainHeaders(text: string): string {
  let width = 1;
  return text.replace(/.+/g, (line) => {
    const cells = line.split('\t');
    const isFirstRow = cells.length > width && cells.every((cell) => !/^[\d\s\p{P}]{5,}$|@/u.test(cell));
    width = cells.length === 1 ? 1 : Math.max(width, cells.length);
    const plain = isFirstRow ? plainHeader(cells) : undefined;
    return plain ? `${line}\n${plain}` : line;
  });
}

function separator(last: TextItem, next: TextItem): string {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = last.transform;
  const [, , nextC = 0, nextD = 1, nextX = 0, nextY = 0] = next.transform;
  const height = Math.max(Math.hypot(c, d), Math.hypot(nextC, nextD));
  // Measured along and across the line, since a page may be turned.
  const scale = Math.hypot(a, b);
  const along = ((nextX - x) * a + (nextY - y) * b) / scale;
  const across = Math.abs((nextY - y) * a - (nextX - x) * b) / scale / height;
  if (across > GAP.line) return across > GAP.paragraph ? '\n\n' : '\n';
  const gap = (along >= 0 ? along - last.width : -along - next.width) / height;
  if (gap > GAP.column) return '\t';
  return gap > GAP.word ? ' ' : '';
}
