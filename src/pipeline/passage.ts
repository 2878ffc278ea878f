import type { Field } from '../content/content.js';
import type { Source } from '../detect/types.js';
import { overlapping, type Range, shifted, without } from '../wire/ranges.js';

/** Whose text it is, for `guard.actions`. */
export const ORIGINS = ['user', 'tool', 'document', 'system', 'tool_description'] as const;
export type Origin = (typeof ORIGINS)[number];

/** A stretch of one field's original text. */
export interface Span extends Range {
  field: Field;
}

/** A text made of stretches of fields. Each says `at` which index of `text` it stands. */
export interface Excerpt {
  text: string;
  spans: readonly (Span & { at: number })[];
}

/** What is scored as one text. */
export interface Passage extends Excerpt {
  /** The standard that it is scored by. */
  source: Source;
  origin: Origin;
  path: string;
  /** It stands before the newest turn. */
  older: boolean;
  /** Its turn was blocked before, and got `block_message` for an answer. */
  refused?: boolean;
  /** The tool whose result or description it is. */
  tool?: string;
  /** It is a message together with its tagged documents. The message without them is another passage. */
  withDocuments?: boolean;
  /** It is a logged text that stood between document tags, where nothing is trusted. */
  tagged?: boolean;
}

export function excerptOf(spans: readonly Span[]): Excerpt {
  let text = '';
  const placed = spans.map((span, index) => {
    if (index > 0) text += span.field === spans[index - 1]?.field ? ' ' : '\n';
    const at = text.length;
    text += span.field.text.slice(span.start, span.end);
    return { field: span.field, start: span.start, end: span.end, at };
  });
  return { text, spans: placed };
}

export function wholeField(field: Field): Span {
  return { field, start: 0, end: field.text.length };
}

/** Where ranges of an excerpt's text stand in the fields. */
export function spansAt({ spans }: Excerpt, ranges: readonly Range[]): Span[] {
  return spans.flatMap(({ field, start, end, at }) =>
    overlapping(ranges, { start: at, end: at + end - start }).map((range) => ({
      field,
      ...shifted(range, start - at),
    })),
  );
}

export function excerptWithout({ spans }: Excerpt, holes: ReadonlyMap<Field, readonly Range[]>): Excerpt {
  return excerptOf(
    spans.flatMap(({ field, ...span }) =>
      without([span], holes.get(field) ?? []).map((range) => ({ field, ...range })),
    ),
  );
}
