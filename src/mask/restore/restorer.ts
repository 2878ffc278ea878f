import { LOOK_BEHIND } from '../text/boundaries.js';
import { decodedView, JSON_ESCAPE, type View } from '../text/escapes.js';
import type { Matcher } from '../text/matcher.js';
import type { Mapping, RestoreFilter, RestoreOptions, Restorer, RestoreStream } from '../types.js';
import { respell } from './respell.js';
import { type MappingTerm, termFor } from './terms.js';

const UNFILTERED: RestoreFilter = { text: (source) => source, value: (_written, real) => real, flush: () => '' };

export function createRestorer(standIns: Matcher<MappingTerm>): Restorer {
  return {
    get empty() {
      return standIns.empty;
    },
    restore(text, options = {}) {
      const restoration = new Restoration(standIns, options);
      return { text: restoration.flush(text), fields: restoration.fields() };
    },
    stream: (options = {}) => new Restoration(standIns, options),
  };
}

/** The length of `source` without a JSON escape that its end cuts short. */
function finishedLength(source: string): number {
  const tail = source.slice(-5).match(/\\(?:u[0-9a-fA-F]{0,3})?$/)?.[0];
  if (!tail) return source.length;
  const start = source.length - tail.length;
  let backslashes = 0;
  while (source[start - backslashes - 1] === '\\') backslashes++;
  return backslashes % 2 === 0 ? start : source.length;
}

/** Whole texts and streams go through this one path, so a cut cannot change the result. */
class Restoration implements RestoreStream {
  readonly #found = new Set<Mapping>();
  readonly #standIns: Matcher<MappingTerm>;
  readonly #options: RestoreOptions;
  readonly #filter: RestoreFilter;
  #held = '';
  /** The last characters that were let go, which decide whether the next ones start at a boundary. */
  #before = '';
  #afterMatch = false;

  constructor(standIns: Matcher<MappingTerm>, options: RestoreOptions) {
    this.#standIns = standIns;
    this.#options = options;
    this.#filter = options.filter ?? UNFILTERED;
  }

  push(delta: string): string {
    return this.#advance(this.#held + delta, true);
  }

  flush(last = ''): string {
    return this.#advance(this.#held + last, false) + this.#filter.flush();
  }

  fields(): Mapping[] {
    return [...this.#found].map((mapping) => ({ ...mapping }));
  }

  #advance(source: string, open: boolean): string {
    const view = this.#view(source, open);
    const from = this.#before.length;
    const text = this.#before + view.text;
    const { matches, stop } = this.#standIns.scan(text, { from, open, afterMatch: this.#afterMatch });

    let output = '';
    let copied = 0;
    for (const { start, end, terms } of matches) {
      const value = this.#original(terms, text.slice(start, end));
      if (value === undefined) continue;
      const at = view.rawOffset(start - from);
      output += this.#filter.text(source.slice(copied, at));
      copied = view.rawOffset(end - from);
      const real = this.#options.json ? JSON.stringify(value).slice(1, -1) : value;
      output += this.#filter.value(source.slice(at, copied), real);
    }
    const released = view.rawOffset(stop - from);
    this.#held = source.slice(released);
    this.#before = text.slice(Math.max(0, stop - LOOK_BEHIND), stop);
    if (stop > from) this.#afterMatch = matches.at(-1)?.end === stop;
    return output + this.#filter.text(source.slice(copied, released));
  }

  #view(source: string, open: boolean): View {
    if (!this.#options.json || !source.includes('\\')) return { text: source, rawOffset: (offset) => offset };
    return decodedView(open ? source.slice(0, finishedLength(source)) : source, JSON_ESCAPE);
  }

  #original(terms: MappingTerm[], written: string): string | undefined {
    const term = termFor(terms, written);
    if (!term || (term.mapping.systemOnly && !this.#options.toolArguments)) return undefined;
    this.#found.add(term.derivedFrom ?? term.mapping);
    return respell(term, written);
  }
}
