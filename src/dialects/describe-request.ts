import type { RequestBody } from '../content/body.js';
import type { ChainHolder } from '../pipeline/chains.js';
import type { GuardRequest } from '../pipeline/request.js';
import type { Endpoint } from './dialect.js';

type Described = Omit<GuardRequest, 'policy' | 'tenant' | 'provider' | 'observer' | 'signal'>;

export interface EndpointRequest {
  /** Undefined for a request that passes unread. */
  endpoint: Endpoint | undefined;
  body: RequestBody | undefined;
  /** The stored thing that the path names. */
  pathId: string | undefined;
}

/** Puts a request to an LLM API in the pipeline's terms. */
export function describeRequest({ endpoint, body, pathId }: EndpointRequest, holder: ChainHolder): Described {
  const root = body?.document.root;
  const { fields = [], turns = [], media = [] } = body?.content ?? {};
  return {
    fields,
    turns,
    media,
    needsScoring: endpoint?.request !== undefined && !endpoint.maskOnly,
    expectedReply: endpoint?.restore && { json: Boolean(root && endpoint.wantsJson?.(root)) },
    stored: {
      holder,
      references: endpoint?.references?.(root, pathId) ?? [],
      sendsText: root !== undefined,
      keepsReply: Boolean(root && endpoint?.stores?.(root)),
    },
  };
}
