/** Marks the ASCII characters that `pattern` matches. */
export function alphabetOf(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 0x80 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
}

/** Looks at the far end of each stretch first, and so passes over most of a text of words. */
export function eachLongRun(
  text: string,
  alphabet: Uint8Array,
  shortest: number,
  visit: (start: number, end: number) => void,
): void {
  const isInRun = (index: number) => {
    const code = text.charCodeAt(index);
    return code < 0x80 && alphabet[code] === 1;
  };
  for (let start = 0; start + shortest <= text.length; ) {
    let end = start + shortest;
    let back = end;
    while (back > start && isInRun(back - 1)) back--;
    if (back === start) {
      while (end < text.length && isInRun(end)) end++;
      visit(start, end);
    }
    start = back === start ? end : back;
  }
}
