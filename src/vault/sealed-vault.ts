import { WardgateError } from '../errors.js';
import { systemCode, unavailable } from './failures.js';
import type { Keyring } from './keyring.js';
import type { Life, Store } from './store.js';
import type { Vault, VaultOptions } from './types.js';

/** A life is this share longer than asked for, so a key in constant use is rewritten once per that share of it. */
const RENEWAL_MARGIN = 0.1;

interface Deadline {
  passed: boolean;
}

/** What both engines have in common: encryption, key rotation, time-outs and the reporting of failures. */
export class SealedVault implements Vault {
  readonly #store: Store;
  readonly #keyring: Keyring;
  readonly #options: VaultOptions;
  readonly #running = new Set<Promise<unknown>>();
  /** For each list, the last unconditional append in line. */
  readonly #queues = new Map<string, Promise<number>>();
  #closing: Promise<void> | undefined;

  constructor(store: Store, keyring: Keyring, options: VaultOptions) {
    this.#store = store;
    this.#keyring = keyring;
    this.#options = options;
  }

  read(key: string, ttl: number): Promise<string[] | undefined> {
    return this.#run(async () => {
      const texts = await this.#read(this.#keyring.idOf(key), lifeOf(ttl));
      return texts.length > 0 ? texts : undefined;
    });
  }

  append(key: string, record: string, { ttl, ifLength }: { ttl: number; ifLength?: number }): Promise<boolean> {
    return this.#run(async (deadline) => {
      const id = this.#keyring.idOf(key);
      const life = lifeOf(ttl);
      const appendAt = (position: number): Promise<number> =>
        this.#store.append(id, position, this.#keyring.seal(id, position, record), life);

      // An append renews the older records too, so it must not leave them under a key that is about to be dropped.
      if (ifLength !== 0 && this.#options.settings.previous_encryption_keys.length > 0) await this.#read(id, life);
      if (ifLength !== undefined) return (await appendAt(ifLength)) === ifLength;
      await this.#appendAtEnd(id, appendAt, deadline);
      return true;
    });
  }

  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#running).then(() => this.#store.close());
    return this.#closing;
  }

  /** Opens a list, and moves any record under an older key to the current one. */
  async #read(id: string, life: Life): Promise<string[]> {
    const records = (await this.#store.read(id, life)).map((sealed, position) => ({
      sealed,
      position,
      text: this.#keyring.open(id, position, sealed),
    }));
    const replacements = records
      .filter(({ sealed }) => !this.#keyring.hasCurrentKey(sealed))
      .map(({ sealed, position, text }) => ({ position, from: sealed, to: this.#keyring.seal(id, position, text) }));
    if (replacements.length > 0) {
      await this.#store.replace(id, replacements).catch(() => {
        this.#options.onError('The vault could not re-encrypt a record. Keep vault.previous_encryption_keys listed.');
      });
    }
    return records.map(({ text }) => text);
  }

  /**
   * A record is sealed for its position, so the position is guessed and a wrong guess is corrected by the store.
   * Appends to one list take turns, or n of them at once would need n² attempts.
   */
  async #appendAtEnd(id: string, appendAt: (position: number) => Promise<number>, deadline: Deadline): Promise<void> {
    const turn = (this.#queues.get(id) ?? Promise.resolve(0))
      .catch(() => 0)
      .then(async (guess) => {
        let position = guess;
        while (!deadline.passed) {
          const length = await appendAt(position);
          if (length === position) return position + 1;
          position = length;
        }
        return position;
      });
    this.#queues.set(id, turn);
    try {
      await turn;
    } finally {
      if (this.#queues.get(id) === turn) this.#queues.delete(id);
    }
  }

  async #run<T>(operation: (deadline: Deadline) => Promise<T>): Promise<T> {
    const running = this.#closing
      ? Promise.reject(unavailable('it has been closed.'))
      : withDeadline(this.#options.settings.timeout, operation);
    this.#running.add(running);
    try {
      return await running;
    } catch (error) {
      const failure =
        error instanceof WardgateError ? error : unavailable(`its storage failed (${systemCode(error)}).`);
      this.#options.onError(failure.message);
      throw failure;
    } finally {
      this.#running.delete(running);
    }
  }
}

function lifeOf(ttl: number): Life {
  // Redis would add the record and then refuse such an expiry, leaving it there for ever.
  if (!(ttl > 0 && ttl < 1e11)) throw new WardgateError('internal_error', `${ttl} seconds is not a valid life.`);
  const atLeast = Math.ceil(ttl * 1000);
  return { atLeast, renewTo: atLeast + Math.ceil(atLeast * RENEWAL_MARGIN) };
}

function withDeadline<T>(seconds: number, operation: (deadline: Deadline) => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const deadline = { passed: false };
    const expire = (): void => {
      deadline.passed = true;
      reject(unavailable(`it did not answer within vault.timeout (${seconds} s).`));
    };
    // Timers run before I/O, so after a stall of our own the answer may be waiting: give it one turn of the loop.
    const timer = setTimeout(() => setImmediate(expire), seconds * 1000);
    operation(deadline)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
