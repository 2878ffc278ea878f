const GRAPHEMES = new Intl.Segmenter('en', { granularity: 'grapheme' });
/** The reference tokenizer looks up a character with its marks as one only below this many bytes. */
const SHORT_GRAPHEME = 6;
/** Printable ASCII that no mark follows is a grapheme by itself, and the segmenter is slow. */
const PLAIN_OR_REST = /([ -~](?![^\0-\x7f]))|[\s\S][^ -~]*/g;

/**
 * SentencePiece's normaliser, from the table in tokenizer.json: a double-array trie of UTF-8 sequences, then their
 * replacements. @huggingface/tokenizers ignores the table and applies NFKC, which gives other tokens for some text.
 */
export function createCharsmap(base64: string): (text: string) => string {
  const table = Buffer.from(base64, 'base64');
  const replacements = table.subarray(4 + table.readUInt32LE(0));
  const unitAt = (index: number): number => table.readUInt32LE(4 + 4 * index);
  const offsetOf = (unit: number): number => (unit >>> 10) << ((unit & 0x200) >>> 6);

  /** The replacement for the shortest known beginning of `piece`. */
  const lookUp = (piece: string): string | undefined => {
    let node = offsetOf(unitAt(0));
    for (const byte of Buffer.from(piece)) {
      node ^= byte;
      const unit = unitAt(node);
      if (byte === 0 || (unit & 0x800000ff) !== byte) return undefined;
      node ^= offsetOf(unit);
      if (unit & 0x100) {
        const start = unitAt(node) & 0x7fffffff;
        return replacements.toString('utf8', start, replacements.indexOf(0, start));
      }
    }
    return undefined;
  };
  const normalise = ({ segment }: Intl.SegmentData): string =>
    (Buffer.byteLength(segment) < SHORT_GRAPHEME ? lookUp(segment) : undefined) ??
    Array.from(segment, (character) => lookUp(character) ?? character).join('');

  return (text) =>
    text.replace(PLAIN_OR_REST, (piece, plain) =>
      plain ? (lookUp(piece) ?? piece) : Array.from(GRAPHEMES.segment(piece), normalise).join(''),
    );
}
