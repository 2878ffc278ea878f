import { WardgateError } from '../../errors.js';
import type { Frame, Framing } from '../../wire/framing.js';
import { JsonDocument } from '../../wire/json-document.js';
import { MAX_REPLY_VALUES, unreadableReply } from '../read-reply.js';
import type { CallDialect, CallReader, EventRole, RawEvent } from './call-dialect.js';
import type { CallJudge } from './judge.js';

/** Well within the idle time-outs of clients and load balancers. */
const KEEP_ALIVE_MS = 10_000;

export interface CallGateOptions {
  dialect: CallDialect;
  judge: CallJudge;
  framing: Framing;
  /** How many characters of calls, and of the events behind them, may be kept. */
  limit: number;
}

/**
 * Stands between an upstream's stream and its restoring, and has the calls checked when the reply ends. Where they may
 * be withheld, it keeps them back until then, with whatever must not overtake them.
 */
export class CallGate {
  readonly holds: boolean;
  /** Why the stream cannot go on. */
  failure: WardgateError | undefined;

  private readonly reader: CallReader;
  private held: Frame[] = [];
  private readonly heldLanes = new Set<number>();
  private heldPrevious = false;
  private size = 0;
  private over = false;
  private keptAliveAt = performance.now();

  constructor(private readonly options: CallGateOptions) {
    this.holds = options.judge.holds;
    this.reader = options.dialect.reader(options.judge);
  }

  get waiting(): boolean {
    return this.held.length > 0;
  }

  get finished(): boolean {
    return this.reader.finished === true;
  }

  /** Returns the frames to send in place of this one, or undefined if it goes on as it is. */
  take(frame: Frame, event: JsonDocument | undefined, isLast: boolean): Frame[] | undefined {
    if (!this.holds) return this.watch(event, isLast);
    if (this.failure) return [];
    // A client might find a call in what we cannot read.
    if (!event && !isLast && /^\s*\{/.test(frame.data ?? '')) return this.fail(unreadableReply());
    const role: EventRole = event ? this.reader.read(event) : { ends: isLast ? 'complete' : undefined };
    if (this.over) return role.call ? [] : undefined;
    if (role.ends === 'error') this.close();
    // A blank frame is the end of the line before it, and a comment is a keep-alive.
    this.heldPrevious = event || isLast ? this.mustWait(role) : this.heldPrevious && frame.raw.trim() === '';
    if (!this.heldPrevious) {
      if (role.ends) this.settle();
      return undefined;
    }
    this.held.push(frame);
    for (const lane of role.lanes ?? []) this.heldLanes.add(lane);
    this.size += frame.raw.length;
    if (this.size > this.options.limit) return this.fail(tooLargeToHold(this.options.limit));
    return role.ends ? this.settle() : this.keepAlive();
  }

  /** The event taken last has come again, with this other delta. */
  repeat(delta: string): void {
    const { growing } = this.reader;
    if (!growing || this.over) return;
    growing.arguments += delta;
    this.count(delta.length);
  }

  /** The stream has stopped. Returns the frames that are still to be sent. */
  end(): Frame[] {
    if (this.over) return [];
    // Calls that were only watched have reached the client, whether or not the reply is whole.
    if (this.finished || !this.holds) return this.settle();
    this.close();
    return [];
  }

  private watch(event: JsonDocument | undefined, isLast: boolean): undefined {
    if (this.over || (event && this.reader.skips?.(event))) return;
    const role = event && this.reader.read(event);
    if (isLast || role?.ends) this.settle();
    else if (event && role?.call) this.count(event.source.length);
  }

  /** Past the limit, calls that are only watched are checked as far as they have come. */
  private count(length: number): void {
    this.size += length;
    if (this.size > this.options.limit) this.settle();
  }

  private mustWait({ call, lanes = [], ends }: EventRole): boolean {
    if (ends === 'error') return false;
    if (call) return true;
    return this.waiting && (ends !== undefined || lanes.length === 0 || lanes.some((lane) => this.heldLanes.has(lane)));
  }

  private settle(): Frame[] {
    if (this.over) return [];
    const held = this.close();
    const explanations = this.options.judge.explainAll(this.reader.turns());
    if (explanations.size === 0) return held;
    const events = held.flatMap(({ data = '' }) => JsonDocument.tryParse(data, MAX_REPLY_VALUES) ?? []);
    const done = held.filter(({ data }) => data?.trim() === '[DONE]');
    return [...this.reader.withhold(events, explanations).map((event) => this.frameOf(event)), ...done];
  }

  /** Nothing is held from now on, and no more calls pass. Returns what was held. */
  private close(): Frame[] {
    const { held } = this;
    this.held = [];
    this.over = true;
    return held;
  }

  private fail(failure: WardgateError): Frame[] {
    this.close();
    this.failure = failure;
    return [];
  }

  private frameOf({ name, data }: RawEvent): Frame {
    // Outside its strings, a line break in JSON is only white space, and it would end an SSE line.
    const withData = (other: string): string => this.options.framing.encode(other.replace(/[\r\n]/g, ''), name);
    return { raw: withData(data), data, withData };
  }

  private keepAlive(): Frame[] {
    const raw = this.options.dialect.keepAlive;
    if (raw === undefined || performance.now() - this.keptAliveAt < KEEP_ALIVE_MS) return [];
    this.keptAliveAt = performance.now();
    return [{ raw, withData: () => raw }];
  }
}

function tooLargeToHold(limit: number): WardgateError {
  return new WardgateError(
    'upstream_failed',
    `The reply's tool calls take over ${limit} bytes, and must be held until they are checked. Raise limits.reply_bytes.`,
  );
}
