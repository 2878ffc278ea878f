import { isTelling } from '../../mask/find/structure/labels.js';
import { tableCells } from '../../mask/find/structure/tables.js';

/** A second header of only the telling headings, where one such as "Amount ($)" keeps the masker from seeing the first. */
export function plainHeader(headings: string[]): string | undefined {
  const isUnderstood = (cells: string[]): boolean =>
    tableCells(`${cells.join('\t')}\n${cells.map(() => 'x').join('\t')}`).length > 0;
  // In a form of two columns, the first row is a label and its value.
  if (isUnderstood(headings) || (headings.length === 2 && /[\d@]/.test(headings[1] as string))) return undefined;
  const plain = headings.map((heading) => {
    const words = heading.replace(/[^\p{L}\d_ -]/gu, '').trim();
    return isTelling(words) && isUnderstood([words, '#']) ? words : '#';
  });
  if (plain.length === 1) plain.push('#');
  return isUnderstood(plain) ? plain.join('\t') : undefined;
}
