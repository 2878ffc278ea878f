import type { IncomingMessage } from 'node:http';
import type { Request, Response } from 'express';
import type { RequestBody } from '../content/body.js';
import type { CallJudge, StoredCalls } from '../dialects/calls/judge.js';
import type { Dialect, Endpoint } from '../dialects/dialect.js';
import type { RequestContext } from '../http/request-context.js';
import type { Snapshot } from '../http/snapshot.js';
import type { ReplyGuard } from '../pipeline/reply-guard.js';
import type { Upstream } from '../upstreams/upstreams.js';
import type { FramingName } from '../wire/framings.js';

/** One request on its way through the proxy. Each step takes one of these types and returns the next. */
export interface Arrived {
  req: Request;
  res: Response;
  context: RequestContext;
  snapshot: Snapshot;
}

export interface Admitted extends Arrived {
  /** The path without a provider's prefix, and the query without its question mark. */
  path: string;
  query: string;
  /** What the caller wrote in place of `/v1`, which `path` has again. */
  mount: string | undefined;
  /** The provider that the prefix named. */
  named: Upstream | undefined;
  /** The providers that the path allows. One is chosen once the model is known. */
  upstreams: readonly Upstream[];
  dialect: Dialect;
  /** `proxy.allow_paths` has the path. */
  listed: boolean;
  /** Undefined for a request that passes unread: one without a body, or on a path that the operator allowed. */
  endpoint: Endpoint | undefined;
  pathModel: string | undefined;
  pathId: string | undefined;
}

export interface Read extends Admitted {
  bytes: Buffer;
  /** Undefined where the bytes are not read as JSON. */
  body: RequestBody | undefined;
}

/** `request` is what the latest stage of the pipeline returned. */
export interface Routed<Stage> extends Read {
  upstream: Upstream;
  request: Stage;
  storedCalls: StoredCalls;
}

/** Ready to be sent: `req` has the upstream's path and headers, and `bytes` the masked body. */
export interface Outgoing extends Arrived, Pick<Read, 'query' | 'endpoint' | 'bytes'> {
  upstream: Upstream;
  replyGuard: ReplyGuard;
  judge: CallJudge;
  /** The kind of stream that the request asks for. */
  asked: FramingName | undefined;
}

/** The head of the upstream's reply has come. Nothing here is as large as the request's body. */
export interface Answered extends Omit<Outgoing, 'req' | 'bytes'> {
  answer: IncomingMessage;
  forwardedAt: number;
}
