import type { WardgateError } from '../errors.js';
import type { OpenText } from '../pipeline/reply-guard.js';
import type { Frame, Framing } from '../wire/framing.js';
import { JsonArrayFraming } from '../wire/json-array.js';
import { JsonDocument } from '../wire/json-document.js';
import { at, type JsonNode, numberOf } from '../wire/json-nodes.js';
import { JsonPattern } from '../wire/json-pattern.js';
import type { CallDialect } from './calls/call-dialect.js';
import { CallGate } from './calls/gate.js';
import type { CallJudge } from './calls/judge.js';
import type { StreamDialect, StreamEvent, StreamReader } from './dialect.js';
import { MAX_REPLY_VALUES } from './read-reply.js';

export interface StreamRestorerOptions {
  framing: Framing;
  dialect: StreamDialect;
  reader: StreamReader;
  /** `limit` is how many characters may be kept until the calls are checked. */
  calls?: { dialect: CallDialect | undefined; judge: CallJudge; limit: number };
  /** Events up to this sequence number are restored and not sent: a resumed stream may begin inside a stand-in. */
  resumeAfter?: number;
  onEvent?(event: JsonNode): void;
}

/** Turns the text of an upstream's stream into the text of the client's. */
export class StreamRestorer {
  private sawDone = false;
  /** Most events repeat the one before with another delta, and need not be parsed. */
  private repeated: { pattern: JsonPattern; text: OpenText } | undefined;
  private readonly gate: CallGate | undefined;
  private begun = false;

  constructor(private readonly options: StreamRestorerOptions) {
    const { calls, framing } = options;
    if (calls?.dialect && calls.judge.watches) this.gate = new CallGate({ ...calls, dialect: calls.dialect, framing });
  }

  /** Whether the upstream has said that the reply is over. Many clients would take any clean end for that. */
  get complete(): boolean {
    if (this.failure) return false;
    return this.gate?.waiting ? this.gate.finished : this.sawDone || this.options.reader.complete;
  }

  /** Why no more should be pushed. */
  get failure(): WardgateError | undefined {
    return this.gate?.failure ?? this.options.framing.fault;
  }

  push(text: string): string {
    let output = '';
    for (const frame of this.options.framing.push(text)) output += this.restoreRepeated(frame) ?? this.admit(frame);
    return output;
  }

  /** The last frame and all that was held. The frame is dropped if the upstream broke off inside it. */
  end(): string {
    const { framing, reader } = this.options;
    const last = framing.end();
    const whole = last && (this.complete || isDone(last) || JsonDocument.tryParse(last.data ?? last.raw));
    const output = whole ? this.admit(last) : '';
    const held = this.release(this.gate?.end() ?? []) + this.encode(reader.flush());
    return output + (output !== '' && (held !== '' || !this.complete) ? framing.frameEnd : '') + held;
  }

  /** The client has left, and may run the calls that it has seen. */
  abandon(): void {
    if (this.gate?.holds === false) this.gate.end();
  }

  error(error: WardgateError): string {
    return this.encode([this.options.dialect.errorEvent(error)]);
  }

  private restoreRepeated(frame: Frame): string | undefined {
    const { data } = frame;
    if (data === undefined || !this.repeated) return undefined;
    const delta = this.repeated.pattern.match(data);
    if (!delta) return undefined;
    if (this.gate?.holds === false) this.gate.repeat(delta.value);
    const restored = this.repeated.text.push(delta.value);
    if (restored === delta.value) return frame.raw;
    return frame.withData(data.slice(0, delta.start) + JSON.stringify(restored) + data.slice(delta.end));
  }

  private admit(frame: Frame): string {
    const event = parse(frame);
    const instead = this.gate?.take(frame, event, !event && isDone(frame));
    return instead ? this.release(instead) : this.restore(frame, event);
  }

  /** A repeat does not go through the gate, so it must only ever be of an event that the gate let by at once. */
  private release(frames: readonly Frame[]): string {
    let output = '';
    for (const frame of frames) output += this.restoreRepeated(frame) ?? this.restore(frame, parse(frame));
    this.repeated = undefined;
    return output;
  }

  private restore(frame: Frame, event: JsonDocument | undefined): string {
    const { reader, dialect, resumeAfter, onEvent } = this.options;
    this.repeated = undefined;
    if (!event) {
      if (!isDone(frame)) return this.placed(frame.raw);
      this.sawDone = true;
      return this.encode(reader.flush()) + frame.raw;
    }
    const added = reader.read(event);
    onEvent?.(event.root);
    if (reader.defers?.(event)) return this.encode(added);
    if (resumeAfter !== undefined && dialect.resume) {
      if ((numberOf(at(event.root, dialect.resume.field)) ?? Number.POSITIVE_INFINITY) <= resumeAfter) return '';
    }
    const delta = added.length === 0 && !reader.complete ? reader.deltaOf?.(event) : undefined;
    if (delta)
      this.repeated = { pattern: new JsonPattern(event.source, delta.node, [delta.varying]), text: delta.text };
    return this.encode(added) + this.placed(event.changed ? frame.withData(event.toString()) : frame.raw);
  }

  private encode(events: readonly StreamEvent[]): string {
    let output = '';
    for (const { data, name } of events) output += this.placed(this.options.framing.encode(JSON.stringify(data), name));
    return output;
  }

  /** An array's opening bracket came with its first element, which may have been overtaken or withheld. */
  private placed(frame: string): string {
    if (!this.gate?.holds || !(this.options.framing instanceof JsonArrayFraming)) return frame;
    const punctuation = this.begun ? ',' : '[';
    this.begun = true;
    return frame.replace(/^(\s*)[[,]/, `$1${punctuation}`);
  }
}

function parse({ data }: Frame): JsonDocument | undefined {
  return data === undefined ? undefined : JsonDocument.tryParse(data, MAX_REPLY_VALUES);
}

function isDone(frame: Frame): boolean {
  return frame.data?.trim() === '[DONE]';
}
