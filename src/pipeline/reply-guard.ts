import { type Field, findTexts } from '../content/find-texts.js';
import type { Kind, Shape } from '../content/shape.js';
import type { OpenText, Reference, Reply } from '../dialects/dialect.js';
import type { Mapping, RestoreOptions, Restorer } from '../mask/types.js';
import type { Masked } from '../proxy/exchange.js';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import { splitJsonText } from '../wire/json-text.js';
import type { Replay } from './relayed-texts.js';

/** A longer streamed text is not remembered, so that an endless stream takes no more memory. */
const MAX_REMEMBERED = 1_000_000;

type Remember = (restored: string, replay: Replay) => Promise<void> | undefined;

/** Restores the texts of one reply, and has the vault keep what later requests will need of it. */
export class RestoredReply implements Reply {
  private readonly restorer: Restorer;
  private readonly linked = new Set<string>();
  private saving: Promise<unknown> | undefined;

  constructor(
    private readonly exchange: Pick<Masked, 'conversation' | 'wantsJson' | 'chain'>,
    private readonly remember: Remember,
  ) {
    this.restorer = exchange.conversation.restorer();
  }

  restore(document: JsonDocument, node: JsonNode | undefined, shape: Shape): void {
    if (!node) return;
    for (const field of findTexts(document, node, shape, 'label').fields) {
      const { text, fields } = this.restoreField(field);
      field.write(text);
      const comesBack = field.owner === 'assistant' || field.owner === 'tool' || field.owner === 'document';
      if (comesBack) this.keep(text, field.text, fields);
    }
  }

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
          this.keep(text, written, fields);
        }
        return stream?.flush() ?? '';
      },
    };
  }

  offset(text: string, length: number, unit: 'character' | 'byte'): number {
    if (this.restorer.empty) return length;
    const measure = unit === 'byte' ? Buffer.byteLength : (part: string): number => [...part].length;
    const head = unit === 'byte' ? Buffer.from(text).toString('utf8', 0, length) : [...text].slice(0, length).join('');
    return length + measure(this.restorer.restore(head, this.optionsFor('answer')).text) - measure(head);
  }

  link(reference: Reference): void {
    if (!this.exchange.chain || this.linked.has(reference.id)) return;
    this.linked.add(reference.id);
    this.waitFor(this.exchange.chain.link(reference));
  }

  /** What must be in the vault before the client sees the text restored so far, as its next request may go to another replica. */
  saved(): Promise<unknown> | undefined {
    const { saving } = this;
    this.saving = undefined;
    return saving;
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
      json: kind === 'arguments' || (kind === 'answer' && this.exchange.wantsJson),
      toolArguments: kind === 'arguments' || kind === 'command',
    };
  }

  private keep(restored: string, written: string, uses: Mapping[]): void {
    const remembering = this.remember(restored, { text: written, uses });
    if (remembering) this.waitFor(remembering);
  }

  private waitFor(work: Promise<unknown>): void {
    this.saving = this.saving ? Promise.all([this.saving, work]) : work;
    // The reply may be abandoned before anyone asks.
    this.saving.catch(() => {});
  }
}
