import type { Request, Response } from 'express';
import type { Field, Findings } from '../content/find-texts.js';
import type { Source } from '../detect/types.js';
import type { Dialect, Endpoint, Reference } from '../dialects/dialect.js';
import type { RequestContext } from '../http/request-context.js';
import type { Conversation } from '../mask/types.js';
import type { Policy } from '../pipeline/policy.js';
import type { Replay } from '../pipeline/relayed-texts.js';
import type { Upstream } from '../upstreams/upstreams.js';
import type { JsonDocument } from '../wire/json-document.js';

/** One request on its way through the proxy. Each stage adds what the next interface has more. */
export interface Arrived {
  req: Request;
  res: Response;
  context: RequestContext;
}

export interface Admitted extends Arrived {
  /** The path without a provider's prefix, and the query without its question mark. */
  path: string;
  query: string;
  /** The provider that the prefix named. */
  named: Upstream | undefined;
  dialect: Dialect;
  /** Undefined for a request that passes unread: one without a body, or on a path that the operator allowed. */
  endpoint: Endpoint | undefined;
  pathModel: string | undefined;
  pathId: string | undefined;
}

/** All that is as large as the body. It is dropped on forwarding, so that a long stream holds little memory. */
export interface Content extends Findings {
  bytes: Buffer;
  document: JsonDocument | undefined;
  /** Texts that the model wrote and we relayed, with what it wrote. */
  replays: Map<Field, Replay>;
  /** Texts to replace, with what they were scored as. */
  flagged: Map<Field, Source>;
}

export interface Read extends Admitted {
  content: Content;
}

export interface Routed extends Read {
  upstream: Upstream;
  policy: Policy;
}

export interface Masked extends Routed {
  conversation: Conversation;
  /** The answer is JSON, so restored values need escaping. */
  wantsJson: boolean;
  /** Keeps the stand-ins for later requests that build on this one. */
  chain: { accepted(): Promise<unknown>; link(reference: Reference): Promise<void> } | undefined;
}

/** Stand-ins in one scope are interchangeable; a reply replayed to another provider or preset is masked anew. */
export function replayScope({ context, upstream, policy }: Routed, masking: boolean): string {
  return JSON.stringify([context.caller.tenant, upstream.label, masking && (policy.preset ?? '')]);
}
