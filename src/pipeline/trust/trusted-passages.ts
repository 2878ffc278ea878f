import { DEEPEST_NESTING, JsonDocument } from '../../wire/json-document.js';
import { leavesOf } from '../../wire/json-nodes.js';
import { sourceOffsets } from '../../wire/json-text.js';
import { type Range, union } from '../../wire/ranges.js';
import { Phrases } from './phrases.js';
import { SLOT, sentenceEnds, tokenAt } from './sentences.js';
import { Templates } from './templates.js';

/** As Python, Jinja, Handlebars and JavaScript write them. */
const SLOT_SPELLING = /\{\{ *[\w.]+ *\}\}|\$?\{[\w.]*\}/g;

/**
 * Writes a sentence for the settings, with a slot for each `SLOT` and no other. Spacing does not count in a match, so
 * a space after each of its own braces keeps them literal.
 */
export function spellTrusted(sentence: string): string {
  const hasSlots = sentence.includes(SLOT) || sentence.search(SLOT_SPELLING) >= 0;
  if (!hasSlots) return sentence;
  return sentence
    .replace(/\{(?! )/g, '{ ')
    .replaceAll(`$${SLOT}`, () => `$ ${SLOT}`)
    .replaceAll(SLOT, '{slot}');
}

export interface TrustedText {
  ranges: Range[];
  /** Some of it comes from a passage with slots, so the rest of the text was filled in. */
  isTemplate: boolean;
}

/** Finds the application's own sentences and lines in a text. */
export class TrustedPassages {
  private static readonly built = new WeakMap<readonly string[], TrustedPassages>();
  private readonly sentences = new Phrases();
  private readonly ofTemplates = new Set<number>();
  private readonly templates = new Templates();

  /** Built once for each list in the settings. */
  static of(passages: readonly string[]): TrustedPassages {
    const trusted = TrustedPassages.built.get(passages) ?? new TrustedPassages(passages);
    TrustedPassages.built.set(passages, trusted);
    return trusted;
  }

  private constructor(passages: readonly string[]) {
    for (const passage of passages) {
      const text = passage.replace(SLOT_SPELLING, SLOT);
      const hasSlots = text !== passage;
      const ends = sentenceEnds(text);
      for (const sentence of ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end))) {
        if (sentence.includes(SLOT)) this.templates.add(sentence);
        else if (hasSlots) this.ofTemplates.add(this.sentences.add(sentence));
        else this.sentences.add(sentence);
      }
    }
  }

  /** In JSON, each string is a text of its own. */
  find(text: string, nesting = 0): TrustedText {
    const document = nesting < DEEPEST_NESTING ? JsonDocument.tryParse(text) : undefined;
    if (!document) return this.findInProse(text);
    const ranges = leavesOf(document.root).flatMap(({ node }) => {
      const found = node.kind === 'string' ? this.find(node.value, nesting + 1).ranges : [];
      if (node.kind !== 'string' || found.length === 0) return [];
      const offsets = sourceOffsets(text, node);
      return found.map(({ start, end }) => ({ start: offsets[start] as number, end: offsets[end] as number }));
    });
    return { ranges, isTemplate: false };
  }

  private findInProse(text: string): TrustedText {
    const ends = new Set(sentenceEnds(text));
    const ranges = this.templates.find(text, ends);
    let isTemplate = ranges.length > 0;
    let readTo = 0;
    for (const from of [0, ...ends]) {
      if (from < readTo) continue;
      // Trusted lines may have been joined into one, so only a run of them must end where a sentence does.
      let trustedTo = from;
      for (let match = this.sentenceAt(text, from, ends); match; match = this.sentenceAt(text, readTo, ends)) {
        readTo = match.end;
        if (!ends.has(readTo)) continue;
        trustedTo = readTo;
        isTemplate ||= this.ofTemplates.has(match.phrase);
      }
      if (trustedTo > from) ranges.push({ start: tokenAt(text, from)?.start ?? from, end: trustedTo });
    }
    return { ranges: union(ranges), isTemplate };
  }

  private sentenceAt(
    text: string,
    from: number,
    ends: ReadonlySet<number>,
  ): { phrase: number; end: number } | undefined {
    const matches = this.sentences.at(text, from);
    return matches.findLast(({ end }) => ends.has(end)) ?? matches.at(-1);
  }
}
