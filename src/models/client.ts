import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { WardgateError } from '../errors.js';
import { connectionTo } from '../net/agent.js';

export interface HubOptions {
  env: Record<string, string | undefined>;
  extraCa?: string | undefined;
  /** How long the hub may stay silent. */
  timeoutMs?: number;
}

interface Request {
  method?: 'GET' | 'HEAD';
  headers?: Record<string, string>;
}

/** A failure that may pass, so that another try is worth making. */
export class Interruption extends WardgateError {
  constructor(message: string, cause?: unknown) {
    super('download_failed', message, { cause });
  }
}

const DEFAULT_ENDPOINT = 'https://huggingface.co';
const MOST_REDIRECTS = 8;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Requests to a Hugging Face hub or a mirror of it. */
export class HubClient {
  /** Without a trailing slash, or any password that HF_ENDPOINT holds. */
  readonly endpoint: string;
  readonly hasToken: boolean;
  readonly #origin: string;
  readonly #authorization: string | undefined;
  readonly #options: HubOptions;

  constructor(options: HubOptions) {
    const address = options.env.HF_ENDPOINT?.trim() || DEFAULT_ENDPOINT;
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new WardgateError('invalid_config', `HF_ENDPOINT must be an http or https URL, as in ${DEFAULT_ENDPOINT}.`);
    }
    const token = options.env.HF_TOKEN?.trim();
    if (token && !/^[!-~]+$/.test(token)) {
      throw new WardgateError('invalid_config', 'HF_TOKEN holds a space or an unusual character. Copy it again.');
    }
    const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
    this.#authorization = token ? `Bearer ${token}` : login ? `Basic ${login}` : undefined;
    this.#origin = url.origin;
    this.#options = options;
    this.endpoint = url.origin + url.pathname.replace(/\/+$/, '');
    this.hasToken = Boolean(token);
  }

  /** Follows redirects, but for one that answers a HEAD with a file's checksum: the storage behind it has none. */
  async request(path: string, request: Request = {}): Promise<IncomingMessage> {
    let url = new URL(this.endpoint + path);
    for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
      const response = await this.#send(url, request);
      const { location, 'x-linked-size': size } = response.headers;
      if (!REDIRECTS.has(response.statusCode ?? 0) || !location || (request.method === 'HEAD' && size)) return response;
      response.destroy();
      const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
      if (next?.protocol !== 'https:' && next?.protocol !== url.protocol) {
        throw new WardgateError('download_failed', `${url.host} redirected to an insecure address. Check HF_ENDPOINT.`);
      }
      url = next;
    }
    throw new WardgateError('download_failed', `${this.endpoint} redirects without end. Check HF_ENDPOINT.`);
  }

  #send(url: URL, { method = 'GET', headers }: Request): Promise<IncomingMessage> {
    const { extraCa, timeoutMs = 60_000 } = this.#options;
    // Large files come from other hosts, which must never see the token.
    const authorization = url.origin === this.#origin ? this.#authorization : undefined;
    return new Promise((resolve, reject) => {
      const request = (url.protocol === 'https:' ? https : http).request(url, {
        ...connectionTo(url.origin, extraCa),
        method,
        timeout: timeoutMs,
        headers: {
          'user-agent': 'wardgate',
          'accept-encoding': 'identity',
          connection: 'close',
          ...headers,
          ...(authorization && { authorization }),
        },
      });
      request.on('timeout', () => request.destroy(Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' })));
      request.on('error', (error) => reject(unreachable(url, error)));
      request.on('response', resolve).end();
    });
  }
}

function unreachable(url: URL, cause: NodeJS.ErrnoException): WardgateError {
  const { code = 'no reply' } = cause;
  const mend = /CERT|SIGNATURE/.test(code)
    ? 'If a proxy inspects TLS, name its certificate in NODE_EXTRA_CA_CERTS or proxy.ca_file.'
    : 'Check the network, set HTTPS_PROXY or HF_ENDPOINT, or copy the model from a machine that has it.';
  const message = `Cannot reach ${url.host} (${code}). ${mend}`;
  if (['ECONNRESET', 'ETIMEDOUT', 'EPIPE'].includes(code)) return new Interruption(message, cause);
  return new WardgateError('download_failed', message, { cause });
}
