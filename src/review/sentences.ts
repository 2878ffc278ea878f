import { SLOT, sentenceEnds, type Token, tokenAt } from '../pipeline/trust/sentences.js';
import { WORD } from '../telemetry/audit-words.js';
import { DEEPEST_NESTING, JsonDocument } from '../wire/json-document.js';
import { leavesOf } from '../wire/json-nodes.js';
import { sourceOffsets } from '../wire/json-text.js';
import type { Range } from '../wire/ranges.js';

export interface Sentence extends Range {
  /** Decoded, where it stands in JSON. */
  text: string;
}

const LONGEST_WORDING = 2000;
/** Ends a wording that is not the whole sentence, or stands for a character that a passage cannot hold. */
export const UNWRITABLE = '\ue001';
const NEIGHBOURING_SLOTS = /\ue000[^\p{L}\p{N}]*\ue000/gu;

/** The sentences and lines that trust is matched by. In JSON, each string is a text of its own. */
export function sentencesOf(text: string, nesting = 0): Sentence[] {
  const document = nesting < DEEPEST_NESTING ? JsonDocument.tryParse(text) : undefined;
  if (!document) {
    return sentenceEnds(text).map((end, index, ends) => {
      const sentence = text.slice(ends[index - 1] ?? 0, end).trimStart();
      return { text: sentence, start: end - sentence.length, end };
    });
  }
  return leavesOf(document.root).flatMap(({ node }) => {
    if (node.kind !== 'string') return [];
    const offsets = sourceOffsets(text, node);
    return sentencesOf(node.value, nesting + 1).map((inner) => ({
      text: inner.text,
      start: offsets[inner.start] as number,
      end: offsets[inner.end] as number,
    }));
  });
}

/** A sentence with single spaces, and with a `SLOT` for each stand-in, since trust is matched on the original. */
export function wordingOf({ text }: Sentence, standIns: ReadonlySet<string>): string {
  const spaced = text.replace(/\s+/g, ' ').replaceAll(SLOT, UNWRITABLE);
  const kept = spaced.length > LONGEST_WORDING ? spaced.slice(0, LONGEST_WORDING) + UNWRITABLE : spaced;
  return standIns.size === 0 ? kept : joinSlots(kept.replace(WORD, (word) => (standIns.has(word) ? SLOT : word)));
}

export function joinSlots(wording: string): string {
  return wording.replace(NEIGHBOURING_SLOTS, SLOT);
}

export function tokensOf(wording: string): Token[] {
  const tokens: Token[] = [];
  for (let token = tokenAt(wording, 0); token; token = tokenAt(wording, token.end)) tokens.push(token);
  return tokens;
}
