import { WardgateError } from '../errors.js';
import type { Budget } from '../fair/budget.js';
import type { FoundSpans, SpanFinder } from './find/finder.js';
import type { Span } from './find/span.js';
import { secondLook } from './in-context.js';
import type { Ledger } from './ledger.js';
import { LedgerHistory } from './ledger-history.js';
import { wordOfLabel } from './other-senses.js';
import { nextState, type PieceCache, type PieceResult } from './piece-cache.js';
import { PieceWriter } from './piece-writer.js';
import { actionFor, type MaskingPolicy } from './policy.js';
import { createRestorer } from './restore/restorer.js';
import { type Pacer, SLICE } from './scan.js';
import { publicType } from './span-types.js';
import type { Conversation, Mapping, MaskedPiece, Piece, Restorer } from './types.js';

export interface ConversationParts {
  ledger: Ledger;
  finder: SpanFinder;
  policy: MaskingPolicy;
  cache: PieceCache;
  budget: Budget;
  /** Names the conversation's start in the cache. Without it the cache is not used. */
  state: string | undefined;
}

/** A class, since an object with a getter of its own is slow to make and to read. */
class BudgetPacer implements Pacer {
  constructor(
    private readonly budget: Budget,
    private readonly signal: AbortSignal | undefined,
    private readonly beforeRest: () => void,
  ) {}

  get due(): boolean {
    return this.budget.mustGiveWay;
  }

  rest(): Promise<void> {
    this.beforeRest();
    return this.budget.giveWay(this.signal);
  }
}

export class MaskingConversation implements Conversation {
  readonly #ledger: Ledger;
  readonly #finder: SpanFinder;
  readonly #policy: MaskingPolicy;
  readonly #writer: PieceWriter;
  readonly #cache: PieceCache;
  readonly #budget: Budget;
  /** Names all that was read so far. */
  #state: string | undefined;
  readonly #history: LedgerHistory;
  #values = 0;

  constructor({ ledger, finder, policy, cache, budget, state }: ConversationParts) {
    this.#budget = budget;
    this.#cache = cache;
    this.#state = state;
    this.#history = new LedgerHistory(ledger);
    this.#history.mark(state);
    this.#ledger = ledger;
    this.#writer = new PieceWriter(ledger, policy);
    this.#finder = finder;
    this.#policy = policy;
  }

  async mask(pieces: readonly Piece[], signal?: AbortSignal): Promise<MaskedPiece[]> {
    signal?.throwIfAborted();
    const found = await this.#find(pieces, signal);
    if (this.#hasNothingToMask(pieces, found)) {
      for (const { text, verbatim } of pieces) if (!verbatim) this.#ledger.seen.add(text);
      this.#state = undefined;
      return pieces.map(({ text }) => ({ text, fields: [] }));
    }
    const pacer = new BudgetPacer(this.#budget, signal, () => this.#countStandIns());
    const masked: MaskedPiece[] = [];
    try {
      await this.#reserve(pieces, pacer);
      const states: (string | undefined)[] = [];
      // Every value is assigned first, so that a mention before the one that gave it away is masked too.
      for (const [index, piece] of pieces.entries()) {
        if (piece.verbatim) await this.#adopt(piece.uses ?? [], pacer);
        else await this.#learn(piece, found[index] as FoundSpans, pacer);
        states.push(this.#state);
        if (index % 64 === 63 && pacer.due) await pacer.rest();
      }
      const learnt = this.#ledger.journal.length;
      for (const [index, piece] of pieces.entries()) {
        // A lone text is no conversation, and is seldom sent again.
        const state = pieces.length > 1 ? states[index] : undefined;
        masked.push(await this.#write(piece, (found[index] as FoundSpans).spans, state, pacer));
        if ((index % 64 === 63 || piece.text.length > SLICE / 64) && pacer.due) await pacer.rest();
      }
      this.#nameChangesSince(learnt);
    } catch (error) {
      // Work that is abandoned half-way leaves the ledger in a state that has no name.
      this.#state = undefined;
      throw error;
    }
    this.#countStandIns();
    return masked;
  }

  added(): Mapping[] {
    return [...this.#ledger.changed].map((mapping) => ({ ...mapping }));
  }

  restorer(): Restorer {
    return createRestorer(this.#ledger.standIns);
  }

  async #find(pieces: readonly Piece[], signal: AbortSignal | undefined): Promise<FoundSpans[]> {
    const search = { policy: this.#policy, budget: this.#budget, signal };
    const found = await this.#finder.find(pieces, search);
    this.#refuseBlocked(found);
    if (!pieces.some(({ definition, follows }) => definition || follows)) return found;
    const looks = await this.#budget.map(
      [...pieces.entries()],
      ([index, piece]) => secondLook(piece, (found[index] as FoundSpans).spans),
      signal,
    );
    const probed = await this.#finder.find(
      looks.flatMap((look) => look?.probes ?? []),
      search,
    );
    let next = 0;
    for (const [index, look] of looks.entries()) {
      if (!look) continue;
      const spans = look.settle(probed.slice(next, next + look.probes.length));
      found[index] = { id: `${found[index]?.id} ${JSON.stringify(spans)}`, spans };
      next += look.probes.length;
    }
    this.#refuseBlocked(found);
    return found;
  }

  #hasNothingToMask(pieces: readonly Piece[], found: readonly FoundSpans[]): boolean {
    const { standIns, originals } = this.#ledger;
    if (!standIns.empty || !originals.empty || found.some(({ spans }) => spans.length > 0)) return false;
    return pieces.every(({ uses, mentions }) => !uses?.length && !mentions?.length);
  }

  #countStandIns(): void {
    this.#budget.reach('stand_ins', this.#ledger.journal.length);
  }

  #countValues(count: number): void {
    this.#values += count;
    this.#budget.reach('masked_values', this.#values);
  }

  #refuseBlocked(found: readonly FoundSpans[]): void {
    const types = new Set<string>();
    for (const { spans } of found) for (const { type } of spans) types.add(publicType(type));
    const blocked = [...types].filter((type) => actionFor(this.#policy, type) === 'block');
    if (blocked.length === 0) return;
    throw new WardgateError(
      'sensitive_data_blocked',
      `The text holds data that may not be sent: ${blocked.join(', ')}. Remove it, or change masking.types.`,
    );
  }

  /** Signed texts go first, since they cannot be masked anew. */
  async #reserve(pieces: readonly Piece[], pacer: Pacer): Promise<void> {
    for (const list of ['mentions', 'uses'] as const) {
      for (const piece of pieces) {
        for (const mapping of piece[list] ?? []) {
          this.#ledger.reserve(mapping);
          if (pacer.due) await pacer.rest();
        }
      }
    }
  }

  async #adopt(mappings: readonly Mapping[], pacer: Pacer): Promise<void> {
    const before = this.#ledger.journal.length;
    for (const mapping of mappings) {
      this.#ledger.adopt(mapping);
      if (pacer.due) await pacer.rest();
    }
    this.#nameChangesSince(before);
  }

  /** Assigns the values of a piece. Each turn of a chat repeats the turns before it, and those are derived only once. */
  async #learn(piece: Piece, { id, spans }: FoundSpans, pacer: Pacer): Promise<void> {
    const { text, system = false } = piece;
    const ledger = this.#ledger;
    for (const span of spans) {
      const word = wordOfLabel(piece, span);
      if (!word) continue;
      this.#writer.labelWords.add(word);
      this.#history.forget();
    }
    this.#state &&= nextState(this.#state, `${system ? 'system' : ''} ${id}`);
    const state = this.#state;
    const { overruled, journal } = ledger;
    const before = journal.length;
    const cached = spans.length === 0 ? [] : this.#recall(state)?.changes;
    if (cached?.every((change) => ledger.allows(change))) {
      ledger.seen.add(text);
      for (const change of cached) ledger.apply(change);
    } else {
      for (let start = 0, end = 0; start < text.length; start = end) {
        end = endOfSlice(text, start);
        ledger.seen.add(text.slice(start, end));
        if (text.length > SLICE) ledger.seen.catchUp();
        if (pacer.due) await pacer.rest();
      }
      for (const { type, start, end } of spans) {
        this.#writer.mappingFor(type, text.slice(start, end), system);
        if (pacer.due) await pacer.rest();
      }
      if (ledger.overruled > overruled) this.#nameChangesSince(before);
      else if (state) this.#cache.set(state, { masked: undefined, changes: journal.slice(before) });
    }
    if (spans.length > 0) this.#history.mark(this.#state);
  }

  /** A piece is written again only when a value that the conversation has gained since stands in it. */
  async #write(piece: Piece, spans: readonly Span[], state: string | undefined, pacer: Pacer): Promise<MaskedPiece> {
    const { standIns, originals } = this.#ledger;
    const { text, verbatim, uses, system, definition } = piece;
    if ((verbatim && !uses) || (spans.length === 0 && standIns.empty && originals.empty)) return { text, fields: [] };
    const history = this.#history;
    const key =
      state && nextState(state, `write ${system} ${definition} ${verbatim ? JSON.stringify(uses) + text : ''}`);
    // A longer text could not be checked in one step.
    const holdsSince = (ledgerState: string | undefined, { masked }: PieceResult) =>
      ledgerState !== undefined &&
      text.length <= 8 * SLICE &&
      history.leftAlone(ledgerState, masked ? [text, masked.text] : [text]);
    let result = this.#recall(key);
    if (result && holdsSince(result.ledgerState, result)) result.ledgerState = history.latest;
    else {
      const before = this.#ledger.journal.length;
      const masked = await (verbatim ? this.#writer.rewrite(piece, pacer) : this.#writer.write(piece, spans, pacer));
      result = { masked: masked.fields.length > 0 ? masked : undefined, changes: [], ledgerState: history.latest };
      const isRepeatable = key && this.#ledger.journal.length === before && holdsSince(history.latest, result);
      if (isRepeatable) this.#cache.set(key, result);
    }
    this.#countValues(result.masked?.fields.length ?? 0);
    return {
      text: result.masked?.text ?? text,
      fields: result.masked?.fields.map((field) => ({ ...field })) ?? [],
      starts: result.masked?.starts,
    };
  }

  #recall(key: string | undefined): PieceResult | undefined {
    return key === undefined ? undefined : this.#cache.get(key);
  }

  /** For changes that do not follow from the pieces read so far. */
  #nameChangesSince(before: number): void {
    const changes = this.#ledger.journal.slice(before);
    if (changes.length === 0 || !this.#state) return;
    const step = JSON.stringify(changes.map((change) => ('original' in change ? change.original.mapping : change)));
    this.#state = nextState(this.#state, step);
    this.#history.mark(this.#state);
  }
}

/** Ends at white space where there is some, so that no word is cut. */
function endOfSlice(text: string, start: number): number {
  const limit = start + SLICE;
  return limit >= text.length ? text.length : limit + Math.max(0, text.slice(limit, limit + 1024).search(/\s/));
}
