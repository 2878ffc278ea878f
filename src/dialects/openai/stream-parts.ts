import type { Kind } from '../../content/shape.js';
import { at, itemsOf, type JsonNode, stringOf } from '../../wire/json-nodes.js';

interface PartStrand {
  name: string;
  kind: Kind;
  /** Makes the delta that carries held text. */
  delta(text: string): object;
}

const textParts = (text: string): object[] => [{ type: 'text', text }];

/** It has the name of `content` as a string, since Mistral changes from one form to the other within an answer. */
const ANSWER: PartStrand = { name: 'content', kind: 'answer', delta: (text) => ({ content: textParts(text) }) };
const THINKING: PartStrand = {
  name: 'reasoning_parts',
  kind: 'text',
  delta: (text) => ({ content: [{ type: 'thinking', thinking: textParts(text) }] }),
};
const STRANDS = [THINKING, ANSWER];

/** A string in a list of parts, or a part that comes whole, such as a reference. */
export interface PartPiece {
  node: JsonNode;
  strand: PartStrand | undefined;
  /** Its string ends with it. */
  last: boolean;
  /** The names of the strings that end before it. */
  ends: string[];
}

/** Reads a delta whose `content` is a list of parts. The `final` delta ends every string. */
export function piecesOfParts(parts: readonly JsonNode[], final: boolean): PartPiece[] {
  const pieces = parts.flatMap((part) => {
    const thinking = at(part, 'thinking');
    if (!thinking) return pieceOf(part, ANSWER);
    return (thinking.kind === 'array' ? itemsOf(thinking) : [thinking]).flatMap((inner) => pieceOf(inner, THINKING));
  });
  for (const strand of STRANDS) {
    let latest: PartPiece | undefined;
    for (const piece of pieces) {
      if (piece.strand === strand) latest = piece;
      else if (latest && piece.ends.includes(strand.name)) latest.last = true;
    }
    if (latest && final) latest.last = true;
  }
  return pieces;
}

function pieceOf(part: JsonNode, strand: PartStrand): PartPiece[] {
  const text = part.kind === 'string' ? part : at(part, 'text');
  const endsThinking = strand === ANSWER ? [THINKING.name] : [];
  if (!text) return [{ node: part, strand: undefined, last: false, ends: [...endsThinking, strand.name] }];
  return stringOf(text) ? [{ node: text, strand, last: false, ends: endsThinking }] : [];
}
