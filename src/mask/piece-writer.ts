import { neverMasked } from './find/operator-rules.js';
import type { Span } from './find/span.js';
import { type Ledger, type WatchedTerm, watchedTerm } from './ledger.js';
import { hasOtherSense, isInPublicAddress } from './other-senses.js';
import { actionFor, type MaskingPolicy } from './policy.js';
import { misreadings, type Placed } from './read-back.js';
import { chanceMatchesIn, recursAs } from './recurrence.js';
import { nameFormsOf } from './restore/name-forms.js';
import { respell } from './restore/respell.js';
import { type MappingTerm, termFor, termOf } from './restore/terms.js';
import { matchesIn, type Pacer, withMatches } from './scan.js';
import { publicType } from './span-types.js';
import { factsOf } from './tagger/model.js';
import { caseLike } from './text/characters.js';
import { escapeLike } from './text/escapes.js';
import { Matcher } from './text/matcher.js';
import type { Mapping, MaskedPiece, Piece } from './types.js';

/** A mend brings new stand-ins, so the text is read back again. One round nearly always settles it. */
const MOST_MENDS = 4;

/** In a replayed text, a value comes with the stand-in that the model wrote for it. */
interface Value extends Span {
  replayed?: { written: string; stillHolds: boolean };
}

/** Writes stand-ins into the pieces of one conversation, so that restoring each gives it back exactly. */
export class PieceWriter {
  /** Passwords that repeat their labels, and so are masked only where they are found. */
  readonly labelWords = new Set<string>();
  readonly #ledger: Ledger;
  readonly #policy: MaskingPolicy;
  /** Redacted values are recognised when they recur, but are never stored. */
  readonly #redacted = new Map<string, Mapping>();

  constructor(ledger: Ledger, policy: MaskingPolicy) {
    this.#ledger = ledger;
    this.#policy = policy;
  }

  mappingFor(spanType: string, original: string, system: boolean): Mapping {
    if (!this.#redacts(spanType)) return this.#ledger.assign(spanType, original, system);
    const type = publicType(spanType);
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

  /** Masks what was found in the piece, and every other value of the conversation that recurs in it. */
  async write(piece: Piece, found: readonly Value[], pacer: Pacer): Promise<MaskedPiece> {
    const { text, system = false } = piece;
    const isNever = neverMasked(this.#policy);
    const isByChance = chanceMatchesIn(text);
    const mayRecur = ({ mapping, recurrence, key, derivedFrom }: WatchedTerm, start: number, end: number) =>
      actionFor(this.#policy, mapping.type) !== 'off' &&
      recursAs(recurrence, text, start, end) &&
      !(mapping.type === 'SECRET' && this.labelWords.has(key)) &&
      !(mapping.type === 'PERSON' && hasOtherSense(piece, start, end, recurrence === 'capitalised')) &&
      !(mapping.type === 'PERSON' && isInPublicAddress(text, start, end)) &&
      !isNever(text.slice(start, end)) &&
      !isByChance(start, end) &&
      (!derivedFrom || this.#takeUpLogin(mapping, text.slice(start, end)));
    let values: readonly Value[] = await withMatches(text, found, this.#ledger.originals, mayRecur, pacer);
    for (let mends = 0; ; mends++) {
      const { masked, placed } = await this.#place(text, values, system, pacer);
      const mended = mends < MOST_MENDS && (await this.#mend(piece, masked.text, values, placed, pacer));
      if (!mended) return masked;
      values = mended;
    }
  }

  /** The model's earlier words stay as they are, but for stand-ins that have changed hands and values now known. */
  async rewrite({ text: written, uses = [], system }: Piece, pacer: Pacer): Promise<MaskedPiece> {
    const used = new Matcher<MappingTerm>();
    for (const mapping of uses) {
      for (const term of [termOf(mapping, 'standIn'), ...nameFormsOf(mapping)]) used.add(term);
      if (pacer.due) await pacer.rest();
    }
    const values: Value[] = [];
    let text = '';
    let copied = 0;
    for (const { start, end, terms } of await matchesIn(written, used, pacer)) {
      const standIn = written.slice(start, end);
      const term = termFor(terms, standIn);
      if (!term) continue;
      const original = respell(term, standIn);
      text += written.slice(copied, start);
      const replayed = { written: standIn, stillHolds: this.#ledger.holds(term.derivedFrom ?? term.mapping) };
      values.push({ type: term.mapping.type, start: text.length, end: text.length + original.length, replayed });
      text += original;
      copied = end;
      if (values.length % 256 === 0 && pacer.due) await pacer.rest();
    }
    const masked = await this.write({ text: text + written.slice(copied), system, verbatim: true }, values, pacer);
    return { text: masked.text, fields: masked.fields };
  }

  async #place(text: string, values: readonly Value[], system: boolean, pacer: Pacer) {
    const fields: Mapping[] = [];
    const starts: number[] = [];
    const placed: Placed[] = [];
    let output = '';
    let copied = 0;
    for (const { type, start, end, replayed } of values) {
      let written = replayed?.written ?? '';
      if (!replayed?.stillHolds) {
        const mapping = this.mappingFor(type, text.slice(start, end), system);
        fields.push({ ...mapping });
        starts.push(start);
        written = escapeLike(written, mapping.standIn);
      }
      output += text.slice(copied, start);
      placed.push({ type, start, end, at: output.length, written });
      output += written;
      copied = end;
      if (placed.length % 64 === 0 && pacer.due) await pacer.rest();
    }
    return { masked: { text: output + text.slice(copied), fields, starts }, placed };
  }

  /** Makes one value of each stretch that would be restored wrongly. Undefined when there is none. */
  async #mend(piece: Piece, masked: string, values: readonly Value[], placed: readonly Placed[], pacer: Pacer) {
    const { text, system = false } = piece;
    const matches = await matchesIn(masked, this.#ledger.standIns, pacer);
    const mended: Value[] = [];
    let [copied, steps] = [0, 0];
    for (const misreading of misreadings(text, masked, placed, matches)) {
      if (++steps % 64 === 0 && pacer.due) await pacer.rest();
      if (!misreading) continue;
      const { type, start, end, written, from, to } = misreading;
      const within = values.slice(from, to);
      const original = text.slice(start, end);
      const isOneValue = within.length === 1 && within[0]?.start === start && within[0].end === end;
      if (isOneValue || within.some((value) => this.#redacts(value.type))) continue;
      // A reply's text keeps the stand-in of a system prompt's credential, and so does its replay.
      if (piece.verbatim && within.length === 0 && this.#ledger.isSystemOnly(written)) continue;
      // Where the stretch can keep the masked form that it has, each value in it keeps its stand-in.
      if (within.length > 0) this.#ledger.offer(type, original, written, system);
      while (copied < from) mended.push(values[copied++] as Value);
      const last = mended.at(-1);
      if (last && last.end > start) last.end = end;
      else mended.push({ type, start, end });
      copied = to;
    }
    return mended.length > 0 ? mended.concat(values.slice(copied)) : undefined;
  }

  /** Gives a login the same form of its owner's stand-in. False where it is a word or a name in its own right. */
  #takeUpLogin({ type, original, standIn }: Mapping, written: string): boolean {
    if (factsOf(written.toLowerCase()) !== 0) return false;
    this.#ledger.offer(type, written, written === original ? standIn : caseLike(written, standIn.toLowerCase()), false);
    return true;
  }

  #redacts(type: string): boolean {
    return actionFor(this.#policy, type) === 'redact';
  }
}
