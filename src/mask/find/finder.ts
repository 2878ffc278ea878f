import { hash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { LRUCache } from 'lru-cache';
import { WardgateError } from '../../errors.js';
import type { Budget } from '../../fair/budget.js';
import { Pool } from '../../fair/pool.js';
import { workerFile } from '../../worker-file.js';
import type { MaskingPolicy } from '../policy.js';
import type { MaskingSettings } from '../settings.js';
import type { Piece } from '../types.js';
import { findSpans } from './find-spans.js';
import { unpackSpans } from './packed-spans.js';
import { SECTION, type SearchSection, spansBySection } from './sections.js';
import type { Span } from './span.js';
import type { FindResult, FindTask } from './worker.js';

/** Up to this many new characters are searched in place, in a few milliseconds. */
export const INLINE_LIMIT = 16_000;
/** What a piece costs apart from its characters, counted in characters. */
const PIECE_COST = 24;
const CACHED_SPANS = 200_000;
const NONE: readonly Span[] = [];

export interface FoundSpans {
  /** A hash of the piece and the preset. Empty for one that is not kept. */
  id: string;
  spans: readonly Span[];
}

export interface Search {
  policy: MaskingPolicy;
  budget: Budget;
  signal: AbortSignal | undefined;
  /** The pieces are not expected again, so they are neither hashed nor kept. */
  once?: boolean;
}

/** A piece that is not in the cache, and the result that is to be filled in. */
interface Unread {
  piece: Piece;
  found: FoundSpans;
}

/** Finds spans once for each text. Where there is much to read, worker threads do it in small steps. */
export class SpanFinder {
  /** Holds hashes and offsets, never text. */
  readonly #cache = new LRUCache<string, readonly Span[]>({
    maxSize: CACHED_SPANS,
    sizeCalculation: (spans) => spans.length + 3,
  });
  readonly #pool: Pool;

  constructor(settings: MaskingSettings) {
    this.#pool = new Pool({
      filename: workerFile('worker', import.meta.url),
      workerData: settings,
      size: Math.min(4, Math.max(2, availableParallelism())),
      steps: 'long',
    });
  }

  async find(pieces: readonly Piece[], search: Search): Promise<FoundSpans[]> {
    const { policy, budget, signal, once } = search;
    const unread: Unread[] = [];
    let values = 0;
    // Counted as they are found, so that a request with too many is refused before it has all been read.
    const count = (spans: readonly Span[]): void => {
      values += spans.length;
      budget.reach('masked_values', values);
    };
    const lookUp = ({ text, key = '', verbatim }: Piece): FoundSpans => {
      if (verbatim || text === '') return { id: '', spans: NONE };
      const id = once ? '' : hash('sha256', `${policy.preset} ${key.length} ${key}${text}`, 'base64');
      const cached = once ? undefined : this.#cache.get(id);
      const found = { id, spans: cached ?? NONE };
      if (cached) count(cached);
      else unread.push({ piece: { text, key }, found });
      return found;
    };
    const all = await budget.map(pieces, lookUp, signal);
    try {
      const cost = unread.reduce((sum, { piece }) => sum + costOf(piece), 0);
      budget.reach('characters', cost);
      if (cost > INLINE_LIMIT) await this.#readInWorkers(unread, search, count);
      else {
        for (const { piece, found } of unread) {
          found.spans = findSpans(piece, policy);
          count(found.spans);
          this.#keep(found);
        }
      }
    } catch (cause) {
      signal?.throwIfAborted();
      if (cause instanceof WardgateError) throw cause;
      throw new WardgateError('masking_unavailable', 'Masking failed, so nothing was sent. See the log.', { cause });
    }
    return all;
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  #keep({ id, spans }: FoundSpans): void {
    if (id !== '') this.#cache.set(id, spans);
  }

  async #readInWorkers(
    unread: readonly Unread[],
    search: Search,
    count: (spans: readonly Span[]) => void,
  ): Promise<void> {
    for (const batch of batchesOf(unread)) {
      const pieces = batch.map(({ piece }) => piece);
      let results: Span[][];
      if (pieces[0] && pieces[0].text.length > SECTION) results = [await this.#inSections(pieces[0], search, count)];
      else {
        results = unpackSpans((await this.#inWorker({ pieces }, search)).spans);
        results.forEach(count);
      }
      for (const [index, { found }] of batch.entries()) {
        found.spans = results[index] as Span[];
        this.#keep(found);
      }
    }
  }

  async #inSections(piece: Piece, search: Search, count: (spans: readonly Span[]) => void): Promise<Span[]> {
    const searchSection: SearchSection = async (section, resumeAt) => {
      const { spans, row } = await this.#inWorker({ pieces: [section], resumeAt }, search);
      return { spans: unpackSpans(spans).flat(), row };
    };
    const sections: Span[][] = [];
    for await (const spans of spansBySection(piece, searchSection)) {
      count(spans);
      sections.push(spans);
    }
    return sections.flat();
  }

  #inWorker(task: Omit<FindTask, 'preset'>, { policy, budget, signal }: Search): Promise<FindResult> {
    return this.#pool.run({ ...task, preset: policy.preset }, { budget, signal }) as Promise<FindResult>;
  }
}

function costOf({ text }: Piece): number {
  return text.length + PIECE_COST;
}

/** Each batch is one step's work, or a single piece that is longer. */
function batchesOf(unread: readonly Unread[]): Unread[][] {
  const batches: Unread[][] = [];
  let room = 0;
  for (const item of unread) {
    if (costOf(item.piece) > room) {
      batches.push([]);
      room = SECTION;
    }
    batches.at(-1)?.push(item);
    room -= costOf(item.piece);
  }
  return batches;
}
