import type { VaultSettings } from './settings.js';

/**
 * Encrypted, expiring, append-only lists of records. Keys may be of any length and are stored only as keyed hashes.
 * Every call rejects with `vault_unavailable` or `vault_key_mismatch` when it cannot be served. Lives are in seconds;
 * a key lasts from `ttl` to 1.1 × `ttl` after its last use, and no call shortens a life.
 */
export interface Vault {
  /** The records under `key`, oldest first, or undefined when it is unknown or expired. Renews its life to `ttl`. */
  read(key: string, ttl: number): Promise<string[] | undefined>;
  /**
   * Adds a record, durably, and renews the key's life. With `ifLength` it does so only while the key has exactly
   * that many records (0: it does not exist), and otherwise resolves to false. One that rejects may still have been added.
   */
  append(key: string, record: string, options: { ttl: number; ifLength?: number }): Promise<boolean>;
  close(): Promise<void>;
}

export interface VaultOptions {
  settings: VaultSettings;
  cacheDir: string;
  secret: Buffer;
  /** Called for each failed operation and other trouble, with a message that is safe to log. */
  onError: (message: string) => void;
}
