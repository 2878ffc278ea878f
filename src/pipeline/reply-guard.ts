import { type Field, findTexts } from '../content/find-texts.js';
import type { Kind, Shape } from '../content/shape.js';
import type { Conversation, Mapping, RestoreOptions, Restorer, RestoreStream } from '../mask/types.js';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import { splitJsonText } from '../wire/json-text.js';
import type { Chain, Reference } from './chains.js';
import type { Policy } from './combine-policy.js';
import type { Observer } from './observer.js';
import type { RelayedTexts } from './relayed-texts.js';
import { CallCheck } from './reply/call-check.js';
import type { ChainNotes } from './reply/chain-notes.js';
import type { Provenance } from './reply/provenance.js';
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
}

/**
 * Restores the texts of one reply, whole or as it streams, and has the vault keep what later requests will need of it.
 * It lives as long as the reply, so it holds no more of the request than its provenance and what was cut.
 */
export class ReplyGuard {
  readonly calls: CallCheck;

  private readonly linked = new Set<string>();
  private saving: Promise<unknown> | undefined;
  private builtRestorer: Restorer | undefined;

  /** The request's own cuts, and those with the stored ones after them. */
  private ownCuts: readonly Original[] = [];
  private cuts: readonly Original[];

  constructor(private readonly options: ReplyGuardOptions) {
    this.cuts = options.storedCuts.slice(0, MAX_CUTS);
    this.calls = new CallCheck(options, {
      restore: (text, json) => this.restorer.restore(text, { json, toolArguments: true }),
      recitesPrompt: () => false,
    });
  }

  /** Takes the cuts of one text. Those of a later text go first, since a file that was read twice may have changed. */
  noteCuts(cuts: readonly Original[]): void {
    this.ownCuts = [...cuts, ...this.ownCuts].slice(0, MAX_CUTS);
    this.cuts = [...cuts, ...this.cuts].slice(0, MAX_CUTS);
  }

  /** Call it first, once the provider has accepted the request. */
  async accepted(): Promise<void> {
    await Promise.all([this.options.chain?.accepted(this.ownCuts), this.options.notes?.accepted()]);
  }

  /** Restores a text of a reply whose shape is not known. It is not remembered. */
  restoreText(text: string): string {
    return this.withCutsBack(this.restorer.restore(text).text, 'text');
  }

  /** Restores every complete text below `node`. */
  restore(document: JsonDocument, node: JsonNode | undefined, shape: Shape): void {
    if (!node) return;
    for (const field of findTexts(document, node, shape, 'label').fields) {
      const { text: unmasked, fields } = this.restoreField(field);
      const text = this.withCutsBack(unmasked, field.json ? 'arguments' : field.kind);
      field.write(text);
      const comesBack = field.owner === 'assistant' || field.owner === 'tool' || field.owner === 'document';
      if (comesBack) this.remember(text, field.text, fields);
    }
  }

  /** Starts a text that arrives in pieces. `key` names it, where it is one argument of a call. */
  open(kind: Kind, key?: string): OpenText {
    const options = this.optionsFor(kind);
    const stream = kind === 'signed' || this.restorer.empty ? undefined : this.restorer.stream(options);
    const writeBack = this.writeBack(kind, key);
    let written = '';
    return {
      get written() {
        return written;
      },
      push(delta) {
        if (written.length <= MAX_REMEMBERED) written += delta;
        const unmasked = stream ? stream.push(delta) : delta;
        return writeBack ? writeBack.push(unmasked) : unmasked;
      },
      close: () => {
        if (written !== '' && written.length <= MAX_REMEMBERED) {
          const { text, fields } = stream ? this.restorer.restore(written, options) : this.unchanged(written);
          this.remember(this.withCutsBack(text, kind, key), written, fields);
        }
        const held = stream?.flush() ?? '';
        return writeBack ? writeBack.push(held) + writeBack.flush() : held;
      },
    };
  }

  /** How much of the restored answer `text` stands for its first `length` units. */
  offset(text: string, length: number, unit: 'character' | 'byte'): number {
    if (this.restorer.empty && this.cuts.length === 0) return length;
    const measure = unit === 'byte' ? Buffer.byteLength : (part: string): number => [...part].length;
    const head = unit === 'byte' ? Buffer.from(text).toString('utf8', 0, length) : [...text].slice(0, length).join('');
    const restored = this.withCutsBack(this.restorer.restore(head, this.optionsFor('answer')).text, 'answer');
    return length + measure(restored) - measure(head);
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

  /** Built on first use, since many replies are errors or hold no text. */
  private get restorer(): Restorer {
    this.builtRestorer ??= this.options.conversation.restorer();
    return this.builtRestorer;
  }

  private restoreField({ text, json, kind }: Field): { text: string; fields: Mapping[] } {
    if (this.restorer.empty) return { text, fields: [] };
    if (kind === 'signed') return this.unchanged(text);
    const options = this.optionsFor(kind);
    if (!json) return this.restorer.restore(text, options);
    // Value by value, so that the body stays JSON whatever the original looks like.
    const { parts, join } = splitJsonText(text, undefined, { values: Number.POSITIVE_INFINITY });
    const restored = parts.map((part) => this.restorer.restore(part.text, { ...options, json: false }));
    return {
      text: join(restored.map((part) => part.text)),
      fields: [...new Set(restored.flatMap((part) => part.fields))],
    };
  }

  /** A signed text keeps its stand-ins, and later requests must know whose they are. */
  private unchanged(text: string): { text: string; fields: Mapping[] } {
    return { text, fields: this.restorer.empty ? [] : this.restorer.restore(text).fields };
  }

  private writeBack(kind: Kind, key?: string): RestoreStream | undefined {
    if (this.cuts.length === 0 || kind === 'signed') return undefined;
    const use = kind === 'command' ? 'command' : kind === 'arguments' ? 'argument' : 'answer';
    return new WriteBack(this.cuts, { json: this.optionsFor(kind).json ?? false, use, key });
  }

  private withCutsBack(text: string, kind: Kind, key?: string): string {
    const writeBack = this.writeBack(kind, key);
    return writeBack ? writeBack.push(text) + writeBack.flush() : text;
  }

  private optionsFor(kind: Kind): RestoreOptions {
    return {
      json: kind === 'arguments' || (kind === 'answer' && this.options.wantsJson),
      toolArguments: kind === 'arguments' || kind === 'command',
    };
  }

  private remember(restored: string, written: string, uses: Mapping[]): void {
    const remembering = this.options.relayedTexts.remember(this.options.relayScope, restored, { text: written, uses });
    if (remembering) this.waitFor(remembering);
  }

  private waitFor(work: Promise<unknown>): void {
    this.saving = this.saving ? Promise.all([this.saving, work]) : work;
    // The reply may be abandoned before anyone asks.
    this.saving.catch(() => {});
  }
}
