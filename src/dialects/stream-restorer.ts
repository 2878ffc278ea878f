import type { WardgateError } from '../errors.js';
import type { OpenText } from '../pipeline/reply-guard.js';
import type { Frame, Framing } from '../wire/framing.js';
import { JsonDocument } from '../wire/json-document.js';
import { at, type JsonNode, numberOf } from '../wire/json-nodes.js';
import { JsonPattern } from '../wire/json-pattern.js';
import type { StreamDialect, StreamEvent, StreamReader } from './dialect.js';

/** Logprobs take hundreds of values for each token. */
export const MAX_REPLY_VALUES = 4_000_000;

export interface StreamRestorerOptions {
  framing: Framing;
  dialect: StreamDialect;
  reader: StreamReader;
  /** Events up to this sequence number are restored and not sent: a resumed stream may begin inside a stand-in. */
  resumeAfter?: number;
  onEvent?(event: JsonNode): void;
}

/** Turns the text of an upstream's stream into the text of the client's. */
export class StreamRestorer {
  private sawDone = false;
  /** Most events repeat the one before with another delta, and need not be parsed. */
  private repeated: { pattern: JsonPattern; text: OpenText } | undefined;

  constructor(private readonly options: StreamRestorerOptions) {}

  /** Whether the upstream has said that the reply is over. Many clients would take any clean end for that. */
  get complete(): boolean {
    return this.sawDone || this.options.reader.complete;
  }

  push(text: string): string {
    let output = '';
    for (const frame of this.options.framing.push(text)) output += this.restoreRepeated(frame) ?? this.restore(frame);
    return output;
  }

  /** The last frame and the held text. The frame is dropped if the upstream broke off inside it. */
  end(): string {
    const { framing, reader } = this.options;
    const last = framing.end();
    const whole = last && (this.complete || isDone(last) || JsonDocument.tryParse(last.data ?? last.raw));
    const output = whole ? this.restore(last) : '';
    const held = this.encode(reader.flush());
    return output + (whole && (held !== '' || !this.complete) ? framing.frameEnd : '') + held;
  }

  error(error: WardgateError): string {
    return this.encode([this.options.dialect.errorEvent(error)]);
  }

  private restoreRepeated(frame: Frame): string | undefined {
    const { data } = frame;
    if (data === undefined || !this.repeated) return undefined;
    const delta = this.repeated.pattern.match(data);
    if (!delta) return undefined;
    const restored = this.repeated.text.push(delta.value);
    if (restored === delta.value) return frame.raw;
    return frame.withData(data.slice(0, delta.start) + JSON.stringify(restored) + data.slice(delta.end));
  }

  private restore(frame: Frame): string {
    const { reader, dialect, resumeAfter, onEvent } = this.options;
    this.repeated = undefined;
    const event = frame.data === undefined ? undefined : JsonDocument.tryParse(frame.data, MAX_REPLY_VALUES);
    if (!event) {
      if (!isDone(frame)) return frame.raw;
      this.sawDone = true;
      return this.encode(reader.flush()) + frame.raw;
    }
    const added = reader.read(event);
    onEvent?.(event.root);
    if (resumeAfter !== undefined && dialect.resume) {
      if ((numberOf(at(event.root, dialect.resume.field)) ?? Number.POSITIVE_INFINITY) <= resumeAfter) return '';
    }
    const delta = added.length === 0 && !reader.complete ? reader.deltaOf?.(event) : undefined;
    if (delta)
      this.repeated = { pattern: new JsonPattern(event.source, delta.node, [delta.varying]), text: delta.text };
    return this.encode(added) + (event.changed ? frame.withData(event.toString()) : frame.raw);
  }

  private encode(events: readonly StreamEvent[]): string {
    let output = '';
    for (const { data, name } of events) output += this.options.framing.encode(JSON.stringify(data), name);
    return output;
  }
}

function isDone(frame: Frame): boolean {
  return frame.data?.trim() === '[DONE]';
}
