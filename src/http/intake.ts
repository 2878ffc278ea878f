import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { Attached } from '../attached.js';
import type { Limits, Settings } from '../config/schema.js';
import { Budget } from '../fair/budget.js';
import { type Holding, Shares } from '../fair/shares.js';
import { credentialsOf } from '../upstreams/credentials.js';
import { type Caller, createAuthenticator } from './keys.js';
import type { Buckets } from './rate-limit.js';
import { receiveBody, streamBody } from './receive-body.js';
import { contextOf } from './request-context.js';

/** What callers hold and have used, whichever snapshot let them in. */
export interface Load {
  openRequests: Shares;
  bufferedBytes: Shares;
  workingBytes: Shares;
  spooledBytes: Shares;
  buckets: Buckets;
}

export function createLoad(): Load {
  return {
    openRequests: new Shares('limits.open_requests'),
    bufferedBytes: new Shares('limits.buffered_bytes'),
    workingBytes: new Shares('limits.working_bytes'),
    spooledBytes: new Shares('limits.spooled_bytes'),
    buckets: new Map(),
  };
}

const SMALL_BODIES = { small: 64 * 1024, free: 8 * 1024 };
const SMALL_WORKING_BYTES = 1024 * 1024;

const bodies = new Attached<ServerResponse, Holding>();

/** Lets requests in: checks their key, and keeps each tenant within its share of the limits. */
export class Intake {
  private readonly limits: Limits;
  private readonly authenticate: ReturnType<typeof createAuthenticator>;

  constructor(
    { limits, access }: Settings,
    private readonly load: Load,
  ) {
    this.limits = limits;
    this.authenticate = createAuthenticator(access.keys, load.buckets);
  }

  /** Checks the key alone, for a request that costs nothing. */
  identify(req: IncomingMessage, res: ServerResponse): Caller {
    const context = contextOf(res);
    context.caller = this.authenticate(credentialsOf(req.headers, req.url ?? ''));
    context.record.tenant = context.caller.tenant || undefined;
    return context.caller;
  }

  /** Gives the request its place among the open ones, and its budget. */
  admit(req: IncomingMessage, res: ServerResponse): void {
    const { tenant, limit } = this.identify(req, res);
    limit?.take();
    const { limits, load } = this;
    const place = load.openRequests.open({ tenant, capacity: limits.open_requests });
    place.resize(1);
    const budget = this.openBudget(tenant);
    contextOf(res).budget = budget;
    res.once('close', () => {
      place.resize(0);
      this.release(res);
      budget.close();
    });
  }

  /** For a request, or for one line of a batch. Close it when that is done. */
  openBudget(tenant: string): Budget {
    const { limits, load } = this;
    const memory = load.workingBytes.open({ tenant, capacity: limits.working_bytes, small: SMALL_WORKING_BYTES });
    return new Budget(tenant, limits, memory);
  }

  /** The body, decompressed, whatever its content type. It counts against the limits until `release`. */
  readBody(req: IncomingMessage, res: ServerResponse): Promise<Buffer> {
    return receiveBody(req, res, this.limits, this.holdBody(res));
  }

  /** A body that may be too large for memory. Its reader says with `held` how much of it is there. */
  streamBody(req: IncomingMessage, res: ServerResponse): { body: Readable; held: Holding } {
    return { body: streamBody(req, res, this.limits), held: this.holdBody(res) };
  }

  /** Room on disk for a guarded batch. Whoever takes it gives it back. */
  holdSpool(tenant: string): Holding {
    return this.load.spooledBytes.open({ tenant, capacity: this.limits.spooled_bytes });
  }

  /** Says that a request's body is no longer held. */
  release(res: ServerResponse): void {
    bodies.get(res)?.resize(0);
  }

  private holdBody(res: ServerResponse): Holding {
    const { tenant } = contextOf(res).caller;
    const held = this.load.bufferedBytes.open({ tenant, capacity: this.limits.buffered_bytes, ...SMALL_BODIES });
    bodies.set(res, held);
    // Work that is still winding down after the request's end holds nothing.
    return { resize: (amount) => held.resize(res.closed ? 0 : amount) };
  }
}
