import { hash, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Chunk } from './types.js';

/** An entry's key and bookkeeping take about as much memory as this many chunks. */
const ENTRY_OVERHEAD = 3;

/** Remembers scores under a keyed hash, so that memory holds neither a text nor a hash to test guesses against. */
export class ScoreCache {
  readonly #secret = randomBytes(32).toString('base64');
  readonly #entries: LRUCache<string, Chunk[]> | undefined;

  constructor(maxChunks: number, ttlSeconds: number) {
    if (maxChunks === 0 || ttlSeconds <= 0) return;
    this.#entries = new LRUCache({
      maxSize: maxChunks,
      sizeCalculation: (chunks) => chunks.length + ENTRY_OVERHEAD,
      ttl: Math.ceil(ttlSeconds * 1000),
      ttlResolution: Math.ceil(ttlSeconds),
      updateAgeOnGet: true,
    });
  }

  key(text: string, scope: string): string {
    // Quicker than an HMAC, and as good here, since no hash leaves the process.
    return hash('sha256', `${this.#secret}${scope}\0${text}`, 'base64');
  }

  get(key: string): Chunk[] | undefined {
    return this.#entries?.get(key);
  }

  set(key: string, chunks: Chunk[]): void {
    this.#entries?.set(key, chunks);
  }
}
