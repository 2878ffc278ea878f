import type { Budget } from '../fair/budget.js';
import type { Span } from './find/span.js';
import type { MappingTerm } from './restore/terms.js';
import type { Match, Matcher } from './text/matcher.js';

/** How many characters are read between two looks at the clock. */
export const SLICE = 32_768;

/** Terms that read the same are nearly always spellings of one value, and there may be thousands. */
const MOST_TERMS_TRIED = 4;

/** Lets long work give way to other requests, and stop when its caller has left or its budget is spent. */
export interface Pacer {
  readonly due: boolean;
  rest(): Promise<void>;
}

/** A class, since an object with a getter of its own is slow to make and to read. */
export class BudgetPacer implements Pacer {
  constructor(
    private readonly budget: Budget,
    private readonly signal: AbortSignal | undefined,
    private readonly beforeRest: () => void,
  ) {}

  get due(): boolean {
    return this.budget.mustGiveWay;
  }

  rest(): Promise<void> {
    this.beforeRest();
    return this.budget.giveWay(this.signal);
  }
}

/** All that `matcher` finds in a text, a slice at a time. */
export async function matchesIn<T extends MappingTerm>(
  text: string,
  matcher: Matcher<T>,
  pacer: Pacer,
): Promise<Match<T>[]> {
  const all: Match<T>[] = [];
  for (let from = 0, afterMatch = false; from < text.length && !matcher.empty; ) {
    const { matches, stop } = matcher.scan(text, { from, to: Math.min(text.length, from + SLICE), afterMatch });
    for (const match of matches) all.push(match);
    afterMatch = matches.at(-1)?.end === stop;
    from = stop;
    if (text.length > SLICE && pacer.due) await pacer.rest();
  }
  return all;
}

/** Adds to `spans` what `matcher` finds between them. `accepts` is given places in the whole text. */
export async function withMatches<T extends MappingTerm>(
  text: string,
  spans: readonly Span[],
  matcher: Matcher<T>,
  accepts: (term: T, start: number, end: number) => boolean,
  pacer: Pacer,
): Promise<readonly Span[]> {
  if (matcher.empty) return spans;
  const merged: Span[] = [];
  let gapStart = 0;
  for (let index = 0; index <= spans.length; index++) {
    const next = spans[index];
    const gap = text.slice(gapStart, next?.start);
    const matches = gap.length > SLICE ? await matchesIn(gap, matcher, pacer) : matcher.scan(gap).matches;
    for (const match of matches) {
      const start = gapStart + match.start;
      const end = gapStart + match.end;
      const term = match.terms.slice(0, MOST_TERMS_TRIED).find((candidate) => accepts(candidate, start, end));
      if (term) merged.push({ type: term.mapping.type, start, end });
    }
    if (next) merged.push(next);
    gapStart = next?.end ?? text.length;
    if (index % 16 === 15 && pacer.due) await pacer.rest();
  }
  return merged;
}
