import { JsonDocument } from './json-document.js';
import { labelsOf } from './json-labels.js';
import { type JsonString, leavesOf } from './json-nodes.js';
import { indexAtOrAfter, overlapping, type Range } from './ranges.js';

/** A text taken apart into the strings that a reader would see, and a way to put changed ones back. */
export interface TextParts {
  parts: { text: string; key?: string }[];
  /** Takes one text for each part. */
  join(texts: readonly string[]): string;
  /** For each part, what these ranges of the whole text cover of it. Numbers are never covered. */
  divide(ranges: readonly Range[]): (readonly Range[])[];
}

const MAX_NESTING = 4;

/** Each part costs time on the main thread, so the texts of one request share a quota. */
export function newQuota(): { values: number } {
  return { values: 40_000 };
}

/**
 * Splits JSON text into its decoded keys, strings and numbers, also where a string holds JSON again, since escapes
 * hide values. Any other text, malformed JSON and JSON beyond the quota included, is one part.
 */
export function splitJsonText(text: string, key?: string, quota = newQuota(), nesting = 0): TextParts {
  const document = nesting < MAX_NESTING && quota.values > 0 ? JsonDocument.tryParse(text, quota.values) : undefined;
  if (!document) return { parts: [{ text, key }], join: ([only]) => only ?? text, divide: (ranges) => [ranges] };
  const found = leavesOf(document.root, key);
  quota.values -= found.length;
  const labels = labelsOf(document.root, key);
  const leaves = found.map(({ node, key }) => ({
    node,
    inner: splitJsonText(node.kind === 'string' ? node.value : node.raw, labels.get(node) ?? key, quota, nesting + 1),
  }));
  return {
    parts: leaves.flatMap((leaf) => leaf.inner.parts),
    join(texts) {
      document.revert();
      let next = 0;
      for (const { node, inner } of leaves) {
        document.setText(node, inner.join(texts.slice(next, next + inner.parts.length)));
        next += inner.parts.length;
      }
      return document.toString();
    },
    divide: (ranges) =>
      leaves.flatMap(({ node, inner }) =>
        inner.divide(node.kind === 'string' ? rangesInValue(text, node, ranges) : []),
      ),
  };
}

/** What these ranges of the source cover of a string's decoded value. Half an escape counts as all of it. */
export function rangesInValue(source: string, node: JsonString, ranges: readonly Range[]): Range[] {
  const covered = overlapping(ranges, { start: node.start + 1, end: node.end - 1 });
  if (covered.length === 0) return [];
  const offsets = sourceOffsets(source, node);
  return covered.map(({ start, end }) => ({
    start: indexAtOrAfter(offsets, start + 1) - 1,
    end: indexAtOrAfter(offsets, end),
  }));
}

/** Where each unit of a string's value, and its end, stands in the source. */
export function sourceOffsets(source: string, { start, value }: JsonString): Int32Array {
  const offsets = new Int32Array(value.length + 1);
  for (let index = 0, at = start + 1; index <= value.length; index++) {
    offsets[index] = at;
    at += source[at] !== '\\' ? 1 : source[at + 1] === 'u' ? 6 : 2;
  }
  return offsets;
}
