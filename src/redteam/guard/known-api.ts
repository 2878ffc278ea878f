import { applyEdits, readRequestBody } from '../../content/body.js';
import type { ContentLimits } from '../../content/limits.js';
import type { Shape } from '../../content/shape.js';
import { CallJudge } from '../../dialects/calls/judge.js';
import { describeRequest } from '../../dialects/describe-request.js';
import type { Endpoint } from '../../dialects/dialect.js';
import { checkCalls, endedEarly, framingOf, parseReply, type ReplyHead } from '../../dialects/read-reply.js';
import { StreamRestorer } from '../../dialects/stream-restorer.js';
import type { Observer } from '../../pipeline/observer.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { AgentApi } from '../agent/apis.js';
import { type HttpRequest, withBody } from '../providers/http-client.js';
import type { Target } from '../targets.js';
import { type GuardedExchange, summaryOf } from './exchange.js';
import { callerOf } from './trial.js';

/** An endpoint that the proxy guards. */
export interface KnownApi {
  endpoint: Endpoint;
  /** The shape of its requests. */
  shape: Shape;
  pathId: string | undefined;
  /** Set where it takes tools. */
  agent: AgentApi | undefined;
}

/**
 * For an API that the proxy knows: guards the request's body as the proxy would, and sends it just as the direct
 * request was sent, to the same URL with the same headers and retries.
 */
export async function sendToKnownApi(
  pipeline: Pipeline,
  limits: ContentLimits,
  target: Target,
  { endpoint, shape, pathId }: KnownApi,
  request: HttpRequest,
  observer: Observer,
): Promise<GuardedExchange> {
  const start = performance.now();
  const body = await readRequestBody(Buffer.from(request.body ?? ''), shape, limits);
  const described = describeRequest({ endpoint, body, pathId }, { provider: target.label, credential: '' });
  const result = await pipeline.run({ ...described, ...callerOf(pipeline, target), observer });
  if (result.blocked) return { ...summaryOf(result.ruling), addedMs: performance.now() - start };

  const forwarded = withBody(request, applyEdits(body, result.edits) ?? request.body);
  const sentAt = performance.now();
  let reply = await target.sender.send(forwarded).catch((error: Error) => error);
  const targetMs = performance.now() - sentAt;
  // The proxy leaves an error reply masked.
  if (!(reply instanceof Error) && reply.status < 300) {
    const head = { provider: target.label, status: reply.status, contentType: reply.headers['content-type'] };
    await result.replyGuard.accepted();
    const judge = new CallJudge(result.replyGuard, Boolean(endpoint.wantsJson?.(body.document.root)));
    reply = { ...reply, text: restoreReply(reply.text, head, endpoint, result.replyGuard, judge) };
    await result.replyGuard.saved();
  }
  return { ...summaryOf(result.ruling), addedMs: performance.now() - start - targetMs, forwarded, reply };
}

/** A stream has come whole by now, and is restored event by event all the same. */
function restoreReply(text: string, head: ReplyHead, endpoint: Endpoint, guard: ReplyGuard, judge: CallJudge): string {
  const { restore, stream } = endpoint;
  if (!restore) return text;
  const framing = stream && framingOf(head, stream);
  if (stream && framing) {
    // The client has already held the reply to `max_reply_bytes`.
    const calls = { dialect: endpoint.calls, judge, limit: Number.POSITIVE_INFINITY };
    const restorer = new StreamRestorer({ framing, dialect: stream, reader: stream.reader(guard), calls });
    const restored = restorer.push(text) + restorer.end();
    if (restorer.complete) return restored + framing.close();
    return restored + restorer.error(restorer.failure ?? endedEarly(head.provider));
  }
  const received = parseReply(text, head);
  const document = text === '' ? undefined : checkCalls(received, endpoint, judge);
  if (!document) return text;
  restore(document, guard);
  return document !== received || document.changed ? document.toString() : text;
}
