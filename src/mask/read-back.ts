import type { Span } from './find/span.js';
import { respell } from './restore/respell.js';
import { type MappingTerm, termFor } from './restore/terms.js';
import { isAlphanumeric } from './text/characters.js';
import type { Match } from './text/matcher.js';

/** A value's place in the text, and what was written for it in the masked text from `at` on. */
export interface Placed extends Span {
  at: number;
  written: string;
}

/** A stretch of the text that its masked form would not be restored to. */
export interface Misreading extends Span {
  /** The masked form. */
  written: string;
  /** The values in it, which are `placed.slice(from, to)`. */
  from: number;
  to: number;
}

/**
 * Compares a text with what restoring would make of its masked form, given the stand-ins that are matched there.
 * They differ where plain text reads as a stand-in, or where a stand-in and its neighbour together read as another.
 */
export function* misreadings(
  text: string,
  masked: string,
  placed: readonly Placed[],
  matches: readonly Match<MappingTerm>[],
): Generator<Misreading | undefined> {
  let [nextValue, nextMatch, shift] = [0, 0, 0];
  while (nextValue < placed.length || nextMatch < matches.length) {
    const from = nextValue;
    const firstMatch = nextMatch;
    const at = Math.min(placed[nextValue]?.at ?? masked.length, matches[nextMatch]?.start ?? masked.length);
    const start = at + shift;
    // Takes in every value and match that overlaps another of them.
    let reach = at + 1;
    for (;;) {
      const value = nextValue < placed.length ? placed[nextValue] : undefined;
      const match = nextMatch < matches.length ? matches[nextMatch] : undefined;
      if (value && value.at < reach) {
        reach = Math.max(reach, value.at + value.written.length);
        shift = value.end - value.at - value.written.length;
        nextValue++;
      } else if (match && match.start < reach) {
        reach = Math.max(reach, match.end);
        nextMatch++;
      } else break;
    }
    const end = reach + shift;
    const own = matches.slice(firstMatch, nextMatch);
    if (restored(masked, at, reach, own) === text.slice(start, end)) {
      yield undefined;
      continue;
    }
    const types = placed.slice(from, nextValue).map(({ type }) => type);
    const type = types.includes('SECRET') ? 'SECRET' : (types[0] ?? (own[0]?.terms[0]?.mapping.type as string));
    const misreading = { type, start, end, written: masked.slice(at, reach), from, to: nextValue };
    // A lone stand-in that is not matched whole has run into the letters beside it.
    const isLone = nextValue === from + 1 && placed[from]?.written === misreading.written;
    yield isLone ? withNeighbours(misreading, text, placed) : misreading;
  }
}

function restored(masked: string, from: number, to: number, matches: readonly Match<MappingTerm>[]): string {
  let output = '';
  let copied = from;
  for (const { start, end, terms } of matches) {
    const written = masked.slice(start, end);
    const term = termFor(terms, written);
    output += masked.slice(copied, start) + (term ? respell(term, written) : written);
    copied = end;
  }
  return output + masked.slice(copied, to);
}

function withNeighbours(misreading: Misreading, text: string, placed: readonly Placed[]): Misreading {
  const joins = (index: number, step: number) =>
    isAlphanumeric(text.charCodeAt(index)) || (text[index] === '.' && /\d/.test(text.charAt(index + step)));
  let { start, end } = misreading;
  while (start > (placed[misreading.from - 1]?.end ?? 0) && joins(start - 1, -1)) start--;
  while (end < (placed[misreading.to]?.start ?? text.length) && joins(end, 1)) end++;
  const written = text.slice(start, misreading.start) + misreading.written + text.slice(misreading.end, end);
  return { ...misreading, start, end, written };
}
