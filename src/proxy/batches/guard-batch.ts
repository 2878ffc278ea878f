import { countMedia } from '../../content/content.js';
import { WardgateError } from '../../errors.js';
import type { Holding } from '../../fair/shares.js';
import { setDecision } from '../../http/request-context.js';
import type { Decision } from '../../pipeline/decide.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import type { Answered, Outgoing } from '../exchange.js';
import type { FileExchange } from './file-exchange.js';
import { atLine, type GuardedLine, guardLine } from './guard-line.js';
import { type LineList, type LineRecord, Records } from './records.js';
import { type CheckLength, inGroups, type Line } from './split.js';
import { Spool } from './spool.js';

/** The larger of the providers' limits. Each line's id stays in memory until the last. */
const MOST_LINES = 100_000;
/** Keeps a header well within what clients accept. */
const MOST_FLAGGED = 20;

/** A batch on its way up: its lines are guarded as they come, and sent only once all of them have passed. */
export class GuardedBatch {
  private readonly spool: Spool;
  private first: Pick<GuardedLine, 'place' | 'upstream' | 'path'> | undefined;
  private readonly givenIds = new Set<string>();
  private readonly sentIds = new Set<string>();
  private readonly records: LineRecord[] = [];
  private readonly flagged: string[] = [];
  private readonly uninspected = new Map<string, number>();
  private decision: Decision = 'allowed';
  private masked = 0;
  private unmasked = 0;

  constructor(
    private readonly exchange: FileExchange,
    /** What stands between two lines when they are sent. */
    private readonly separator: string,
  ) {
    this.spool = new Spool(exchange.snapshot.intake.holdSpool(exchange.context.caller.tenant));
  }

  /** Throws for the first line that is malformed or blocked. */
  async read(split: (checkLength: CheckLength) => AsyncIterable<Line>, held: Holding): Promise<void> {
    const { exchange } = this;
    const { body_bytes } = exchange.snapshot.settings.limits;
    const lines = split((length, place) => {
      if (length <= body_bytes) return held.resize(length);
      const message = `${place} is larger than ${body_bytes} bytes. Send less, or raise limits.body_bytes.`;
      throw new WardgateError('body_too_large', message);
    });
    for await (const group of inGroups(lines)) {
      held.resize(group.reduce((sum, { text }) => sum + text.length, 0));
      const outcomes = await Promise.allSettled(group.map((line) => guardLine(exchange, line)));
      let text = '';
      for (const [index, outcome] of outcomes.entries()) {
        try {
          if (outcome.status === 'rejected') throw outcome.reason;
          text += (this.first ? this.separator : '') + this.add(outcome.value);
        } catch (error) {
          throw await atLine(exchange, group[index] as Line, error);
        }
      }
      await this.spool.write(text);
    }
  }

  /** The provider that its lines' models go to. */
  get upstream(): Upstream {
    return this.firstLine.upstream;
  }

  saveLines(): Promise<LineList> {
    return new Records(this.exchange, this.upstream).saveLines(this.firstLine.path, this.records);
  }

  /** Sends the lines between `head` and `tail`. */
  send(outgoing: Outgoing, type: string, head: string, tail: string): Promise<Answered> {
    const { spool } = this;
    outgoing.req.headers['content-type'] = type;
    outgoing.req.headers['content-length'] = String(Buffer.byteLength(head + tail) + spool.size);
    this.showTotals();
    return this.exchange.forward(outgoing, async function* () {
      yield Buffer.from(head);
      yield* spool.read();
      yield Buffer.from(tail);
    });
  }

  close(): Promise<void> {
    return this.spool.close();
  }

  private get firstLine(): NonNullable<GuardedBatch['first']> {
    if (!this.first) throw new WardgateError('invalid_request', 'The batch is empty. Give it one request or more.');
    return this.first;
  }

  /** Returns the text to send. */
  private add(line: GuardedLine): string {
    const { place, upstream, path, record } = line;
    this.first ??= { place, upstream, path };
    const refuse = (message: string): never => {
      throw new WardgateError('invalid_request', message);
    };
    if (path !== this.first.path) refuse("Its url differs from the first line's. Make a batch for each url.");
    if (upstream !== this.first.upstream)
      refuse("Its model is served by another provider than the first line's. Make a batch for each provider.");
    if (this.givenIds.size === MOST_LINES) refuse(`A batch holds ${MOST_LINES} requests at most. Split it.`);
    const givenId = record.givenId ?? record.id;
    if (this.givenIds.has(givenId)) refuse('An earlier request has the same custom_id. Give each its own.');
    // Two ids may be masked alike, as redacted ones are.
    while (this.sentIds.has(record.id)) Object.assign(record, { id: `${record.id}-${this.sentIds.size}`, givenId });
    this.givenIds.add(givenId);
    this.sentIds.add(record.id);
    if (record.chain || record.givenId || record.keepsReply) this.records.push(record);
    this.count(line);
    return line.write();
  }

  private count({ place, decision, masked, unmasked, media }: GuardedLine): void {
    this.masked += masked;
    this.unmasked += unmasked;
    for (const [type, count] of countMedia(media))
      this.uninspected.set(type, (this.uninspected.get(type) ?? 0) + count);
    if (decision === 'allowed') return;
    if (this.decision !== 'sanitized') this.decision = decision;
    if (this.flagged.length < MOST_FLAGGED) this.flagged.push(place.toLowerCase());
  }

  private showTotals(): void {
    const { res, context, snapshot } = this.exchange;
    setDecision(res, this.decision);
    if (snapshot.settings.masking.enabled) {
      context.record.masked = (context.record.masked ?? 0) + this.masked;
      res.setHeader('x-wardgate-masked', context.record.masked);
    }
    if (this.unmasked > 0) res.setHeader('x-wardgate-unmasked', this.unmasked);
    if (this.flagged.length > 0) res.setHeader('x-wardgate-flagged', this.flagged.join(', '));
    const uninspected = [...this.uninspected].map(([type, count]) => `${type}=${count}`);
    if (uninspected.length > 0) res.setHeader('x-wardgate-uninspected', uninspected.join(', '));
  }
}
