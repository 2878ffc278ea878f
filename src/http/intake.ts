import { isUtf8 } from 'node:buffer';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Services } from '../app/resources.js';
import type { Limits } from '../config/schema.js';
import { WardgateError } from '../errors.js';
import { credentialsOf } from '../upstreams/credentials.js';
import { decompressor } from '../wire/compression.js';
import { JsonDocument } from '../wire/json-document.js';
import { type Caller, createAuthenticator } from './keys.js';
import { contextOf } from './request-context.js';

/** Lets requests in: checks their key, and keeps their number and their bodies within the limits. */
export class Intake {
  private readonly limits: Limits;
  private readonly authenticate: ReturnType<typeof createAuthenticator>;
  private readonly reserved = new Map<ServerResponse, number>();
  private open = 0;
  private buffered = 0;

  constructor({ settings, metrics }: Services) {
    this.limits = settings.limits;
    this.authenticate = createAuthenticator(settings.access.keys);
    metrics.gauge('open_requests', 'Requests under way, streams included.', () => this.open);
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
    if (this.open >= this.limits.open_requests) throw overloaded('open_requests');
    this.open++;
    res.once('close', () => {
      this.open--;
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

  parse(body: Buffer): JsonDocument {
    if (!isUtf8(body)) throw new WardgateError('invalid_json', 'The body is not UTF-8. Send JSON in UTF-8.');
    const { json_depth, json_values } = this.limits;
    const source = body.toString().replace(/^\ufeff/, '');
    const document = new JsonDocument(source, { maxDepth: json_depth, maxValues: json_values, uniqueKeys: true });
    if (document.root.kind !== 'object') throw new WardgateError('invalid_request', 'The body must be a JSON object.');
    return document;
  }

  checkLength(texts: readonly string[]): void {
    const limit = this.limits.text_characters;
    let length = texts.reduce((sum, text) => sum + text.length, 0);
    // A character outside the basic plane takes two units, which matters only near the limit.
    if (length > limit && length <= 2 * limit) {
      for (const text of texts) length -= text.length - text.replace(/[\udc00-\udfff]/g, '').length;
    }
    if (length <= limit) return;
    throw new WardgateError(
      'text_too_long',
      `The request has more than ${limit} characters of text. Send less, or raise limits.text_characters.`,
    );
  }

  /** Says that a request's body is no longer held. */
  release(res: ServerResponse): void {
    this.buffered -= this.reserved.get(res) ?? 0;
    this.reserved.delete(res);
  }

  /** A request that is alone always fits, and so does a small one, so that large bodies cannot shut out the rest. */
  private reserve(res: ServerResponse, bytes: number): boolean {
    const own = (this.reserved.get(res) ?? 0) + bytes;
    this.reserved.set(res, own);
    this.buffered += bytes;
    return this.buffered <= this.limits.buffered_bytes || own === this.buffered || own <= SMALL_BODY;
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
