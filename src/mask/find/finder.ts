import { hash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { LRUCache } from 'lru-cache';
import { Piscina } from 'piscina';
import { WardgateError } from '../../errors.js';
import { workerFile } from '../../worker-file.js';
import type { MaskingPolicy } from '../policy.js';
import type { MaskingSettings } from '../settings.js';
import type { Piece } from '../types.js';
import { findSpans } from './find-spans.js';
import { type PackedSpans, unpackSpans } from './packed-spans.js';
import type { Span } from './span.js';
import type { FindTask } from './worker.js';

/** Up to this many new characters are searched in place, in a few milliseconds. */
const INLINE_LIMIT = 16_000;
/** What a piece costs apart from its characters, counted in characters. */
const PIECE_COST = 24;
const MAX_WAITING = 64;
const CACHED_SPANS = 200_000;
const NONE: readonly Span[] = [];

export interface FoundSpans {
  /** A hash of the piece and the preset. */
  id: string;
  spans: readonly Span[];
}

/** Finds spans once for each text, and in a worker thread when there is much to read. */
export class SpanFinder {
  /** Holds hashes and offsets, never text. */
  readonly #cache = new LRUCache<string, readonly Span[]>({
    maxSize: CACHED_SPANS,
    sizeCalculation: (spans) => spans.length + 3,
  });
  readonly #settings: MaskingSettings;
  #pool: Piscina<FindTask, PackedSpans> | undefined;

  constructor(settings: MaskingSettings) {
    this.#settings = settings;
  }

  async find(pieces: readonly Piece[], policy: MaskingPolicy, signal?: AbortSignal): Promise<FoundSpans[]> {
    const missing: { index: number; id: string; piece: Piece }[] = [];
    let cost = 0;
    const found = pieces.map(({ text, key = '', verbatim }, index) => {
      if (verbatim || text === '') return { id: '', spans: NONE };
      const id = hash('sha256', `${policy.preset} ${key.length} ${key}${text}`, 'base64');
      const cached = this.#cache.get(id);
      if (cached) return { id, spans: cached };
      missing.push({ index, id, piece: { text, key } });
      cost += text.length + PIECE_COST;
      return { id, spans: NONE };
    });
    const unread = missing.map(({ piece }) => piece);
    let results: Span[][];
    try {
      results =
        cost <= INLINE_LIMIT
          ? unread.map((piece) => findSpans(piece, policy))
          : await this.#inWorker({ pieces: unread, preset: policy.preset }, signal);
    } catch (cause) {
      signal?.throwIfAborted();
      if (cause instanceof WardgateError) throw cause;
      throw new WardgateError('masking_unavailable', 'Masking failed, so nothing was sent. See the log.', { cause });
    }
    for (const [position, { index, id }] of missing.entries()) {
      const spans = results[position] as Span[];
      found[index] = { id, spans };
      this.#cache.set(id, spans);
    }
    return found;
  }

  async close(): Promise<void> {
    await this.#pool?.destroy();
    this.#pool = undefined;
  }

  #inWorker(task: FindTask, signal: AbortSignal | undefined): Promise<Span[][]> {
    // Started on first use: most gateways never need it, and it costs memory.
    this.#pool ??= new Piscina({
      filename: workerFile('worker', import.meta.url),
      workerData: this.#settings,
      minThreads: 0,
      maxThreads: Math.min(4, Math.max(2, availableParallelism() - 1)),
      idleTimeout: 600_000,
    });
    if (this.#pool.queueSize >= MAX_WAITING) {
      throw new WardgateError('overloaded', 'Too many large texts are waiting to be masked. Try again shortly.', {
        retryAfter: 1,
      });
    }
    return this.#pool.run(task, signal ? { signal } : {}).then(unpackSpans);
  }
}
