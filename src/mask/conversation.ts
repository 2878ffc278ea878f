import { WardgateError } from '../errors.js';
import type { Budget } from '../fair/budget.js';
import type { FoundSpans, SpanFinder } from './find/finder.js';
import { secondLook } from './in-context.js';
import type { Ledger } from './ledger.js';
import { LedgerHistory } from './ledger-history.js';
import { wordOfLabel } from './other-senses.js';
import { nextState, type PieceCache, SketchedText, type WrittenPiece } from './piece-cache.js';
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

/** A longer text could not be sketched or checked in one step. */
const LONGEST_REMEMBERED = 8 * SLICE;

/** To remember a shorter lone text costs more than the rare repeat saves. */
const SHORTEST_KEPT_ALONE = 256;

/** A piece, and all that is known of it in this call. */
interface Reading {
  piece: Piece;
  found: FoundSpans;
  text: SketchedText;
  /** Under which its masked form is kept. */
  key: string | undefined;
  /** Names the ledger as this piece left it. */
  ledgerState: string | undefined;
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
  /** With `#unhashed`, names all that was read so far. */
  #state: string | undefined;
  /** The pieces since the last that had a value. An agent sends hundreds of them, and one hash does for all. */
  #unhashed = '';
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
    // A lone text is no conversation, and is seldom sent again.
    const isRemembered = pieces.length > 1;
    const once = !isRemembered && (pieces[0]?.text.length ?? 0) < SHORTEST_KEPT_ALONE;
    const found = await this.#find(pieces, once, signal);
    if (once) this.#state = undefined;
    const readings = pieces.map((piece, index): Reading => {
      const own = found[index] as FoundSpans;
      const text = new SketchedText(piece.text, own.id, isRemembered ? this.#cache : undefined);
      return { piece, found: own, text, key: undefined, ledgerState: undefined };
    });
    if (this.#hasNothingToMask(pieces, found)) {
      for (const { piece, text } of readings) if (!piece.verbatim) this.#ledger.seen.add(text);
      this.#state = undefined;
      return pieces.map(({ text }) => ({ text, fields: [] }));
    }
    const pacer = new BudgetPacer(this.#budget, signal, () => this.#countStandIns());
    const masked: MaskedPiece[] = [];
    try {
      if (pieces.some(hasEarlierMappings)) await this.#reserve(pieces, pacer);
      // Every value is assigned first, so that a mention before the one that gave it away is masked too.
      for (const [index, reading] of readings.entries()) {
        const { verbatim, uses } = reading.piece;
        if (verbatim) await this.#adopt(uses ?? [], pacer);
        else if (!this.#recallValues(reading)) await this.#learn(reading, pacer);
        if (isRemembered) this.#name(reading);
        if (index % 64 === 63 && pacer.due) await pacer.rest();
      }
      const learnt = this.#ledger.journal.length;
      for (const [index, reading] of readings.entries()) {
        const written = this.#recallWriting(reading) ?? (await this.#write(reading, pacer));
        this.#countValues(written.fields.length);
        masked.push({ ...written, fields: written.fields.map((field) => this.#asItIsNow(field)) });
        if ((index % 64 === 63 || written.text.length > SLICE / 64) && pacer.due) await pacer.rest();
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

  async #find(pieces: readonly Piece[], once: boolean, signal: AbortSignal | undefined): Promise<FoundSpans[]> {
    const search = { policy: this.#policy, budget: this.#budget, signal, once };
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
    return !pieces.some(hasEarlierMappings);
  }

  /** A remembered field may be of a request in which its credential stood outside the system prompt, or only in it. */
  #asItIsNow({ type, original, standIn }: Mapping): Mapping {
    const isSystemOnly = type === 'SECRET' && this.#ledger.isSystemOnly(standIn);
    return isSystemOnly ? { type, original, standIn, systemOnly: true } : { type, original, standIn };
  }

  #countStandIns(): void {
    this.#budget.reach('stand_ins', this.#ledger.journal.length);
  }

  #countValues(count: number): void {
    this.#values += count;
    this.#budget.reach('masked_values', this.#values);
  }

  #refuseBlocked(found: readonly FoundSpans[]): void {
    const blocked: string[] = [];
    for (const { spans } of found) {
      for (const span of spans) {
        const type = publicType(span.type);
        if (actionFor(this.#policy, type) === 'block' && !blocked.includes(type)) blocked.push(type);
      }
    }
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

  /** Each turn of a chat repeats the turns before it, and their stand-ins are derived only once. */
  #recallValues({ piece, found: { id, spans }, text }: Reading): boolean {
    const ledger = this.#ledger;
    for (const span of spans) {
      const word = wordOfLabel(piece, span);
      if (!word) continue;
      this.#writer.labelWords.add(word);
      this.#history.forget();
    }
    this.#unhashed += `${piece.system ? 'system' : ''} ${id}\0`;
    if (spans.length > 0) this.#advanceState('');
    const changes = spans.length === 0 ? [] : this.#state && this.#cache.changes.get(this.#state);
    if (!changes || piece.text.length > LONGEST_REMEMBERED) return false;
    if (!changes.every((change) => ledger.allows(change))) return false;
    ledger.seen.add(text);
    for (const change of changes) ledger.apply(change);
    if (spans.length > 0) this.#history.mark(this.#state);
    return true;
  }

  /** Assigns the values of a piece. */
  async #learn({ piece, found: { spans }, text: sketched }: Reading, pacer: Pacer): Promise<void> {
    const { text, system = false } = piece;
    const ledger = this.#ledger;
    const { overruled, journal } = ledger;
    const before = journal.length;
    if (text.length <= LONGEST_REMEMBERED) ledger.seen.add(sketched);
    else await this.#readInSlices(text, pacer);
    for (const { type, start, end } of spans) {
      this.#writer.mappingFor(type, text.slice(start, end), system);
      if (pacer.due) await pacer.rest();
    }
    if (ledger.overruled > overruled) this.#nameChangesSince(before);
    else if (this.#state && spans.length > 0) this.#cache.changes.set(this.#state, journal.slice(before));
    if (spans.length > 0) this.#history.mark(this.#state);
  }

  async #readInSlices(text: string, pacer: Pacer): Promise<void> {
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = endOfSlice(text, start);
      this.#ledger.seen.read(text.slice(start, end));
      if (pacer.due) await pacer.rest();
    }
  }

  #name(reading: Reading): void {
    const { text, verbatim, uses, system, definition } = reading.piece;
    const state = this.#state;
    if (state === undefined || text.length > LONGEST_REMEMBERED || (verbatim && !uses)) return;
    reading.ledgerState = this.#history.latest;
    if (verbatim) {
      reading.key = nextState(state, `${system} ${JSON.stringify(uses)}${text}`);
      reading.text = new SketchedText(text, reading.key, this.#cache);
    } else reading.key = `${state}${definition ? 'definition' : ''}${system ? 'system' : ''} ${reading.found.id}`;
  }

  /** A piece is written again only when a value that the conversation has gained since stands in it. */
  #recallWriting({ piece, found, text, key }: Reading): MaskedPiece | undefined {
    const { standIns, originals } = this.#ledger;
    const asItIs = { text: piece.text, fields: [] };
    if ((piece.verbatim && !piece.uses) || (found.spans.length === 0 && standIns.empty && originals.empty))
      return asItIs;
    const written = key === undefined ? undefined : this.#cache.written.get(key);
    return written && this.#history.confirm(written, text) ? (written.masked ?? asItIs) : undefined;
  }

  async #write(reading: Reading, pacer: Pacer): Promise<MaskedPiece> {
    const { piece, found, text, key, ledgerState } = reading;
    const history = this.#history;
    const before = this.#ledger.journal.length;
    const result = await (piece.verbatim
      ? this.#writer.rewrite(piece, pacer)
      : this.#writer.write(piece, found.spans, pacer));
    const masked = result.fields.length > 0 ? result : undefined;
    if (key !== undefined && history.latest !== undefined && this.#ledger.journal.length === before) {
      const maskedText = masked && new SketchedText(masked.text);
      const written: WrittenPiece = { masked, maskedText, holdsIn: [history.latest], holdsFrom: undefined };
      if (piece.system && history.leftAlone(ledgerState, written, text)) written.holdsFrom = ledgerState;
      if (history.leftAlone(history.latest, written, text)) this.#cache.written.set(key, written);
    }
    return masked ?? { text: piece.text, fields: [] };
  }

  /** For changes that do not follow from the pieces read so far. */
  #nameChangesSince(before: number): void {
    const changes = this.#ledger.journal.slice(before);
    if (changes.length === 0 || !this.#state) return;
    const step = JSON.stringify(changes.map((change) => ('original' in change ? change.original.mapping : change)));
    this.#advanceState(step);
    this.#history.mark(this.#state);
  }

  #advanceState(step: string): void {
    this.#state &&= nextState(this.#state, this.#unhashed + step);
    this.#unhashed = '';
  }
}

function hasEarlierMappings({ uses, mentions }: Piece): boolean {
  return Boolean(uses?.length || mentions?.length);
}

/** Ends at white space where there is some, so that no word is cut. */
function endOfSlice(text: string, start: number): number {
  const limit = start + SLICE;
  return limit >= text.length ? text.length : limit + Math.max(0, text.slice(limit, limit + 1024).search(/\s/));
}
