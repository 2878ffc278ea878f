import { indexAtOrAfter } from '../../wire/ranges.js';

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
      const passed = indexAtOrAfter(positions, offset);
      return passed === 0 ? offset : offset + (shifts[passed - 1] as number);
    },
  };
}
