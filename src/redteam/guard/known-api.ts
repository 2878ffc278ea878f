import { applyAllEdits, readRequestBody, withDocuments } from '../../content/body.js';
import type { DocumentReader } from '../../content/open-documents.js';
import type { Shape } from '../../content/shape.js';
import { CallJudge } from '../../dialects/calls/judge.js';
import { describeRequest } from '../../dialects/describe-request.js';
import type { Endpoint } from '../../dialects/dialect.js';
import { endedEarly } from '../../dialects/read-reply.js';
import { askedFraming, recogniseForm } from '../../dialects/recognise-stream.js';
import { type AwaitedReply, restoreWhole, streamRestorerFor } from '../../dialects/restore-reply.js';
import type { Observer } from '../../pipeline/observer.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { FRAMINGS, type FramingName } from '../../wire/framings.js';
import type { AgentApi } from '../agent/apis.js';
import { type HttpReply, type HttpRequest, withBody } from '../providers/http-client.js';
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
  limits: DocumentReader['limits'],
  target: Target,
  { endpoint, shape, pathId }: KnownApi,
  request: HttpRequest,
  observer: Observer,
): Promise<GuardedExchange> {
  const start = performance.now();
  const read = await readRequestBody(Buffer.from(request.body ?? ''), shape, limits);
  const body = await withDocuments(read, { documents: pipeline.documents, limits });
  const described = describeRequest({ endpoint, body, pathId }, { provider: target.label, credential: '' });
  const result = await pipeline.run({ ...described, ...callerOf(pipeline, target), observer });
  if (result.blocked) return { ...summaryOf(result.ruling), addedMs: performance.now() - start };

  const forwarded = withBody(request, (await applyAllEdits(body, result.edits)) ?? request.body);
  const sentAt = performance.now();
  let reply = await target.sender.send(forwarded).catch((error: Error) => error);
  const targetMs = performance.now() - sentAt;
  // The proxy leaves an error reply masked.
  if (!(reply instanceof Error) && reply.status < 300) {
    const { replyGuard } = result;
    const { root } = body.document;
    const judge = new CallJudge(replyGuard, Boolean(endpoint.wantsJson?.(root)));
    const asked = askedFraming(endpoint, root, new URL(request.origin + request.target));
    await replyGuard.accepted();
    reply = { ...reply, text: await restoreReply({ endpoint, replyGuard, judge }, reply, asked, target.label) };
  }
  return { ...summaryOf(result.ruling), addedMs: performance.now() - start - targetMs, forwarded, reply };
}

/** A stream has come whole by now, and is restored event by event all the same. */
async function restoreReply(
  awaited: AwaitedReply,
  { text, status, headers }: HttpReply,
  asked: FramingName | undefined,
  provider: string,
): Promise<string> {
  const contentType = headers['content-type'];
  const dialect = awaited.endpoint?.stream;
  const form = dialect && recogniseForm(Buffer.from(text), true, { dialect, asked, contentType });
  if (!form || form === 'whole') return (await restoreWhole(awaited, text, { provider, status, contentType })) ?? text;

  const framing = new FRAMINGS[form].Framing();
  // The client has already held the reply to `max_reply_bytes`.
  const restorer = streamRestorerFor(awaited, { framing, dialect, limit: Number.POSITIVE_INFINITY });
  const restored = restorer.push(text) + restorer.end();
  await awaited.replyGuard.saved();
  return restored + (restorer.complete ? framing.close() : restorer.error(restorer.failure ?? endedEarly(provider)));
}
