import { RedisConnection } from './redis-connection.js';
import { APPEND, CLAIM, READ, REPLACE } from './redis-scripts.js';
import type { RedisAddress } from './redis-url.js';
import type { Life, Replacement, Store } from './store.js';
import type { VaultOptions } from './types.js';

const PREFIX = 'wardgate:vault:';
const OWNER = `${PREFIX}owner`;
/** How long a cluster's mark is trusted once seen, so that its node does not take part in every call. */
const MARK_TRUST_MS = 1000;
const CHECK_ONLY: Life = { atLeast: 0, renewTo: 0 };

/** Redis or Valkey, which replicas share. The keys are the same on one server, behind Sentinel and in a cluster. */
export class RedisStore implements Store {
  readonly #connection: RedisConnection;
  readonly #mark: string;
  readonly #isCluster: boolean;
  #markSeen = { at: Number.NEGATIVE_INFINITY, lifeLeft: 0 };

  constructor(address: RedisAddress, mark: string, options: Pick<VaultOptions, 'settings' | 'onError'>) {
    this.#connection = new RedisConnection(address, options);
    this.#mark = mark;
    this.#isCluster = address.mode === 'cluster';
  }

  async read(id: string, life: Life): Promise<Buffer[]> {
    const records = await this.#connection.run<Buffer[]>(READ, this.#keysOf(id), this.#valuesOf(life));
    if (this.#isCluster) await this.#claimCluster(records.length > 0 ? life : CHECK_ONLY);
    return records;
  }

  async append(id: string, position: number, record: Buffer, life: Life): Promise<number> {
    if (this.#isCluster) await this.#claimCluster(life);
    return this.#connection.run(APPEND, this.#keysOf(id), [...this.#valuesOf(life), position, record]);
  }

  async replace(id: string, replacements: Replacement[]): Promise<void> {
    await Promise.all(
      replacements.map(({ position, from, to }) => this.#connection.run(REPLACE, [PREFIX + id], [position, from, to])),
    );
  }

  async close(): Promise<void> {
    this.#connection.close();
  }

  #keysOf(id: string): string[] {
    return this.#isCluster ? [PREFIX + id] : [PREFIX + id, OWNER];
  }

  #valuesOf({ atLeast, renewTo }: Life): (string | number)[] {
    return [this.#mark, atLeast, renewTo];
  }

  /** Checks the mark, and makes it outlast a list with this life. A script cannot reach both it and a list. */
  async #claimCluster({ atLeast, renewTo }: Life): Promise<void> {
    const at = performance.now();
    const age = at - this.#markSeen.at;
    if (age < MARK_TRUST_MS && this.#markSeen.lifeLeft - age > renewTo) return;
    const markLife = { atLeast: renewTo, renewTo: renewTo + (renewTo - atLeast) };
    this.#markSeen = { at, lifeLeft: await this.#connection.run(CLAIM, [OWNER], this.#valuesOf(markLife)) };
  }
}
