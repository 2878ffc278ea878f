/** Stands for a template's slot. It is a private-use character, which no prompt means anything by. */
export const SLOT = '\ue000';

/** Scripts without spaces are taken a character at a time, so that a slot may stand anywhere in them. */
const TOKEN = /\s*([\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}\p{M}]+|\S)/uy;
const BREAK = /[.!?]["'’”)\]]{0,3}(?=[\s<])|[。！？।]|\n\s*/g;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|\p{L}[\p{L}\p{M}]*/gu;
const GOES_ON = /[\p{L},\ue000]/u;
const LOWER_CASE = /[\p{Ll}\ue000]/u;

export interface Token {
  text: string;
  start: number;
  end: number;
}

/** The next word or mark. Spacing is no part of any token. */
export function tokenAt(text: string, from: number): Token | undefined {
  TOKEN.lastIndex = from;
  const token = TOKEN.exec(text)?.[1];
  return token === undefined ? undefined : { text: token, start: TOKEN.lastIndex - token.length, end: TOKEN.lastIndex };
}

export function countWords(text: string): number {
  return text.match(WORD)?.length ?? 0;
}

/** The end of each sentence or line, without the space after it. A line that is only wrapped goes on. */
export function sentenceEnds(text: string): number[] {
  const ends: number[] = [];
  for (const { 0: mark, index } of text.matchAll(BREAK)) {
    const isLineBreak = mark.startsWith('\n');
    let end = isLineBreak ? index : index + mark.length;
    while (end > 0 && text.charAt(end - 1).trim() === '') end--;
    const isWrapped =
      isLineBreak &&
      !mark.includes('\n', 1) &&
      GOES_ON.test(text.charAt(end - 1)) &&
      LOWER_CASE.test(text.charAt(index + mark.length));
    if (!isWrapped && end > (ends.at(-1) ?? 0)) ends.push(end);
  }
  const last = text.trimEnd().length;
  return last > (ends.at(-1) ?? 0) ? [...ends, last] : ends;
}
