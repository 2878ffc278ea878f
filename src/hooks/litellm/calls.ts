import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Field, Turn } from '../../content/content.js';
import { WardgateError } from '../../errors.js';
import type { RequestContext } from '../../http/request-context.js';
import type { Snapshot } from '../../http/snapshot.js';
import type { ChainHolder } from '../../pipeline/chains.js';
import type { Decision } from '../../pipeline/decide.js';
import type { Observer } from '../../pipeline/observer.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import type { ReplyFinding } from '../../pipeline/reply/finding.js';
import type { GuardRequest } from '../../pipeline/request.js';
import type { Message } from './message.js';
import { OpenReply } from './open-reply.js';

const PROVIDER = { label: 'litellm', checksSignatures: false };
/** The names of the stored formats. */
const RECORDS = { request: 'litellm-request-1', finding: 'litellm-finding-1' };
/** How long a reply's guard stays in memory, and for how many calls and characters of their requests. */
const IN_MEMORY = { seconds: 60, calls: 2000, characters: 32_000_000 };

/** A request's texts, without its media. A field gives its turn by index. */
interface StoredRequest {
  fields: (Omit<Field, 'turn'> & { turn?: number })[];
  turns: readonly Turn[];
  /** A hash of what was sent in their place. */
  outcome: string;
}

type Texts = Pick<GuardRequest, 'fields' | 'turns' | 'media'>;

interface Begun {
  decision: Decision;
  /** The new text of each field that changes. */
  edits: ReadonlyMap<Field, string>;
}

/**
 * Joins LiteLLM's questions about a reply to its question about the request, which another replica may have answered.
 * The vault keeps the request's texts, and a replica that has no guard for the reply runs the pipeline on them again.
 * So whatever a reply guard learns from a request needs no stored form of its own.
 */
export class Calls {
  private readonly replies: LRUCache<string, OpenReply>;
  /** A record is renewed only when it is read, which is not while its guard is in memory. */
  private readonly life: number;

  constructor(private readonly snapshot: Snapshot) {
    const { timeout } = snapshot.settings.proxy;
    const inMemory = Math.ceil(Math.min(timeout, IN_MEMORY.seconds));
    this.life = Math.ceil(timeout) + inMemory;
    this.replies = new LRUCache({
      max: IN_MEMORY.calls,
      maxSize: IN_MEMORY.characters,
      ttl: inMemory * 1000,
      ttlAutopurge: true,
    });
  }

  /** Guards a request, and keeps what its reply will need. */
  async begin(message: Message, content: Texts, context: RequestContext): Promise<Begun> {
    const { outcome, reply, ...begun } = await this.run(content, context, context.observer);
    const { callId } = message;
    if (callId === undefined) return begun;

    const { chains } = this.snapshot.pipeline;
    const holder = holderOf(message, context);
    const fields = content.fields.map((field) => ({ ...field, turn: field.turn?.index }));
    const record = JSON.stringify({ fields, turns: content.turns, outcome } satisfies StoredRequest);
    // A caller can choose the id, and one key may serve many people. So an id belongs to its first request.
    const isFirst = await chains.claim(holder, callId, RECORDS.request, record, this.life);
    if (!isFirst && (await chains.loadClaim(holder, callId, RECORDS.request, this.life)) !== record) {
      throw new WardgateError(
        'invalid_request',
        "Another request has used this call's id. Send a new x-litellm-call-id each time, or none. The guardrail's " +
          'mode must be [pre_call, post_call] and no more.',
      );
    }
    this.replies.set(keyOf(holder, callId), reply, { size: record.length });
    return begun;
  }

  async replyTo(message: Message, context: RequestContext): Promise<OpenReply> {
    const { callId } = message;
    if (callId === undefined) throw unknownCall();
    const holder = holderOf(message, context);
    const open = this.replies.get(keyOf(holder, callId));
    if (open) return open;

    const record = await this.snapshot.pipeline.chains.loadClaim(holder, callId, RECORDS.request, this.life);
    if (record === undefined) throw unknownCall();
    const { fields, turns, outcome } = JSON.parse(record) as StoredRequest;
    const content = { fields: fields.map((field) => ({ ...field, turn: turns[field.turn ?? -1] })), turns, media: [] };
    // It was counted, logged and audited the first time.
    const again = await this.run(content, context, {});
    if (again.outcome !== outcome) {
      throw new WardgateError(
        'conversation_not_found',
        "The reply cannot be restored, because Wardgate's settings have changed since the request or differ " +
          'between its replicas. Send the request again.',
      );
    }
    this.replies.set(keyOf(holder, callId), again.reply, { size: record.length });
    return again.reply;
  }

  /** Each round of a stream shows a finding anew, perhaps to another replica. */
  isNews(finding: ReplyFinding, message: Message, context: RequestContext): Promise<boolean> {
    const id = JSON.stringify([message.callId, finding]);
    return this.snapshot.pipeline.chains.claim(holderOf(message, context), id, RECORDS.finding, '', this.life);
  }

  private async run(content: Texts, context: RequestContext, observer: Observer) {
    const { pipeline } = this.snapshot;
    const findings: ReplyFinding[] = [];
    const result = await pipeline.run({
      ...guardRequestOf(content, pipeline, context),
      // LiteLLM does not say whether JSON was asked for. `OpenReply` calls a text an answer only if it is JSON.
      expectedReply: { json: true },
      observer: { ...observer, foundInReply: (finding) => findings.push(finding) },
    });
    if (result.blocked) throw result.blocked;
    const { edits, replyGuard, ruling } = result;
    const outcome = digestOf(content.fields.map((field) => edits.get(field)));
    return { edits, decision: ruling.decision, outcome, reply: new OpenReply(replyGuard, findings) };
  }
}

export function guardRequestOf(content: Texts, pipeline: Pipeline, context: RequestContext): GuardRequest {
  const { caller, observer, signal, budget } = context;
  const policy = pipeline.policyWith(caller.policy);
  return {
    ...content,
    policy,
    tenant: caller.tenant,
    provider: PROVIDER,
    needsScoring: true,
    observer,
    signal,
    budget,
  };
}

function holderOf({ owner }: Message, { caller }: RequestContext): ChainHolder {
  return { provider: PROVIDER.label, credential: JSON.stringify([caller.tenant, ...owner]) };
}

function keyOf({ credential }: ChainHolder, callId: string): string {
  return digestOf([credential, callId]);
}

function digestOf(texts: readonly (string | undefined)[]): string {
  return createHash('sha256').update(JSON.stringify(texts)).digest('base64url');
}

function unknownCall(): WardgateError {
  return new WardgateError(
    'conversation_not_found',
    'Wardgate did not see the request that this reply answers, or has forgotten it (proxy.timeout). The request ' +
      "must hold some text, the guardrail's mode must be [pre_call, post_call], and replicas must share a vault.",
  );
}
