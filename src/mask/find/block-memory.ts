import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { indexAtOrAfter } from '../../wire/ranges.js';
import type { Span } from './span.js';

/** A span that a recogniser reported. Where two claim the same text, the lower rank has it. */
export interface Claim extends Span {
  rank: number;
}

/** A block is the context of its neighbours, so it is longer than any recogniser that reads nearby looks. */
const SHORTEST_BLOCK = 1024;
/** How much longer a block is on average. */
const USUAL_EXCESS = 256;
/** Lines that are all alike may never end a block by themselves. */
const LONG_BLOCK = 4096;
/** In a shorter text, one change and its context would leave nothing to save. */
export const SHORTEST_IN_BLOCKS = 8 * SHORTEST_BLOCK;
const MOST_BYTES = 8 * 2 ** 20;

interface Block {
  start: number;
  end: number;
  /** Names the block with its two neighbours. */
  key: string;
  /** Those that start in it, counted from its start. */
  claims: readonly Claim[] | undefined;
}

/** Blocks end at lines that are chosen by their own content, so a change moves no border far from it. */
function bordersOf(text: string): number[] {
  const borders = [0];
  for (let start = 0, line = text.indexOf('\n', SHORTEST_BLOCK); line >= 0; ) {
    const end = text.indexOf('\n', line + 1);
    if (end < 0) break;
    const length = end - line;
    const mixed = Math.imul(length + 31 * text.charCodeAt(end - 2) + text.charCodeAt(line + (length >> 1)), 0x9e3779b1);
    const isBorder = (mixed >>> 16) % USUAL_EXCESS < length || end - start > LONG_BLOCK;
    if (isBorder) {
      start = end + 1;
      borders.push(start);
    }
    line = isBorder ? text.indexOf('\n', start + SHORTEST_BLOCK) : end;
  }
  if (borders.at(-1) !== text.length) borders.push(text.length);
  return borders;
}

const shifted = ({ type, start, end, rank }: Claim, by: number): Claim => ({
  type,
  start: start + by,
  end: end + by,
  rank,
});

/** Remembers what was found in each stretch of long texts, so that one that comes back changed is read only there. */
export class BlockMemory {
  /** Holds hashes and offsets, never text. */
  readonly #cache = new LRUCache<string, readonly Claim[]>({
    maxSize: MOST_BYTES,
    sizeCalculation: (claims) => 300 + 60 * claims.length,
  });

  /** What `recognise` would find in the whole text, block by block. */
  claimsIn(text: string, recognise: (part: string) => Claim[]): Claim[] {
    const blocks = this.#blocksOf(text);
    for (let first = 0; first < blocks.length; first++) {
      if (blocks[first]?.claims) continue;
      // Known blocks are taken along where they would be read as context in any case.
      let last = first;
      for (let next = first + 1; next <= last + 3 && next < blocks.length; next++)
        if (!blocks[next]?.claims) last = next;
      const [from, to] = [blocks[first - 1]?.start ?? 0, blocks[last + 1]?.end ?? text.length];
      const claims = recognise(text.slice(from, to)).map((claim) => shifted(claim, from));
      this.#fill(blocks.slice(first, last + 1), claims);
    }
    return blocks.flatMap(({ start, claims = [] }) => claims.map((claim) => shifted(claim, start)));
  }

  #blocksOf(text: string): Block[] {
    const borders = bordersOf(text);
    const ids = borders.slice(1).map((end, index) => hash('sha256', text.slice(borders[index], end), 'base64'));
    return ids.map((id, index) => {
      const key = `${ids[index - 1]} ${id} ${ids[index + 1]}`;
      return { start: borders[index] as number, end: borders[index + 1] as number, key, claims: this.#cache.get(key) };
    });
  }

  #fill(blocks: Block[], claims: Claim[]): void {
    const starts = blocks.map(({ start }) => start);
    const own = blocks.map((): Claim[] => []);
    for (const claim of claims) {
      const index = indexAtOrAfter(starts, claim.start + 1) - 1;
      const block = blocks[index];
      if (block && claim.start < block.end) own[index]?.push(shifted(claim, -block.start));
    }
    for (const [index, block] of blocks.entries()) {
      block.claims = own[index];
      this.#cache.set(block.key, own[index]);
    }
  }
}
