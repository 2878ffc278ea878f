/** A stretch of a text, in UTF-16 indexes; `end` is excluded. Lists of them are in order and do not overlap. */
export interface Range {
  start: number;
  end: number;
}

/** Puts any ranges in order, and joins those that touch. */
export function union(ranges: readonly Range[]): Range[] {
  const joined: Range[] = [];
  for (const { start, end } of ranges.length > 1 ? ranges.toSorted((a, b) => a.start - b.start) : ranges) {
    const last = joined.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else if (start < end) joined.push({ start, end });
  }
  return joined;
}

/** The parts of `ranges` that lie within `bounds`. */
export function overlapping(ranges: readonly Range[], bounds: Range): Range[] {
  const found: Range[] = [];
  if (ranges.length === 0) return found;
  const first = firstWhere(ranges.length, (index) => (ranges[index] as Range).end > bounds.start);
  for (let index = first; index < ranges.length && (ranges[index] as Range).start < bounds.end; index++) {
    const start = Math.max((ranges[index] as Range).start, bounds.start);
    const end = Math.min((ranges[index] as Range).end, bounds.end);
    if (start < end) found.push({ start, end });
  }
  return found;
}

/** What is left of `ranges` without `holes`. */
export function without(ranges: readonly Range[], holes: readonly Range[]): Range[] {
  const left: Range[] = [];
  for (const range of ranges) {
    let { start } = range;
    for (const hole of overlapping(holes, range)) {
      if (start < hole.start) left.push({ start, end: hole.start });
      start = hole.end;
    }
    if (start < range.end) left.push({ start, end: range.end });
  }
  return left;
}

export function shifted({ start, end }: Range, by: number): Range {
  return { start: start + by, end: end + by };
}

/** The index of the first of these rising numbers that is at least `value`. */
export function indexAtOrAfter(numbers: ArrayLike<number>, value: number): number {
  return firstWhere(numbers.length, (index) => (numbers[index] as number) >= value);
}

function firstWhere(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
