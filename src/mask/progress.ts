import type { FoundSpans } from './find/finder.js';
import type { Ledger } from './ledger.js';
import { LedgerHistory } from './ledger-history.js';
import { nextState, type SketchedText, type WrittenPiece } from './piece-cache.js';
import { PieceWriter } from './piece-writer.js';
import type { MaskingPolicy } from './policy.js';
import type { Piece } from './types.js';

/** A piece, and all that is known of it. */
export interface Reading {
  piece: Piece;
  found: FoundSpans;
  text: SketchedText;
  /** Under which its masked form is kept. */
  key: string | undefined;
  /** Names the ledger as this piece left it. */
  ledgerState: string | undefined;
  /** Its masked form, once that is known to be right for the ledger. */
  written: WrittenPiece | undefined;
}

/** How far a conversation has been masked. It belongs to one request at a time. */
export class Progress {
  readonly writer: PieceWriter;
  readonly history: LedgerHistory;
  /** Every piece so far, while the next turn could go on from here as if it had read them itself. */
  readings: readonly Reading[] | undefined = [];
  /** The pieces since the last that had a value. An agent sends hundreds of them, and one hash does for all. */
  #unhashed = '';

  constructor(
    readonly ledger: Ledger,
    policy: MaskingPolicy,
    /** Names all that was read so far. Without it no cache is used. */
    public state: string | undefined,
  ) {
    this.writer = new PieceWriter(ledger, policy);
    this.history = new LedgerHistory(ledger);
    this.history.mark(state);
  }

  /** Moves the state past a piece. */
  pass({ piece, found }: Reading): void {
    this.#unhashed += `${piece.system ? 'system' : ''} ${found.id}\0`;
    if (found.spans.length > 0) this.#advance('');
  }

  /** Moves the state past changes that do not follow from the pieces read so far. */
  passChangesSince(before: number): void {
    const { journal } = this.ledger;
    if (journal.length === before || !this.state) return;
    const changes = journal.slice(before).map((change) => ('original' in change ? change.original.mapping : change));
    this.#advance(JSON.stringify(changes));
    this.history.mark(this.state);
  }

  #advance(step: string): void {
    this.state &&= nextState(this.state, this.#unhashed + step);
    this.#unhashed = '';
  }
}
