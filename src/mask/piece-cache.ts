import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { LedgerChange } from './ledger.js';
import type { Sketched } from './text/seen-words.js';
import { Sketch } from './text/sketch.js';
import type { MaskedPiece } from './types.js';

/** What writing a piece gave. */
export interface WrittenPiece {
  /** Undefined when the text was left as written. */
  masked: MaskedPiece | undefined;
  maskedText: Sketched | undefined;
  /** The latest states of the ledger for which `masked` is known to be right, oldest first. */
  holdsIn: string[];
  /** The state right after this piece, if it is right for that too. Conversations that open alike all pass it. */
  holdsFrom: string | undefined;
}

const MEGABYTE = 2 ** 20;
const MOST_LONE_TEXTS_MET = 4096;
const LIFE_MS = 10 * 60_000;

export function cacheOf<T extends object>(
  megabytes: { inAll: number; each: number },
  sizeCalculation: (value: T) => number,
): LRUCache<string, T> {
  return new LRUCache<string, T>({
    maxSize: megabytes.inAll * MEGABYTE,
    maxEntrySize: megabytes.each * MEGABYTE,
    sizeCalculation,
    ttl: LIFE_MS,
    ttlResolution: 1000,
    updateAgeOnGet: true,
  });
}

/** The first two are keyed by `nextState`, so a result is used again only in the same scope and conversation. */
export class PieceCache {
  /** What reading a piece did to its conversation's ledger. */
  readonly changes = cacheOf<LedgerChange[]>({ inAll: 16, each: 2 }, (changes) => 200 + 700 * changes.length);
  readonly written = cacheOf<WrittenPiece>(
    { inAll: 24, each: 2 },
    ({ masked }) => 600 + (masked ? 5 * masked.text.length + 100 * masked.fields.length : 0),
  );
  /** By a hash of the text. */
  readonly sketches = cacheOf<Sketch>({ inAll: 24, each: 2 }, ({ bytes }) => 300 + bytes);
  readonly #met = new LRUCache<string, true>({ max: MOST_LONE_TEXTS_MET });

  /** Most lone texts never come again, so one's changes are worth keeping only the second time. */
  cameBefore(state: string): boolean {
    const isKnown = this.#met.has(state);
    this.#met.set(state, true);
    return isKnown;
  }
}

/** With an `id`, the sketch is kept for later requests. */
export class SketchedText implements Sketched {
  #sketch: Sketch | undefined;

  constructor(
    readonly text: string,
    private readonly id = '',
    private readonly cache?: PieceCache,
  ) {}

  get sketch(): Sketch {
    if (this.#sketch) return this.#sketch;
    const kept = this.id === '' ? undefined : this.cache?.sketches;
    this.#sketch = kept?.get(this.id);
    if (!this.#sketch) {
      this.#sketch = new Sketch(this.text);
      kept?.set(this.id, this.#sketch);
    }
    return this.#sketch;
  }
}

/** Names a conversation's whole past by the name of its past so far and the step that follows. */
export function nextState(state: string, step: string): string {
  return hash('sha256', `${state}\0${step}`, 'base64');
}
