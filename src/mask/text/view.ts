/** A text as it is read, and the way back to offsets in the text as written. */
export interface View {
  text: string;
  rawOffset(offset: number): number;
}

/** Replaces each match of `pattern`. An offset at which something was removed leads to the place before it. */
export function rewrittenView(raw: string, pattern: RegExp, rewrite: (written: string) => string): View {
  const positions: number[] = [];
  const shifts: number[] = [];
  let shift = 0;
  const text = raw.replace(pattern, (written: string, index: number) => {
    const read = rewrite(written);
    if (read.length !== written.length) {
      positions.push(index - shift);
      shift += written.length - read.length;
      shifts.push(shift);
    }
    return read;
  });
  return {
    text,
    rawOffset(offset) {
      let low = 0;
      let high = positions.length;
      while (low < high) {
        const middle = (low + high) >>> 1;
        if ((positions[middle] as number) < offset) low = middle + 1;
        else high = middle;
      }
      return low === 0 ? offset : offset + (shifts[low - 1] as number);
    },
  };
}
