/** A string's place without its quotes, and where the text goes on after it. */
export interface Scalar {
  start: number;
  end: number;
  next: number;
}

const BACKSLASHED = /"(?:[^"\\\n]|\\.){0,4096}"|'(?:[^'\\\n]|\\.){0,4096}'|`[^`\n]{0,4096}`/y;
/** YAML, SQL and CSV write a quote twice, and XML has no escape for it. A backslash means nothing to them. */
const DOUBLED = /"(?:[^"\n]|""){0,4096}"|'(?:[^'\n]|''){0,4096}'/y;

const AFTER_STRING = /^(?:$|\s|[,;:)\]}]+(?:$|[\s"'[{]))/;

/** The quoted string that opens at `index`. Where two readings are in doubt, the longer leaves less of a secret behind. */
export function quotedAt(text: string, index: number): Scalar | undefined {
  BACKSLASHED.lastIndex = DOUBLED.lastIndex = index;
  let length = BACKSLASHED.exec(text)?.[0].length ?? 0;
  if (length === 0 || !AFTER_STRING.test(text.slice(index + length, index + length + 8)))
    length = Math.max(length, DOUBLED.exec(text)?.[0].length ?? 0);
  return length === 0 ? undefined : { start: index + 1, end: index + length - 1, next: index + length };
}
