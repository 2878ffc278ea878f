import type { ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';

/** Hands each chunk to `take`, and reads no more while its promise is open. `for await` costs more for each event. */
export function forEachChunk(source: Readable, take: (chunk: Buffer) => Promise<void> | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    let busy: Promise<void> | undefined;
    const fail = (error: unknown): void => {
      reject(error);
      source.destroy();
    };
    if (source.errored) reject(source.errored);
    // What was taken before an error still goes out before it.
    source.on('error', (error) => Promise.allSettled([busy]).then(() => reject(error)));
    source.on('end', () => resolve(busy));
    source.on('data', (chunk: Buffer) => {
      try {
        busy = take(chunk);
        if (!busy) return;
        source.pause();
        busy.then(() => source.resume(), fail);
      } catch (error) {
        fail(error);
      }
    });
    source.resume();
  });
}

/** Returns a promise while the client is behind. */
export function write(res: ServerResponse, data: string | Buffer): Promise<void> | undefined {
  if (res.write(data) || res.destroyed) return undefined;
  return new Promise((resolve) => {
    const done = (): void => {
      res.off('drain', done).off('close', done);
      resolve();
    };
    res.on('drain', done).on('close', done);
  });
}
