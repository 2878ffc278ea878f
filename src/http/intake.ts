import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Limits, Settings } from '../config/schema.js';
import { WardgateError } from '../errors.js';
import { credentialsOf } from '../upstreams/credentials.js';
import { decompressor } from '../wire/compression.js';
import { type Caller, createAuthenticator } from './keys.js';
import type { Buckets } from './rate-limit.js';
import { contextOf } from './request-context.js';

/** What callers hold and have used, whichever snapshot let them in. */
export interface Load {
  openRequests: number;
  bufferedBytes: number;
  buckets: Buckets;
}

/** Lets requests in: checks their key, and keeps their number and their bodies within the limits. */
export class Intake {
  private readonly limits: Limits;
  private readonly authenticate: ReturnType<typeof createAuthenticator>;
  private readonly reserved = new Map<ServerResponse, number>();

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

  admit(req: IncomingMessage, res: ServerResponse): void {
    this.identify(req, res).limit?.take();
    if (this.load.openRequests >= this.limits.open_requests) throw overloaded('open_requests');
    this.load.openRequests++;
    res.once('close', () => {
      this.load.openRequests--;
      this.release(res);
    });
  }

  /** The body, decompressed, whatever its content type. It counts against the limit until `release`. */
  readBody(req: IncomingMessage, res: ServerResponse): Promise<Buffer> {
    if (req.readableEnded)
      throw new WardgateError('invalid_config', 'The body was read already. Mount Wardgate before any body parser.');
    const inflate = decompressor(req.headers['content-encoding']);
    if (inflate === 'unknown') {
      throw new WardgateError(
        'unsupported_encoding',
        'This Content-Encoding cannot be read. Use gzip, deflate, br or none.',
      );
    }
    if (Number(req.headers['content-length']) > this.limits.body_bytes) throw this.tooLarge();
    const { signal } = contextOf(res);
    const source = inflate ? req.pipe(inflate) : req;
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const stop = (error?: unknown): void => {
        source.off('data', collect).off('end', stop);
        res.off('close', left);
        // The rest is read and dropped, since a client that is still sending would not see the answer.
        req.unpipe().resume();
        inflate?.destroy();
        if (error) reject(error);
        else resolve(Buffer.concat(chunks, size));
        chunks.length = 0;
      };
      const left = (): void => stop(signal.reason ?? this.tooLarge());
      const collect = (chunk: Buffer): void => {
        size += chunk.length;
        chunks.push(chunk);
        if (size > this.limits.body_bytes) stop(this.tooLarge());
        else if (!this.reserve(res, chunk.length)) stop(overloaded('buffered_bytes'));
      };
      inflate?.on('error', () =>
        stop(new WardgateError('invalid_request', 'The body does not match its Content-Encoding.')),
      );
      source.on('data', collect).on('end', stop);
      res.on('close', left);
    });
  }

  /** Says that a request's body is no longer held. */
  release(res: ServerResponse): void {
    this.load.bufferedBytes -= this.reserved.get(res) ?? 0;
    this.reserved.delete(res);
  }

  /** A request that is alone always fits, and so does a small one, so that large bodies cannot shut out the rest. */
  private reserve(res: ServerResponse, bytes: number): boolean {
    const own = (this.reserved.get(res) ?? 0) + bytes;
    this.reserved.set(res, own);
    this.load.bufferedBytes += bytes;
    return (
      this.load.bufferedBytes <= this.limits.buffered_bytes || own === this.load.bufferedBytes || own <= SMALL_BODY
    );
  }

  private tooLarge(): WardgateError {
    const message = `The body is larger than ${this.limits.body_bytes} bytes. Send less, or raise limits.body_bytes.`;
    return new WardgateError('body_too_large', message);
  }
}

const SMALL_BODY = 8192;

function overloaded(limit: keyof Limits): WardgateError {
  return new WardgateError('overloaded', `The gateway is at limits.${limit}. Try again shortly, or add replicas.`);
}
