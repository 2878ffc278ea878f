/** A word, an address or a key. The first choice keeps an escape in JSON from being taken for a word's first letter. */
export const WORD = /\\[nrt]|[\p{L}\p{N}\p{M}]+(?:[._@+/-]+[\p{L}\p{N}\p{M}]+)*/gu;

/** The words of `text` that `other` lacks, each once. Between a masked text and its original, those are stand-ins. */
export function wordsOnlyIn(text: string, other: string): string[] {
  if (text === other) return [];
  const known = new Set(other.match(WORD));
  return [...new Set(text.match(WORD))].filter((word) => !known.has(word));
}
