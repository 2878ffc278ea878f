import type { Kind } from '../content/shape.js';
import type { OpenText, ReplyGuard } from '../pipeline/reply-guard.js';
import type { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import type { Delta, StreamEvent } from './dialect.js';

/** One logical string of a stream. */
export interface Strand {
  /** Tells it from the other strings of the reply. */
  key: string;
  kind: Kind;
  /** Makes the event that carries held text. */
  carrier(text: string): StreamEvent;
}

/** The strings of a stream that have begun and not ended, each with its own held text. */
export class OpenTexts {
  private readonly open = new Map<string, { text: OpenText; strand: Strand }>();
  private latest: { event: JsonDocument; delta: Delta | undefined } | undefined;

  constructor(private readonly reply: ReplyGuard) {}

  get size(): number {
    return this.open.size;
  }

  /** Restores a delta in place, if `node` is one. The `last` delta of a string also takes the held text. */
  push(event: JsonDocument, node: JsonNode | undefined, strand: Strand, last = false): void {
    if (node?.kind !== 'string') return;
    const begun = this.open.get(strand.key)?.text;
    const text = begun ?? this.reply.open(strand.kind);
    if (last) this.open.delete(strand.key);
    else if (!begun) this.open.set(strand.key, { text, strand });
    event.setText(node, text.push(node.value) + (last ? text.close() : ''));
    if (node.value === '') return;
    this.latest = { event, delta: last || this.latest?.event === event ? undefined : { node, text } };
  }

  /** The delta of an event that added to just one string, and changed in nothing else. */
  soleDelta(event: JsonDocument, varying?: JsonNode): Delta | undefined {
    const delta = this.latest?.event === event ? this.latest.delta : undefined;
    return delta && !event.changedBeyond(delta.node) ? { ...delta, varying } : undefined;
  }

  /** What the model has written of a string so far. */
  written(key: string): string {
    return this.open.get(key)?.text.written ?? '';
  }

  /** Ends the strings whose key begins with `prefix`. */
  close(prefix = ''): StreamEvent[] {
    const events: StreamEvent[] = [];
    for (const [key, { text, strand }] of this.open) {
      if (!key.startsWith(prefix)) continue;
      this.open.delete(key);
      const held = text.close();
      if (held !== '') events.push(strand.carrier(held));
    }
    return events;
  }
}
