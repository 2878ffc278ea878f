import { createCipheriv, createHmac, randomBytes } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { LRUCache } from 'lru-cache';

const KEY_BYTES = 16;
/** A key only ever seals one result, so the counter may always start at zero. */
const COUNTER = Buffer.alloc(16);
/** About what an entry's name and bookkeeping take. */
const ENTRY_BYTES = 400;

/** Where the result of one step is kept, or would be. */
export interface Slot<Result> {
  known: Result | undefined;
  keep(result: Result): void;
}

/**
 * Remembers the results of the workers' steps, so that a text that comes back changed pays only for the change.
 * Tokens give a text away, so each result is encrypted with a key that only the step's own input yields.
 */
export class StepMemory {
  readonly #secret = randomBytes(32);
  readonly #entries: LRUCache<string, Buffer>;

  constructor(mostBytes: number, ttlSeconds: number) {
    this.#entries = new LRUCache({
      maxSize: mostBytes,
      sizeCalculation: (sealed) => sealed.length + ENTRY_BYTES,
      ttl: Math.ceil(ttlSeconds * 1000),
      updateAgeOnGet: true,
    });
  }

  /** `scope` names all that the result depends on beside `input`. */
  slot<Result>(scope: string, input: string | Int32Array): Slot<Result> {
    const digest = createHmac('sha256', this.#secret).update(`${scope}\0`).update(input).digest();
    const name = digest.toString('base64', KEY_BYTES);
    // In counter mode, encrypting twice decrypts.
    const crypt = (bytes: Buffer) =>
      createCipheriv('aes-128-ctr', digest.subarray(0, KEY_BYTES), COUNTER).update(bytes);
    const sealed = this.#entries.get(name);
    return {
      known: sealed && deserialize(crypt(sealed)),
      keep: (result) => this.#entries.set(name, crypt(serialize(result))),
    };
  }
}
