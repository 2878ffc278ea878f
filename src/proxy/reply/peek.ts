import { Readable } from 'node:stream';

/** Past this many bytes, `tell` must do with what has come. */
const MOST_PEEKED = 64 * 1024;

/** Reads the first bytes of `source` until `tell` has an answer. The body that is returned begins with them again. */
export function peek<Answer>(
  source: Readable,
  tell: (start: Buffer, last: boolean) => Answer | undefined,
): Promise<{ answer: Answer | undefined; body: Readable }> {
  let start: Buffer = Buffer.alloc(0);
  const known = tell(start, false);
  if (known !== undefined) return Promise.resolve({ answer: known, body: source });
  return new Promise((resolve, reject) => {
    const ended = (): void => resolve({ answer: tell(start, true), body: Readable.from([start]) });
    const take = (chunk: Buffer): void => {
      start = start.length === 0 ? chunk : Buffer.concat([start, chunk]);
      const answer = tell(start.subarray(0, MOST_PEEKED), start.length >= MOST_PEEKED);
      if (answer === undefined) return;
      source.off('data', take).off('end', ended).pause().unshift(start);
      resolve({ answer, body: source });
    };
    if (source.errored) reject(source.errored);
    source.on('error', reject).on('end', ended).on('data', take);
  });
}
