import { WardgateError } from '../errors.js';
import type { Budget } from '../fair/budget.js';
import type { FoundSpans, SpanFinder } from './find/finder.js';
import { neverMasked } from './find/operator-rules.js';
import type { Span } from './find/span.js';
import { type Ledger, type WatchedTerm, watchedTerm } from './ledger.js';
import { nextState, type PieceCache } from './piece-cache.js';
import { actionFor, type MaskingPolicy } from './policy.js';
import { recursAs } from './recurrence.js';
import { createRestorer } from './restore/restorer.js';
import type { MappingTerm } from './restore/terms.js';
import type { Matcher } from './text/matcher.js';
import type { Conversation, Mapping, MaskedPiece, Piece, Restorer } from './types.js';

/** How many characters are read between two looks at the clock. */
const SLICE = 32_768;

/** Lets long work give way to other requests, and stop when its caller has left or its budget is spent. */
interface Pacer {
  readonly due: boolean;
  rest(): Promise<void>;
}

export interface ConversationParts {
  ledger: Ledger;
  finder: SpanFinder;
  policy: MaskingPolicy;
  cache: PieceCache;
  budget: Budget;
  /** Names the conversation's start in the cache. Without it the cache is not used. */
  state: string | undefined;
}

export class MaskingConversation implements Conversation {
  readonly #ledger: Ledger;
  readonly #finder: SpanFinder;
  readonly #policy: MaskingPolicy;
  /** Redacted values are recognised when they recur, but are never stored. */
  readonly #redacted = new Map<string, Mapping>();
  readonly #cache: PieceCache;
  readonly #budget: Budget;
  #state: string | undefined;
  #values = 0;

  constructor({ ledger, finder, policy, cache, budget, state }: ConversationParts) {
    this.#budget = budget;
    this.#cache = cache;
    this.#state = state;
    this.#ledger = ledger;
    this.#finder = finder;
    this.#policy = policy;
  }

  async mask(pieces: readonly Piece[], signal?: AbortSignal): Promise<MaskedPiece[]> {
    signal?.throwIfAborted();
    const found = await this.#finder.find(pieces, { policy: this.#policy, budget: this.#budget, signal });
    this.#refuseBlocked(found);
    const pacer = this.#pacer(signal);
    const masked: MaskedPiece[] = [];
    for (const [index, piece] of pieces.entries()) {
      if (piece.uses?.length) this.#adopt(piece.uses);
      if (piece.verbatim) masked.push({ text: piece.text, fields: [] });
      else masked.push(await this.#recallOrMask(piece, found[index] as FoundSpans, pacer));
      if (index % 64 === 63 && pacer.due) await pacer.rest();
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

  #pacer(signal: AbortSignal | undefined): Pacer {
    const budget = this.#budget;
    return {
      get due() {
        return budget.mustGiveWay;
      },
      rest: () => {
        this.#countStandIns();
        return budget.giveWay(signal);
      },
    };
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
    for (const { spans } of found) for (const { type } of spans) types.add(type);
    const blocked = [...types].filter((type) => actionFor(this.#policy, type) === 'block');
    if (blocked.length === 0) return;
    throw new WardgateError(
      'sensitive_data_blocked',
      `The text holds data that may not be sent: ${blocked.join(', ')}. Remove it, or change masking.types.`,
    );
  }

  #adopt(mappings: readonly Mapping[]): void {
    for (const mapping of mappings) this.#ledger.adopt(mapping);
    this.#state &&= nextState(this.#state, JSON.stringify(mappings));
  }

  /** Each turn of a chat repeats the turns before it, and those are masked only once. */
  async #recallOrMask(piece: Piece, { id, spans }: FoundSpans, pacer: Pacer): Promise<MaskedPiece> {
    const ledger = this.#ledger;
    const state = this.#state && nextState(this.#state, `${piece.system ? 'system' : ''} ${id}`);
    const hasNothingToMask = spans.length === 0 && ledger.standIns.empty && ledger.originals.empty;
    let result = hasNothingToMask ? { masked: undefined, changes: [] } : state && this.#cache.get(state);
    if (result) {
      ledger.seen.add(piece.text);
      this.#countValues(result.masked?.fields.length ?? 0);
      for (const change of result.changes) ledger.apply(change);
    } else {
      // A piece that is abandoned half-way leaves the ledger in a state that has no name.
      this.#state = undefined;
      const before = ledger.journal.length;
      const masked = await this.#maskPiece(piece, spans, pacer);
      result = { masked: masked.fields.length > 0 ? masked : undefined, changes: ledger.journal.slice(before) };
      if (state) this.#cache.set(state, result);
    }
    this.#state = state;
    return {
      text: result.masked?.text ?? piece.text,
      fields: result.masked?.fields.map((field) => ({ ...field })) ?? [],
      starts: result.masked?.starts,
    };
  }

  async #maskPiece({ text, system = false }: Piece, found: readonly Span[], pacer: Pacer): Promise<MaskedPiece> {
    const { seen, originals, standIns } = this.#ledger;
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = endOfSlice(text, start);
      seen.add(text.slice(start, end));
      if (text.length > SLICE) seen.catchUp();
      if (pacer.due) await pacer.rest();
    }
    // Values are assigned first, so that a mention before the one that gave a value away is masked too.
    for (const { type, start, end } of found) {
      this.#mappingFor(type, text.slice(start, end), system);
      if (pacer.due) await pacer.rest();
    }
    const isNever = neverMasked(this.#policy);
    const mayRecur = ({ mapping, recurrence }: WatchedTerm, gap: string, start: number, end: number) =>
      actionFor(this.#policy, mapping.type) !== 'off' &&
      recursAs(recurrence, gap, start, end) &&
      !isNever(gap.slice(start, end));
    let spans = await withMatches(text, found, originals, mayRecur, pacer);
    // Text that reads as a stand-in would be "restored" to someone's data, so it gets a stand-in of its own.
    spans = await withMatches(text, spans, standIns, () => true, pacer);
    this.#countValues(spans.length);

    const fields: Mapping[] = [];
    let output = '';
    let copied = 0;
    for (const { type, start, end } of spans) {
      const mapping = this.#mappingFor(type, text.slice(start, end), system);
      fields.push({ ...mapping });
      output += text.slice(copied, start) + mapping.standIn;
      copied = end;
      if (fields.length % 256 === 0 && pacer.due) await pacer.rest();
    }
    return { text: output + text.slice(copied), fields, starts: spans.map(({ start }) => start) };
  }

  #mappingFor(type: string, original: string, system: boolean): Mapping {
    if (actionFor(this.#policy, type) !== 'redact') return this.#ledger.assign(type, original, system);
    let mapping = this.#redacted.get(original);
    if (!mapping) {
      mapping = { type, original, standIn: `[REDACTED_${type}]` };
      this.#redacted.set(original, mapping);
      const parts = type === 'PERSON' ? original.split(/\s+/) : [];
      for (const value of new Set([original, ...parts])) {
        this.#ledger.watchFor(watchedTerm({ ...mapping, original: value }));
      }
    }
    return mapping;
  }
}

/** Ends at white space where there is some, so that no word is cut. */
function endOfSlice(text: string, start: number): number {
  const limit = start + SLICE;
  return limit >= text.length ? text.length : limit + Math.max(0, text.slice(limit, limit + 1024).search(/\s/));
}

/** Adds to `spans` what `matcher` finds between them. */
async function withMatches<T extends MappingTerm>(
  text: string,
  spans: readonly Span[],
  matcher: Matcher<T>,
  accepts: (term: T, gap: string, start: number, end: number) => boolean,
  pacer: Pacer,
): Promise<readonly Span[]> {
  if (matcher.empty) return spans;
  const merged: Span[] = [];
  let gapStart = 0;
  for (let index = 0; index <= spans.length; index++) {
    const next = spans[index];
    const gap = text.slice(gapStart, next?.start);
    for (let from = 0, afterMatch = false; from < gap.length; ) {
      const { matches, stop } = matcher.scan(gap, { from, to: Math.min(gap.length, from + SLICE), afterMatch });
      for (const { start, end, terms } of matches) {
        const term = terms[0] as T;
        if (accepts(term, gap, start, end))
          merged.push({ type: term.mapping.type, start: gapStart + start, end: gapStart + end });
      }
      afterMatch = matches.at(-1)?.end === stop;
      from = stop;
      if ((gap.length > SLICE || index % 64 === 63) && pacer.due) await pacer.rest();
    }
    if (next) merged.push(next);
    gapStart = next?.end ?? text.length;
  }
  return merged;
}
