/** U+FDFA, a whole Arabic phrase in one character, is the longest. */
export const GREATEST_EXPANSION = 18;

const MAY_EXPAND = /[\u0080-\uffff]/;

/** By UTF-16 unit, filled in as units are met. */
const lengths = new Uint8Array(0x10000).fill(1, 0, 0x80);

/** About how long a text is once ligatures and the like are written out (NFKC), without making that text. */
export function normalisedLength(text: string): number {
  if (!MAY_EXPAND.test(text)) return text.length;
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    lengths[unit] ||= String.fromCharCode(unit).normalize('NFKC').length;
    length += lengths[unit] as number;
  }
  return length;
}
