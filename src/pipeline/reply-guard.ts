import type { Field } from '../content/content.js';
import { findTexts } from '../content/find-texts.js';
import type { Kind, Shape } from '../content/shape.js';
import type { Conversation, Mapping, RestoreOptions, Restorer, RestoreStream } from '../mask/types.js';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import { splitJsonText } from '../wire/json-text.js';
import type { Chain, Reference } from './chains.js';
import type { Policy } from './combine-policy.js';
import type { Observer } from './observer.js';
import type { RelayedTexts } from './relayed-texts.js';
import { CallCheck } from './reply/calls/call-check.js';
import type { ChainNotes, UnfinishedText } from './reply/chain-notes.js';
import type { RecitalFilter, Secret } from './reply/prompt-leak/recital.js';
import { stoppedScope } from './reply/prompt-leak/stopped-reasoning.js';
import type { Provenance } from './reply/provenance/provenance.js';
import { TextChecks } from './reply/text-checks.js';
import type { Original } from './write-back/originals.js';
import { WriteBack } from './write-back/write-back.js';

/** A longer streamed text is not remembered, so that an endless stream takes no more memory. */
const MAX_REMEMBERED = 1_000_000;
/** Each notice in a reply is compared with every cut, so only this many are kept. */
const MAX_CUTS = 256;

/** A text that arrives in pieces. */
export interface OpenText {
  /** All that was pushed, as the model wrote it. */
  readonly written: string;
  push(delta: string): string;
  /** Returns what was held back. */
  close(): string;
}

export interface ReplyGuardOptions {
  conversation: Conversation;
  /** The answer is JSON, so restored values need escaping. */
  wantsJson: boolean;
  chain: Chain | undefined;
  /** What was cut from the texts that the provider holds. */
  storedCuts: readonly Original[];
  relayedTexts: RelayedTexts;
  relayScope: string;
  provenance: Provenance;
  notes: ChainNotes | undefined;
  policy: Policy;
  observer: Observer;
  /** Opens the guard of one stored thing, for a reply that lists several. */
  guardOfStored?(reference: Reference): Promise<ReplyGuard>;
}

/**
 * Restores the texts of one reply, whole or as it streams, and has the vault keep what later requests will need of it.
 * It lives as long as the reply, so it holds no more of the request than its provenance and what was cut.
 */
export class ReplyGuard {
  readonly calls: CallCheck;

  private readonly checks: TextChecks;
  private readonly linked = new Set<string>();
  private saving: Promise<unknown> | undefined;
  private builtRestorer: Restorer | undefined;
  private unfinished: UnfinishedText | undefined;

  /** The request's own cuts, and those with the stored ones after them. */
  private ownCuts: readonly Original[] = [];
  private cuts: readonly Original[];

  constructor(private readonly options: ReplyGuardOptions) {
    this.cuts = options.storedCuts.slice(0, MAX_CUTS);
    this.checks = new TextChecks(options.provenance, options.policy, options.observer);
    this.calls = new CallCheck(options, {
      restore: (text, json) => this.restorer.restore(text, { json, toolArguments: true }),
      recitesPrompt: (text) => this.checks.recitesPrompt(text),
    });
  }

  /** Takes the cuts of one text. Those of a later text go first, since a file that was read twice may have changed. */
  noteCuts(cuts: readonly Original[]): void {
    this.ownCuts = [...cuts, ...this.ownCuts].slice(0, MAX_CUTS);
    this.cuts = [...cuts, ...this.cuts].slice(0, MAX_CUTS);
  }

  /** Takes the system prompt, once it is known as the model will see it. */
  notePrompt(secret: Secret | undefined): void {
    this.checks.secret = secret;
  }

  /** Call it first, once the provider has accepted the request. */
  async accepted(): Promise<void> {
    const { chain, notes } = this.options;
    [this.unfinished] = await Promise.all([notes?.loadUnfinished(), chain?.accepted(this.ownCuts), notes?.accepted()]);
  }

  /** Restores a text of a reply whose shape is not known. It is not remembered. */
  restoreText(text: string): string {
    const said = this.recital('text')?.flush(text) ?? text;
    return this.withCutsBack(this.restorer.restore(said, this.optionsFor('text')).text, 'text');
  }

  /** Restores every complete text below `node`. */
  restore(document: JsonDocument, node: JsonNode | undefined, shape: Shape): void {
    if (!node) return;
    for (const field of findTexts(document, node, shape, 'label').fields) {
      // A reply may also echo the request, system prompt included.
      const isModels = (field.owner === 'assistant' || field.owner === 'label') && !field.json;
      const said = (isModels ? this.recital(field.kind)?.flush(field.text) : undefined) ?? field.text;
      const { text: unmasked, fields } = this.restoreField(field, said);
      const text = this.withCutsBack(unmasked, field.json ? 'arguments' : field.kind);
      field.write(text);
      const comesBack = field.owner === 'assistant' || field.owner === 'tool' || field.owner === 'document';
      if (!comesBack) continue;
      if (field.kind === 'signed') this.rememberSigned(said, field.text);
      else this.remember(text, said, fields);
    }
  }

  /** Starts a text that arrives in pieces. `key` names it, where it is one argument of a call. */
  open(kind: Kind, key?: string): OpenText {
    const recital = this.recital(kind);
    const stream =
      kind === 'signed' || this.restorer.empty ? undefined : this.restorer.stream(this.optionsFor(kind, key));
    const writeBack = this.writeBack(kind, key);
    // What the model wrote, what is left of that after a recital, and what the client got.
    let [written, said, relayed] = ['', '', ''];
    const relay = (delta: string, last: boolean): string => {
      let text = stream ? stream.push(delta) + (last ? stream.flush() : '') : delta;
      if (writeBack) text = writeBack.push(text) + (last ? writeBack.flush() : '');
      if (written.length <= MAX_REMEMBERED) {
        said += delta;
        relayed += text;
      }
      return text;
    };
    return {
      get written() {
        return written;
      },
      push(delta) {
        if (written.length <= MAX_REMEMBERED) written += delta;
        return relay(recital ? recital.push(delta) : delta, false);
      },
      close: () => {
        const held = relay(recital?.flush() ?? '', true);
        if (written === '' || written.length > MAX_REMEMBERED) return held;
        if (kind === 'signed') this.rememberSigned(said, written);
        else this.remember(relayed, said, stream?.fields() ?? []);
        return held;
      },
    };
  }

  /**
   * Leaves an open text for the reply that goes on from `token`, which then sends what is held back now. False where
   * that cannot be done, and the text must be closed.
   */
  suspend(token: string, text: UnfinishedText): boolean {
    const { notes } = this.options;
    if (!notes || text.written.length > MAX_REMEMBERED) return false;
    this.waitFor(notes.saveUnfinished(token, text));
    return true;
  }

  /** The suspended text that this reply goes on with, once. It is read again whole, so every check knows where it is. */
  resume(): { kind: Kind; text: OpenText } | undefined {
    const { unfinished } = this;
    if (!unfinished) return undefined;
    this.unfinished = undefined;
    const text = this.open(unfinished.kind);
    text.push(unfinished.written);
    return { kind: unfinished.kind, text };
  }

  /** Gives each item of a list a guard that knows that item's stand-ins alone. They are restored when `saved` resolves. */
  restoreEach(items: readonly { reference: Reference; restore(guard: ReplyGuard): void }[]): void {
    const inTurn = async (): Promise<void> => {
      for (const { reference, restore } of items) {
        const guard = await this.options.guardOfStored?.(reference);
        if (guard) restore(guard);
        await guard?.saved();
      }
    };
    this.waitFor(inTurn());
  }

  /** How much of the restored answer `text` stands for its first `length` units. */
  offset(text: string, length: number, unit: 'character' | 'byte'): number {
    if (this.restorer.empty && this.cuts.length === 0 && !this.checks.recited) return length;
    const measure = unit === 'byte' ? Buffer.byteLength : (part: string): number => [...part].length;
    const head = unit === 'byte' ? Buffer.from(text).toString('utf8', 0, length) : [...text].slice(0, length).join('');
    const said = (this.checks.recited ? this.recital('answer')?.flush(text) : undefined) ?? text;
    // A place in what was dropped moves to the end.
    const kept = said.startsWith(head) ? head : said;
    const restored = this.restorer.restore(kept, this.optionsFor('answer', undefined, true)).text;
    return length + measure(this.withCutsBack(restored, 'answer')) - measure(head);
  }

  /** Notes an id under which the provider keeps this reply. */
  link(reference: Reference): void {
    const { chain, notes, conversation } = this.options;
    if (this.linked.has(reference.id)) return;
    this.linked.add(reference.id);
    if (chain) this.waitFor(chain.link(reference, conversation, this.cuts));
    if (notes) this.waitFor(notes.link(reference));
  }

  /** Keeps notes under the id of a stored reply or conversation, for `Chains.loadNotes`. */
  keepNotes(id: string, name: string, notes: readonly unknown[]): void {
    if (this.options.notes) this.waitFor(this.options.notes.save(id, name, notes));
  }

  /** What must be in the vault before the client sees the text restored so far, as its next request may go to another replica. */
  saved(): Promise<unknown> | undefined {
    const { saving } = this;
    this.saving = undefined;
    return saving;
  }

  /** Call it last, once the whole reply has been sent and saved. The chat's next turn can then go on from this one. */
  release(): void {
    this.options.conversation.release();
  }

  /** Built on first use, since many replies are errors or hold no text. */
  private get restorer(): Restorer {
    this.builtRestorer ??= this.options.conversation.restorer();
    return this.builtRestorer;
  }

  private restoreField({ json, kind }: Field, text: string): { text: string; fields: Mapping[] } {
    if (this.restorer.empty || kind === 'signed') return { text, fields: [] };
    if (!json) return this.restorer.restore(text, this.optionsFor(kind));
    // Value by value, so that the body stays JSON whatever the original looks like.
    const { parts, join } = splitJsonText(text, undefined, { values: Number.POSITIVE_INFINITY });
    const valueKind = isForTool(kind) ? 'command' : 'text';
    const restored = parts.map((part) => this.restorer.restore(part.text, this.optionsFor(valueKind, part.key ?? '')));
    return {
      text: join(restored.map((part) => part.text)),
      fields: [...new Set(restored.flatMap((part) => part.fields))],
    };
  }

  /** A call that recites the prompt is for `calls` to judge, since half a call is no use. */
  private recital(kind: Kind): RecitalFilter | undefined {
    return isForTool(kind) ? undefined : this.checks.recital(this.isJson(kind));
  }

  private writeBack(kind: Kind, key?: string): RestoreStream | undefined {
    if (this.cuts.length === 0 || kind === 'signed') return undefined;
    const use = kind === 'command' ? 'command' : kind === 'arguments' ? 'argument' : 'answer';
    return new WriteBack(this.cuts, { json: this.isJson(kind), use, key });
  }

  private withCutsBack(text: string, kind: Kind, key?: string): string {
    const writeBack = this.writeBack(kind, key);
    return writeBack ? writeBack.push(text) + writeBack.flush() : text;
  }

  private isJson(kind: Kind): boolean {
    return kind === 'arguments' || (kind === 'answer' && this.options.wantsJson);
  }

  /** For one text, since the filter follows it. */
  private optionsFor(kind: Kind, key?: string, quiet = false): RestoreOptions {
    const [json, toolArguments] = [this.isJson(kind), isForTool(kind)];
    const use = toolArguments ? 'call' : 'answer';
    const filter = this.restorer.empty ? undefined : this.checks.links({ use, json, key }, quiet);
    return { json, toolArguments, filter };
  }

  /** A signed text keeps its stand-ins, and later requests must know whose they are. */
  private rememberSigned(relayed: string, written: string): void {
    this.remember(relayed, relayed, this.restorer.empty ? [] : this.restorer.restore(written).fields);
    if (relayed !== written) this.remember(relayed, written, [], stoppedScope(this.options.relayScope));
  }

  private remember(restored: string, written: string, uses: Mapping[], scope = this.options.relayScope): void {
    const remembering = this.options.relayedTexts.remember(scope, restored, { text: written, uses });
    if (remembering) this.waitFor(remembering);
  }

  private waitFor(work: Promise<unknown>): void {
    this.saving = this.saving ? Promise.all([this.saving, work]) : work;
    // The reply may be abandoned before anyone asks.
    this.saving.catch(() => {});
  }
}

function isForTool(kind: Kind): boolean {
  return kind === 'arguments' || kind === 'command';
}
