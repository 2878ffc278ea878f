import { cacheOf } from './piece-cache.js';
import type { Progress, Reading } from './progress.js';
import type { Mapping, Piece } from './types.js';

/** One turn adds this many of the model's texts at most, unless it makes very many calls. */
const MOST_TRIED = 16;
const KEY_CHARACTERS = 200;

/**
 * Chats between two turns. A turn that repeats one of them word for word takes its progress over, and so works only on
 * its own new pieces. Only one turn can have it, so that no reply is restored with another request's stand-ins.
 */
export class RestingChats {
  readonly #chats = cacheOf<Progress>({ inAll: 32, each: 8 }, bytesOf);

  /** `origin` names the scope and the policy. Without a reply of the model's in it, a request is seldom continued. */
  put(origin: string, progress: Progress): void {
    const { readings = [], state } = progress;
    const last = readings.findLastIndex(({ piece }) => piece.verbatim);
    const reading = readings[last];
    if (reading && state !== undefined) this.#chats.set(keyOf(origin, last, reading.piece), progress);
  }

  take(origin: string, pieces: readonly Piece[]): Progress | undefined {
    for (let index = pieces.length - 1, tried = 0; index >= 0 && tried < MOST_TRIED; index--) {
      const piece = pieces[index] as Piece;
      if (!piece.verbatim) continue;
      tried++;
      const key = keyOf(origin, index, piece);
      const progress = this.#chats.get(key);
      if (!progress?.readings?.every((reading, at) => isSamePiece(reading.piece, pieces[at]))) continue;
      this.#chats.delete(key);
      return progress;
    }
    return undefined;
  }
}

/** A piece that can rest without keeping its request's body in memory. */
export function ownCopyOf({ text, key, system, definition, follows, verbatim, uses, mentions }: Piece): Piece {
  const [ownText, ownKey, ownFollows] = structuredClone([text, key, follows] as const);
  return { text: ownText, key: ownKey, system, definition, follows: ownFollows, verbatim, uses, mentions };
}

/** A chat is found by the model's last text in it, which tells chats apart better than their openings do. */
function keyOf(origin: string, index: number, { text }: Piece): string {
  return `${origin} ${index} ${text.length} ${text.slice(0, KEY_CHARACTERS)}`;
}

function bytesOf({ readings = [], ledger }: Progress): number {
  const bytesOfReading = ({ piece, found }: Reading): number => 800 + 8 * piece.text.length + 200 * found.spans.length;
  return readings.reduce((sum, reading) => sum + bytesOfReading(reading), 1500 * ledger.journal.length);
}

function isSamePiece(one: Piece, other: Piece | undefined): boolean {
  return (
    one.text === other?.text &&
    one.key === other.key &&
    one.system === other.system &&
    one.definition === other.definition &&
    one.follows === other.follows &&
    one.verbatim === other.verbatim &&
    areSameMappings(one.uses, other.uses) &&
    areSameMappings(one.mentions, other.mentions)
  );
}

function areSameMappings(ones: readonly Mapping[] | undefined, others: readonly Mapping[] | undefined): boolean {
  if (ones === others || !ones || !others) return ones === others;
  return (
    ones.length === others.length &&
    ones.every(({ type, original, standIn, systemOnly }, index) => {
      const other = others[index] as Mapping;
      return (
        type === other.type &&
        original === other.original &&
        standIn === other.standIn &&
        systemOnly === other.systemOnly
      );
    })
  );
}
