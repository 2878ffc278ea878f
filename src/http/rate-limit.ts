import { WardgateError } from '../errors.js';

/** What a key has left. It outlasts the settings, or each reload would hand out a new allowance. */
interface Bucket {
  tokens: number;
  filledAt: number;
}

/** By key id. A key has one from its first request. */
export type Buckets = Map<string, Bucket>;

/** A token bucket that holds one minute's allowance. */
export class RateLimit {
  constructor(
    private readonly perMinute: number,
    private readonly keyId: string,
    private readonly buckets: Buckets,
  ) {}

  take(): void {
    const now = performance.now();
    const capacity = Math.max(1, this.perMinute);
    const bucket = this.buckets.get(this.keyId) ?? { tokens: capacity, filledAt: now };
    this.buckets.set(this.keyId, bucket);
    bucket.tokens = Math.min(capacity, bucket.tokens + ((now - bucket.filledAt) / 60_000) * this.perMinute);
    bucket.filledAt = now;
    if (bucket.tokens < 1) {
      const retryAfter = Math.ceil(((1 - bucket.tokens) * 60) / this.perMinute);
      const message = `This key may make ${this.perMinute} requests a minute. Try again in ${retryAfter} s.`;
      throw new WardgateError('rate_limited', message, { retryAfter });
    }
    bucket.tokens--;
  }
}
