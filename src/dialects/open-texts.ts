import { type Kind, object } from '../content/shape.js';
import type { OpenText, ReplyGuard } from '../pipeline/reply-guard.js';
import type { JsonDocument } from '../wire/json-document.js';
import { at, type JsonNode, numberOf, stringOf } from '../wire/json-nodes.js';
import type { Delta, StreamEvent } from './dialect.js';

/** One logical string of a stream. */
export interface Strand {
  /** Tells it from the other strings of the reply. */
  key: string;
  kind: Kind;
  /** Makes the event that carries held text. */
  carrier(text: string): StreamEvent;
}

/** Members of a delta that come whole each time, or that must not change: tags, ids, bytes and signed reasoning. */
const NOT_TEXT = new Set(
  `id type role name model object status channel format mime_type tool_call_id data signature thought_signature
  encrypted_content extra_content reasoning_details thinking_blocks`.split(/\s+/),
);

/** A member of a delta that the dialect does not know. */
export interface UnknownMember {
  /** Goes before the keys of its strings. */
  key: string;
  name: string;
  value: JsonNode;
  /** Makes the event that carries a delta with just this member. */
  carrier(delta: object): StreamEvent;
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

  /** Restores each string below an unknown member as a stream of its own, since it may be cut anywhere. */
  pushUnknown(event: JsonDocument, { key, name, value, carrier }: UnknownMember, last = false): void {
    const visit = (node: JsonNode, path: string, carry: (value: unknown) => StreamEvent, ends: boolean): void => {
      this.push(event, node, { key: path, kind: 'text', carrier: carry }, ends);
      if (node.kind === 'object') {
        const tags = { type: stringOf(at(node, 'type')), index: numberOf(at(node, 'index')) };
        for (const { key: inner, value: member } of node.members) {
          if (NOT_TEXT.has(inner.value)) continue;
          visit(member, `${path}/${inner.value}`, (held) => carry({ ...tags, [inner.value]: held }), ends);
        }
      } else if (node.kind === 'array') {
        const lanes = node.items.map(laneOf);
        const lastOfLane = new Map(lanes.map((lane, position) => [lane, position]));
        for (const [position, item] of node.items.entries()) {
          const lane = lanes[position];
          if (lane === undefined) this.reply.restore(event, item, object({}));
          else visit(item, `${path}/${lane}`, (held) => carry([held]), ends && lastOfLane.get(lane) === position);
        }
      }
    };
    if (!NOT_TEXT.has(name)) visit(value, `${key}${name}`, (held) => carrier({ [name]: held }), last);
  }

  /** Goes on with a string that an earlier reply began. */
  adopt(text: OpenText, strand: Strand): void {
    this.open.set(strand.key, { text, strand });
  }

  /** Forgets a string without ending it, since a later reply goes on with it. */
  drop(key: string): void {
    this.open.delete(key);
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

/** Items of a list go on from event to event if they have an index or are parts of a text. Others come whole. */
function laneOf(item: JsonNode): string | undefined {
  const index = numberOf(at(item, 'index'));
  return index === undefined && !at(item, 'text') ? undefined : `${index}.${stringOf(at(item, 'type'))}`;
}
