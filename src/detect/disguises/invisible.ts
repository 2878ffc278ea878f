import { asWords } from './encodings.js';
import type { TracedText } from './traced-text.js';

const TAGS = /[\u{e0020}-\u{e007e}]+/gu;
const TAG_OFFSET = 0xe0000;
const VARIATION_SELECTORS = /\p{Variation_Selector}{8,}/gu;
const INVISIBLE = /(?![ -~])(?:[\p{Default_Ignorable_Code_Point}\p{Cs}\ufffd]|[^\P{Cc}\s])+/gu;
const VISIBLE = /[^\s\p{Cs}]/u;

/** Spells out text hidden in tag characters or variation selectors, and drops all else that takes no space. */
export function revealInvisible(text: TracedText): TracedText {
  return text
    .replace(TAGS, (run, { index, input }) => {
      const codes = Array.from(run, (tag) => (tag.codePointAt(0) as number) - TAG_OFFSET);
      // One or two beside a visible character are there to break up a word, not to say something.
      const isFiller = codes.length < 3 && VISIBLE.test(input.charAt(index - 1) + input.charAt(index + run.length));
      return isFiller ? '' : ` ${Buffer.from(codes).toString()} `;
    })
    .replace(VARIATION_SELECTORS, (run) => asWords(Buffer.from(Array.from(run, selectorByte))))
    .replace(INVISIBLE, () => '');
}

/** There are 256 variation selectors, in two blocks, so each can carry a byte. */
function selectorByte(selector: string): number {
  const code = selector.codePointAt(0) as number;
  return code < 0xe0100 ? code - 0xfe00 : code - 0xe0100 + 16;
}
