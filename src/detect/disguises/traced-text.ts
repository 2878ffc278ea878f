import type { Range } from '../../wire/ranges.js';

interface Edit extends Range {
  replacement: string;
}

/** Rewritten text that remembers where each of its characters came from. */
export class TracedText {
  readonly text: string;
  /** One entry more than `text` has units. Absent while nothing has moved. */
  readonly #origins: Int32Array | undefined;

  constructor(text: string, origins?: Int32Array) {
    this.text = text;
    this.#origins = origins;
  }

  originOf(index: number): number {
    return this.#origins?.[index] ?? index;
  }

  slice(start: number, end: number): TracedText {
    const origins =
      this.#origins?.subarray(start, end + 1) ?? new Int32Array(end - start + 1).map((_, at) => start + at);
    return new TracedText(this.text.slice(start, end), origins);
  }

  /** `ranges` are in order, and do not overlap. */
  without(ranges: readonly Range[]): TracedText {
    return this.#edit(ranges.map(({ start, end }) => ({ start, end, replacement: '' })));
  }

  /** Replaces the matches of a global pattern, spreading each replacement evenly over what it replaces. */
  replace(pattern: RegExp, rewrite: (found: string, match: RegExpExecArray) => string | undefined): TracedText {
    const edits: Edit[] = [];
    pattern.lastIndex = 0;
    for (let match = pattern.exec(this.text); match; match = pattern.exec(this.text)) {
      const replacement = rewrite(match[0], match);
      if (replacement === undefined || replacement === match[0]) continue;
      edits.push({ start: match.index, end: match.index + match[0].length, replacement });
    }
    return this.#edit(edits);
  }

  #edit(edits: readonly Edit[]): TracedText {
    if (edits.length === 0) return this;
    const length = edits.reduce(
      (sum, { start, end, replacement }) => sum + replacement.length - (end - start),
      this.text.length,
    );
    const origins = new Int32Array(length + 1);
    let text = '';
    let read = 0;
    let written = 0;
    for (const { start, end, replacement } of edits) {
      text += this.text.slice(read, start) + replacement;
      while (read < start) origins[written++] = this.originOf(read++);
      for (let at = 0; at < replacement.length; at++) {
        origins[written++] = this.originOf(start + Math.floor((at * (end - start)) / replacement.length));
      }
      read = end;
    }
    text += this.text.slice(read);
    while (written <= length) origins[written++] = this.originOf(read++);
    return new TracedText(text, origins);
  }
}
