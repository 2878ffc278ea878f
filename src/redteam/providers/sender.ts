import { setTimeout as sleep } from 'node:timers/promises';
import { WardgateError } from '../../errors.js';
import { type ClientLimits, HttpClient, type HttpReply, type HttpRequest } from './http-client.js';

export interface SenderOptions extends ClientLimits {
  maxRetries: number;
  /** Requests a minute, retries included. */
  rateLimit?: number | undefined;
  /** Stops every wait and request. */
  signal: AbortSignal;
  /** Whether a reply is a good one; by default any 2xx is. */
  validate?: ((reply: HttpReply) => boolean | Promise<boolean>) | undefined;
}

export interface Delivery extends HttpReply {
  valid: boolean;
  tries: number;
}

const PASSING_STATUSES = new Set([408, 425, 429, 500, 502, 503, 504, 529]);
const FIRST_WAIT_MS = 250;
const LONGEST_BACKOFF_MS = 8000;
const LONGEST_RETRY_AFTER_MS = 300_000;

/** Sends to one origin within a rate limit, and tries again after failures that may pass. */
export class Sender {
  private readonly client: HttpClient;
  private nextTurn = 0;
  /** Set once a request has spent its retries on a server that is not there, so that the rest fail quickly. */
  private unreachable = false;

  constructor(
    origin: string,
    private readonly options: SenderOptions,
  ) {
    this.client = new HttpClient(origin, options);
    options.signal.addEventListener('abort', () => this.client.close());
  }

  /** Resolves with the last reply, valid or not. Rejects when the last try got none. */
  async send(request: HttpRequest): Promise<Delivery> {
    const { maxRetries, rateLimit, validate, signal } = this.options;
    for (let tries = 1; ; tries++) {
      if (rateLimit) await this.waitForTurn(60_000 / rateLimit);
      const reply = await this.client.send(request).catch((error: unknown) => this.absorb(error, tries > maxRetries));
      let wait = Math.min(FIRST_WAIT_MS * 2 ** (tries - 1), LONGEST_BACKOFF_MS) * (0.75 + Math.random() / 4);
      if (reply) {
        this.unreachable = false;
        const valid = validate ? await validate(reply) : reply.status >= 200 && reply.status < 300;
        wait = retryAfter(reply) ?? wait;
        const final = tries > maxRetries || !PASSING_STATUSES.has(reply.status) || wait > LONGEST_RETRY_AFTER_MS;
        if (valid || final) return Object.assign(reply, { valid, tries });
      }
      await sleep(wait, undefined, { signal });
    }
  }

  /** Throws the error again unless another try is due. */
  private absorb(error: unknown, last: boolean): undefined {
    if (!(error instanceof WardgateError) || !error.code.startsWith('upstream_')) throw error;
    const { code = '' } = (error.cause ?? {}) as { code?: string };
    const absent = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH)$/.test(code);
    if (last) this.unreachable = absent;
    if (last || (absent && this.unreachable) || /CERT|SIGNATURE|EPROTO/.test(code)) throw error;
  }

  private async waitForTurn(intervalMs: number): Promise<void> {
    const now = performance.now();
    const turn = Math.max(now, this.nextTurn);
    this.nextTurn = turn + intervalMs;
    if (turn > now) await sleep(turn - now, undefined, { signal: this.options.signal });
  }
}

/** Milliseconds, from a number of seconds or a date. */
function retryAfter({ headers }: HttpReply): number | undefined {
  const text = headers['retry-after']?.trim();
  if (!text) return undefined;
  const wait = /^[\d.]+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

export function invalidReply({ status, tries, text }: Delivery): WardgateError {
  const failed = status < 300 ? ', which failed validate_response' : tries > 1 ? ` after ${tries} tries` : '';
  const redirect = status >= 300 && status < 400 ? ' Redirects are not followed: give the final URL.' : '';
  const empty = text.trim() === '' ? ', with an empty body' : '';
  return new WardgateError('upstream_failed', `The server answered HTTP ${status}${failed}${empty}.${redirect}`);
}
