import { createHash, timingSafeEqual } from 'node:crypto';
import type { AccessSettings } from '../config/access.js';
import { WardgateError } from '../errors.js';
import type { PolicyOverrides } from '../pipeline/policy.js';
import type { Credential } from '../upstreams/credentials.js';
import { type Buckets, RateLimit } from './rate-limit.js';

export interface Caller {
  /** The name of the gateway key; empty without keys. */
  tenant: string;
  /** Tells gateway keys apart without revealing them; empty without keys. */
  keyId: string;
  policy?: PolicyOverrides;
  /** The slots that held a gateway key, which must not be forwarded. */
  keySlots: string[];
  limit?: RateLimit;
}

export const ANONYMOUS: Caller = { tenant: '', keyId: '', keySlots: [] };

function digestOf(key: string): Buffer {
  return createHash('sha256').update(key).digest();
}

/** Returns a function that names the caller behind a request's credentials. */
export function createAuthenticator(
  keys: AccessSettings['keys'],
  buckets: Buckets,
): (credentials: Credential[]) => Caller {
  const known = keys.map(({ name, key, policy, rate_limit }) => {
    const keyId = digestOf(`id:${key}`).toString('base64url');
    const limit = rate_limit ? new RateLimit(rate_limit, keyId, buckets) : undefined;
    return { digest: digestOf(key), caller: { tenant: name, keyId, policy, limit } };
  });
  return function authenticate(credentials) {
    if (known.length === 0) return ANONYMOUS;
    // Digests have one length, and every key is compared, so the time taken tells nothing.
    const matches = credentials.flatMap(({ slot, value }) => {
      const digest = digestOf(value);
      return known.filter((key) => timingSafeEqual(key.digest, digest)).map((key) => ({ slot, key }));
    });
    const key = (matches.find(({ slot }) => slot === 'x-wardgate-key') ?? matches[0])?.key;
    if (!key) {
      throw new WardgateError(
        'unauthorized',
        "A gateway key is missing or wrong. Give it as your SDK's API key or AWS access key id, or in the x-wardgate-key header.",
      );
    }
    return { ...key.caller, keySlots: matches.map(({ slot }) => slot) };
  };
}
