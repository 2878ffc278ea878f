import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { LedgerChange } from './ledger.js';
import type { MaskedPiece } from './types.js';

/** What reading one piece did to its conversation's ledger, or what writing it gave. */
export interface PieceResult {
  /** Undefined when the text was left as written. */
  masked: MaskedPiece | undefined;
  changes: LedgerChange[];
  /** The last state of the ledger for which `masked` is known to be right. */
  ledgerState?: string;
}

const MAX_BYTES = 32 * 2 ** 20;
const LIFE_MS = 10 * 60_000;

/** Keyed by `nextState`, so a result is used again only after the very same pieces in the same scope. */
export type PieceCache = LRUCache<string, PieceResult>;

export function createPieceCache(): PieceCache {
  return new LRUCache({
    maxSize: MAX_BYTES,
    maxEntrySize: MAX_BYTES / 16,
    sizeCalculation: ({ masked, changes }) =>
      200 + 700 * changes.length + (masked ? 4 * masked.text.length + 100 * masked.fields.length : 0),
    ttl: LIFE_MS,
    updateAgeOnGet: true,
  });
}

/** Names a conversation's whole past by the name of its past so far and the step that follows. */
export function nextState(state: string, step: string): string {
  return hash('sha256', `${state}\0${step}`, 'base64');
}
