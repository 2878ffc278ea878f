import type { Budget } from '../fair/budget.js';
import type { FoundSpans, SpanFinder } from './find/finder.js';
import type { Ledger } from './ledger.js';
import { wordOfLabel } from './other-senses.js';
import { nextState, type PieceCache, SketchedText, type WrittenPiece } from './piece-cache.js';
import type { MaskingPolicy } from './policy.js';
import { Progress, type Reading } from './progress.js';
import { ownCopyOf, type RestingChats } from './resting-chats.js';
import { createRestorer } from './restore/restorer.js';
import { BudgetPacer, type Pacer, SLICE } from './scan.js';
import { searchPieces } from './search-pieces.js';
import type { Conversation, Mapping, MaskedPiece, Piece, Restorer } from './types.js';

export interface ConversationParts {
  ledger: Ledger;
  finder: SpanFinder;
  policy: MaskingPolicy;
  cache: PieceCache;
  resting: RestingChats;
  budget: Budget;
  /** Names the conversation's start in the caches. Without it they are not used. */
  origin: string | undefined;
}

/** A longer text could not be sketched or checked in one step. */
const LONGEST_REMEMBERED = 8 * SLICE;

/** With more values, a text's sketch is sure to raise a doubt, and its words are then read after all. */
const MOST_VALUES_SKETCHED = 64;

/** To remember a shorter lone text costs more than the rare repeat saves. */
const SHORTEST_KEPT_ALONE = 256;

export class MaskingConversation implements Conversation {
  readonly #finder: SpanFinder;
  readonly #policy: MaskingPolicy;
  readonly #cache: PieceCache;
  readonly #resting: RestingChats;
  readonly #budget: Budget;
  readonly #origin: string | undefined;
  #own: Progress | undefined;
  #values = 0;

  constructor({ ledger, finder, policy, cache, resting, budget, origin }: ConversationParts) {
    this.#budget = budget;
    this.#cache = cache;
    this.#resting = resting;
    this.#origin = origin;
    this.#own = new Progress(ledger, policy, origin);
    this.#finder = finder;
    this.#policy = policy;
  }

  async mask(all: readonly Piece[], signal?: AbortSignal): Promise<MaskedPiece[]> {
    signal?.throwIfAborted();
    const isFirstCall = this.#progress.readings?.length === 0;
    const pacer = new BudgetPacer(this.#budget, signal, () => this.#countStandIns());
    const earlier = isFirstCall && all.length > 1 ? await this.#takeOver(all, pacer) : [];
    const progress = this.#progress;
    const { ledger, history } = progress;
    const checkedIn = history.latest;
    progress.readings = undefined;
    const mayRest = isFirstCall && all.some(({ verbatim }) => verbatim);
    const pieces = mayRest ? all.slice(earlier.length).map(ownCopyOf) : all;
    // A lone text is no conversation, and is seldom sent again.
    const isRemembered = all.length > 1;
    const once = !isRemembered && (pieces[0]?.text.length ?? 0) < SHORTEST_KEPT_ALONE;
    const found = await searchPieces(this.#finder, pieces, {
      policy: this.#policy,
      budget: this.#budget,
      signal,
      once,
    });
    if (once) progress.state = undefined;
    const added = pieces.map((piece, index): Reading => {
      const own = found[index] as FoundSpans;
      const text = new SketchedText(piece.text, own.id, isRemembered ? this.#cache : undefined);
      return { piece, found: own, text, key: undefined, ledgerState: undefined, written: undefined };
    });
    if (this.#hasNothingToMask(all, found)) {
      for (const { piece, text } of added) if (!piece.verbatim) ledger.seen.add(text);
      progress.state = undefined;
      return all.map(({ text }) => ({ text, fields: [] }));
    }
    const readings = earlier.concat(added);
    const masked: MaskedPiece[] = [];
    try {
      if (earlier.length === 0 && pieces.some(hasEarlierMappings)) await this.#reserve(pieces, pacer);
      // Every value is assigned first, so that a mention before the one that gave it away is masked too.
      for (const [index, reading] of added.entries()) {
        const { verbatim, uses } = reading.piece;
        if (verbatim) await this.#adopt(uses ?? [], pacer);
        else if (!this.#recallValues(reading)) await this.#learn(reading, isRemembered, pacer);
        if (isRemembered) this.#name(reading);
        if (index % 64 === 63 && pacer.due) await pacer.rest();
      }
      const learnt = ledger.journal.length;
      for (const reading of readings) {
        const { text, fields, starts } = this.#recallWriting(reading, checkedIn) ?? (await this.#write(reading, pacer));
        const current = fields.map((field) => this.#asItIsNow(field));
        this.#countValues(fields.length);
        masked.push(starts ? { text, fields: current, starts } : { text, fields: current });
        if ((masked.length % 64 === 0 || text.length > SLICE / 64) && pacer.due) await pacer.rest();
      }
      // What writing adds to the ledger must come after the next turn's values, so that turn has to start afresh.
      if (mayRest && ledger.journal.length === learnt) progress.readings = readings;
      progress.passChangesSince(learnt);
    } catch (error) {
      // Work that is abandoned half-way leaves the ledger in a state that has no name.
      progress.state = undefined;
      throw error;
    }
    this.#countStandIns();
    return masked;
  }

  added(): Mapping[] {
    return [...this.#progress.ledger.changed].map((mapping) => ({ ...mapping }));
  }

  restorer(): Restorer {
    return createRestorer(this.#progress.ledger.standIns);
  }

  release(): void {
    if (this.#own && this.#origin !== undefined) this.#resting.put(this.#origin, this.#own);
    this.#own = undefined;
  }

  get #progress(): Progress {
    if (!this.#own) throw new Error('The conversation has been released.');
    return this.#own;
  }

  /** Goes on from the turn before, if that gives what starting afresh would. Returns the pieces that it had read. */
  async #takeOver(pieces: readonly Piece[], pacer: Pacer): Promise<readonly Reading[]> {
    const resting = this.#origin === undefined ? undefined : this.#resting.take(this.#origin, pieces);
    if (!resting?.readings) return [];
    for (const { mentions = [], uses = [] } of pieces.slice(resting.readings.length)) {
      for (const mapping of [...mentions, ...uses]) {
        if (!resting.ledger.reserveLate(mapping)) return [];
        if (pacer.due) await pacer.rest();
      }
    }
    this.#own = resting;
    return resting.readings;
  }

  #hasNothingToMask(pieces: readonly Piece[], found: readonly FoundSpans[]): boolean {
    const { standIns, originals } = this.#progress.ledger;
    if (!standIns.empty || !originals.empty || found.some(({ spans }) => spans.length > 0)) return false;
    return !pieces.some(hasEarlierMappings);
  }

  /** A remembered field may be of a request in which its credential stood outside the system prompt, or only in it. */
  #asItIsNow({ type, original, standIn }: Mapping): Mapping {
    const isSystemOnly = type === 'SECRET' && this.#progress.ledger.isSystemOnly(standIn);
    return isSystemOnly ? { type, original, standIn, systemOnly: true } : { type, original, standIn };
  }

  #countStandIns(): void {
    this.#budget.reach('stand_ins', this.#progress.ledger.journal.length);
  }

  #countValues(count: number): void {
    this.#values += count;
    this.#budget.reach('masked_values', this.#values);
  }

  /** Signed texts go first, since they cannot be masked anew. */
  async #reserve(pieces: readonly Piece[], pacer: Pacer): Promise<void> {
    for (const list of ['mentions', 'uses'] as const) {
      for (const piece of pieces) {
        for (const mapping of piece[list] ?? []) {
          this.#progress.ledger.reserve(mapping);
          if (pacer.due) await pacer.rest();
        }
      }
    }
  }

  async #adopt(mappings: readonly Mapping[], pacer: Pacer): Promise<void> {
    const before = this.#progress.ledger.journal.length;
    for (const mapping of mappings) {
      this.#progress.ledger.adopt(mapping);
      if (pacer.due) await pacer.rest();
    }
    this.#progress.passChangesSince(before);
  }

  /** Each turn of a chat repeats the turns before it, and their stand-ins are derived only once. */
  #recallValues(reading: Reading): boolean {
    const { piece, text } = reading;
    const { spans } = reading.found;
    const progress = this.#progress;
    const { ledger, history } = progress;
    for (const span of spans) {
      const word = wordOfLabel(piece, span);
      if (!word) continue;
      progress.writer.labelWords.add(word);
      history.forget();
    }
    progress.pass(reading);
    const changes = spans.length === 0 ? [] : progress.state && this.#cache.changes.get(progress.state);
    if (!changes || piece.text.length > LONGEST_REMEMBERED) return false;
    if (!changes.every((change) => ledger.allows(change))) return false;
    ledger.seen.add(text);
    for (const change of changes) ledger.apply(change);
    if (spans.length > 0) history.mark(progress.state);
    return true;
  }

  /** Assigns the values of a piece. */
  async #learn({ piece, found: { spans }, text: sketched }: Reading, isInChat: boolean, pacer: Pacer): Promise<void> {
    const { text, system = false } = piece;
    const progress = this.#progress;
    const { ledger, writer, history } = progress;
    const { overruled, journal } = ledger;
    const before = journal.length;
    if (text.length <= LONGEST_REMEMBERED && spans.length <= MOST_VALUES_SKETCHED) ledger.seen.add(sketched);
    else await this.#readInSlices(text, pacer);
    for (const { type, start, end } of spans) {
      writer.mappingFor(type, text.slice(start, end), system);
      if (pacer.due) await pacer.rest();
    }
    if (ledger.overruled > overruled) progress.passChangesSince(before);
    else if (progress.state && spans.length > 0 && (isInChat || this.#cache.cameBefore(progress.state)))
      this.#cache.changes.set(progress.state, journal.slice(before));
    if (spans.length > 0) history.mark(progress.state);
  }

  async #readInSlices(text: string, pacer: Pacer): Promise<void> {
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = endOfSlice(text, start);
      this.#progress.ledger.seen.read(text.slice(start, end));
      if (pacer.due) await pacer.rest();
    }
  }

  #name(reading: Reading): void {
    const { text, verbatim, uses, system, definition } = reading.piece;
    const { state, history } = this.#progress;
    if (state === undefined || text.length > LONGEST_REMEMBERED || (verbatim && !uses)) return;
    reading.ledgerState = history.latest;
    if (verbatim) {
      reading.key = nextState(state, `${system} ${JSON.stringify(uses)}${text}`);
      reading.text = new SketchedText(text, reading.key, this.#cache);
    } else reading.key = `${state}${definition ? 'definition' : ''}${system ? 'system' : ''} ${reading.found.id}`;
  }

  /** A piece is written again only when a value that the conversation has gained since stands in it. */
  #recallWriting(reading: Reading, checkedIn: string | undefined): MaskedPiece | undefined {
    const { piece, found, text, key } = reading;
    const { ledger, history } = this.#progress;
    const { standIns, originals } = ledger;
    const asItIs = { text: piece.text, fields: [] };
    if ((piece.verbatim && !piece.uses) || (found.spans.length === 0 && standIns.empty && originals.empty))
      return asItIs;
    const own = reading.written;
    const written = own ?? (key === undefined ? undefined : this.#cache.written.get(key));
    reading.written = undefined;
    if (!written || !(own ? history.leftAlone(checkedIn, own, text) : history.confirm(written, text))) return undefined;
    // The first writing of a text may assign or release a value, and what is kept may be a second writing of it.
    const isSettled = (field: Mapping): boolean =>
      ledger.holds(field) && (piece.system || !ledger.isSystemOnly(field.standIn));
    if (!own && written.masked && !written.masked.fields.every(isSettled)) return undefined;
    reading.written = written;
    return written.masked ?? asItIs;
  }

  async #write(reading: Reading, pacer: Pacer): Promise<MaskedPiece> {
    const { piece, found, text, key, ledgerState } = reading;
    const { ledger, writer, history } = this.#progress;
    const before = ledger.journal.length;
    const result = await (piece.verbatim ? writer.rewrite(piece, pacer) : writer.write(piece, found.spans, pacer));
    const masked = result.fields.length > 0 ? result : undefined;
    if (key !== undefined && history.latest !== undefined && ledger.journal.length === before) {
      const maskedText = masked && new SketchedText(masked.text);
      const written: WrittenPiece = { masked, maskedText, holdsIn: [history.latest], holdsFrom: undefined };
      if (piece.system && history.leftAlone(ledgerState, written, text)) written.holdsFrom = ledgerState;
      if (history.leftAlone(history.latest, written, text)) {
        this.#cache.written.set(key, written);
        reading.written = written;
      }
    }
    return masked ?? { text: piece.text, fields: [] };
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
