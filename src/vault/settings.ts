import { z } from 'zod';
import { expectedForm, parseRedisUrl } from './redis-url.js';
import { MIN_SECRET_LENGTH, SECRET_RECIPE } from './secret.js';

const DAY = 24 * 60 * 60;

const encryptionKey = z
  .string()
  .trim()
  .min(MIN_SECRET_LENGTH, `needs at least ${MIN_SECRET_LENGTH} characters; make one with ${SECRET_RECIPE}`);

/** The `vault:` section of the configuration file. Its string values are secrets: no message may quote them. */
export const vaultSettings = z.strictObject({
  /** A Redis or Valkey server, its Sentinels or a cluster. Without it the vault is embedded, in CACHE_DIR. */
  url: z
    .string()
    .trim()
    .refine((url) => parseRedisUrl(url) !== undefined, {
      error: ({ input }) => `must look like ${expectedForm(String(input))}`,
    })
    .optional(),
  /** The login of the Sentinels themselves. The one in `url` is for the servers that they watch. */
  sentinel_username: z.string().min(1).optional(),
  sentinel_password: z.string().min(1).optional(),
  /** How many Redis replicas must have a record before it counts as stored. docs/vault.md explains the default. */
  min_replicas: z.int().min(0).optional(),
  /** Seconds that a conversation stored by the provider stays restorable after its last use. */
  chain_ttl: z
    .int()
    .positive()
    .max(3650 * DAY)
    .default(30 * DAY),
  /** The most that the embedded vault holds, in MiB. */
  max_size_mb: z.number().positive().default(1024),
  /** Seconds after which an operation fails rather than waits. */
  timeout: z.number().positive().max(60).default(2),
  encryption_key: encryptionKey.optional(),
  previous_encryption_keys: z.array(encryptionKey).default([]),
});

export type VaultSettings = z.infer<typeof vaultSettings>;
