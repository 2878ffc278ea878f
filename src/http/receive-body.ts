import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Duplex, PassThrough, type Readable, Transform } from 'node:stream';
import type { Limits } from '../config/schema.js';
import { WardgateError } from '../errors.js';
import type { Holding } from '../fair/shares.js';
import { decompressor } from '../wire/compression.js';
import { contextOf } from './request-context.js';

/** Far below any real link. Without a least rate, a byte now and then would keep an upload open. */
const LEAST_BYTES_A_SECOND = 1024;

/** Reads and decompresses a body, growing `held` with it. */
export function receiveBody(req: IncomingMessage, res: ServerResponse, limits: Limits, held: Holding): Promise<Buffer> {
  const inflate = inflaterFor(req);
  if (Number(req.headers['content-length']) > limits.body_bytes) throw tooLarge(limits);
  const { signal } = contextOf(res);
  const source = inflate ? req.pipe(inflate) : req;
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const stop = (error?: unknown): void => {
      stopWatching();
      source.off('data', collect).off('end', stop);
      res.off('close', left);
      // The rest is read and dropped, since a client that is still sending would not see the answer.
      req.unpipe().resume();
      inflate?.destroy();
      if (error) reject(error);
      else resolve(Buffer.concat(chunks, size));
      chunks.length = 0;
    };
    const left = (): void => stop(signal.reason ?? tooLarge(limits));
    const collect = (chunk: Buffer): void => {
      size += chunk.length;
      chunks.push(chunk);
      try {
        if (size > limits.body_bytes) throw tooLarge(limits);
        held.resize(size);
      } catch (error) {
        stop(error);
      }
    };
    const stopWatching = watchForStall(req, limits.upload_timeout, () => {
      res.setHeader('connection', 'close');
      stop(stalled(limits));
    });
    inflate?.on('error', (error) => stop(notInflated(error)));
    source.on('data', collect).on('end', stop);
    res.on('close', left);
  });
}

/** A file or a batch, decompressed, and read no faster than it is taken. Destroy it to drop the rest. */
export function streamBody(req: IncomingMessage, res: ServerResponse, limits: Limits): Readable {
  const inflate = inflaterFor(req) ?? new PassThrough();
  const most = Math.max(limits.batch_bytes, limits.body_bytes);
  const overLimit = (): WardgateError =>
    new WardgateError(
      'body_too_large',
      `The upload is larger than ${most} bytes. Split it, or raise limits.batch_bytes.`,
    );
  if (Number(req.headers['content-length']) > most) throw overLimit();
  let size = 0;
  const body = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      size += chunk.length;
      done(size > most ? overLimit() : null, chunk);
    },
  });
  const stopWatching = watchForStall(req, limits.upload_timeout, () => {
    res.setHeader('connection', 'close');
    body.destroy(stalled(limits));
  });
  res.once('close', () => body.destroy(contextOf(res).signal.reason));
  inflate.on('error', (error) => body.destroy(notInflated(error)));
  // Its reader sees an error; this keeps one that comes before or after from being uncaught.
  body.on('error', () => {});
  body.once('close', () => {
    stopWatching();
    req.unpipe().resume();
    inflate.destroy();
  });
  return req.pipe(inflate).pipe(body);
}

function inflaterFor(req: IncomingMessage): Duplex | undefined {
  if (req.readableEnded)
    throw new WardgateError('invalid_config', 'The body was read already. Mount Wardgate before any body parser.');
  const inflate = decompressor(req.headers['content-encoding']);
  if (inflate !== 'unknown') return inflate;
  throw new WardgateError(
    'unsupported_encoding',
    'This Content-Encoding cannot be read. Use gzip, deflate, br, zstd or none.',
  );
}

function notInflated(error: Error): WardgateError {
  if (error instanceof WardgateError) return error;
  return new WardgateError('invalid_request', 'The body does not match its Content-Encoding.');
}

/** Counts the bytes as they were sent, since a few compressed ones can stand for any number. */
function watchForStall(req: IncomingMessage, seconds: number, onStall: () => void): () => void {
  let received = 0;
  const timer = setInterval(() => {
    // While it is paused, or whole, it is we who are behind.
    if (!req.complete && !req.isPaused()) onStall();
  }, seconds * 1000);
  const count = (chunk: Buffer): void => {
    received += chunk.length;
    if (received < seconds * LEAST_BYTES_A_SECOND) return;
    received = 0;
    timer.refresh();
  };
  req.on('data', count);
  return () => {
    clearInterval(timer);
    req.off('data', count);
  };
}

function tooLarge({ body_bytes }: Limits): WardgateError {
  const message = `The body is larger than ${body_bytes} bytes. Send less, or raise limits.body_bytes.`;
  return new WardgateError('body_too_large', message);
}

function stalled({ upload_timeout }: Limits): WardgateError {
  const message = `Almost none of the body came for ${upload_timeout} s. Send it again, or raise limits.upload_timeout.`;
  return new WardgateError('upload_stalled', message);
}
