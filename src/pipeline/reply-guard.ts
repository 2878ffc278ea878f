import { type Field, findTexts } from '../content/find-texts.js';
import type { Kind, Shape } from '../content/shape.js';
import type { Conversation, Mapping, RestoreOptions, Restorer } from '../mask/types.js';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import { splitJsonText } from '../wire/json-text.js';
import type { Chain, Reference } from './chains.js';
import type { RelayedTexts } from './relayed-texts.js';

/** A longer streamed text is not remembered, so that an endless stream takes no more memory. */
const MAX_REMEMBERED = 1_000_000;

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
  relayedTexts: RelayedTexts;
  relayScope: string;
}

/**
 * Restores the texts of one reply, whole or as it streams, and has the vault keep what later requests will need of it.
 * It lives as long as the reply, so it must not hold the request's texts.
 */
export class ReplyGuard {
  private readonly linked = new Set<string>();
  private saving: Promise<unknown> | undefined;
  private builtRestorer: Restorer | undefined;

  constructor(private readonly options: ReplyGuardOptions) {}

  /** Call it first, once the provider has accepted the request. */
  async accepted(): Promise<void> {
    await this.options.chain?.accepted();
  }

  /** Restores a text of a reply whose shape is not known. It is not remembered. */
  restoreText(text: string): string {
    return this.restorer.restore(text).text;
  }

  /** Restores every complete text below `node`. */
  restore(document: JsonDocument, node: JsonNode | undefined, shape: Shape): void {
    if (!node) return;
    for (const field of findTexts(document, node, shape, 'label').fields) {
      const { text, fields } = this.restoreField(field);
      field.write(text);
      const comesBack = field.owner === 'assistant' || field.owner === 'tool' || field.owner === 'document';
      if (comesBack) this.remember(text, field.text, fields);
    }
  }

  /** Starts a text that arrives in pieces. */
  open(kind: Kind): OpenText {
    const options = this.optionsFor(kind);
    const stream = kind === 'signed' || this.restorer.empty ? undefined : this.restorer.stream(options);
    let written = '';
    return {
      get written() {
        return written;
      },
      push(delta) {
        if (written.length <= MAX_REMEMBERED) written += delta;
        return stream ? stream.push(delta) : delta;
      },
      close: () => {
        if (written !== '' && written.length <= MAX_REMEMBERED) {
          const { text, fields } = stream ? this.restorer.restore(written, options) : { text: written, fields: [] };
          this.remember(text, written, fields);
        }
        return stream?.flush() ?? '';
      },
    };
  }

  /** How much of the restored answer `text` stands for its first `length` units. */
  offset(text: string, length: number, unit: 'character' | 'byte'): number {
    if (this.restorer.empty) return length;
    const measure = unit === 'byte' ? Buffer.byteLength : (part: string): number => [...part].length;
    const head = unit === 'byte' ? Buffer.from(text).toString('utf8', 0, length) : [...text].slice(0, length).join('');
    return length + measure(this.restorer.restore(head, this.optionsFor('answer')).text) - measure(head);
  }

  /** Notes an id under which the provider keeps this reply. */
  link(reference: Reference): void {
    const { chain, conversation } = this.options;
    if (!chain || this.linked.has(reference.id)) return;
    this.linked.add(reference.id);
    this.waitFor(chain.link(reference, conversation));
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
    if (this.restorer.empty || kind === 'signed') return { text, fields: [] };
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
