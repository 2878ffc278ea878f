import type { Endpoint } from '../../dialects/dialect.js';
import type { FileApi } from '../../dialects/file-api.js';
import type { Guarded } from '../../pipeline/cut/cut.js';
import type { GuardRequest } from '../../pipeline/request.js';
import type { Admitted, Read, Routed } from '../exchange.js';
import type { Forward } from '../request/forward.js';
import { checkUninspectable, cut, decide, mask, recall, score } from '../request/guard.js';
import { route } from '../request/route.js';
import { Records } from './records.js';

/** A request about files or batches. */
export interface FileExchange extends Admitted {
  endpoint: Endpoint;
  /** The provider's prefix that stood before the path, if any. */
  prefix: string;
  api: FileApi;
  forward: Forward;
}

export interface GuardedExchange extends Routed<Guarded> {
  /** The request as it entered the pipeline. */
  entered: GuardRequest;
  /** Opened here, since `prepare` replaces the caller's credentials. */
  records: Records;
}

/** Takes a request through the same steps as any other, from the choice of its upstream to the cuts. */
export async function guardExchange(exchange: Read): Promise<GuardedExchange> {
  const routed = checkUninspectable(await route(exchange));
  const guarded = await cut(await mask(await decide(await score(await recall(routed)))));
  return { ...guarded, entered: routed.request, records: new Records(routed, routed.upstream) };
}
