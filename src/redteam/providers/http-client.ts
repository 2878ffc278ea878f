import http, {
  type ClientRequest,
  type ClientRequestArgs,
  type IncomingHttpHeaders,
  type IncomingMessage,
} from 'node:http';
import https from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { TextDecoder } from 'node:util';
import { WardgateError } from '../../errors.js';
import { type Connection, connectionTo } from '../../net/agent.js';
import { decompressor } from '../../wire/compression.js';

export interface HttpRequest {
  method: string;
  origin: string;
  /** The path and query. */
  target: string;
  /** Sent in this order and case, with nothing added. */
  headers: [name: string, value: string][];
  body: string | undefined;
}

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  /** Seconds. */
  elapsed: number;
}

export interface ClientLimits {
  /** Seconds for one request, its whole reply included. */
  timeout: number;
  maxReplyBytes: number;
  extraCa?: string | undefined;
}

const MENDS: Record<string, string> = {
  ECONNREFUSED: 'Check that the server is running at that address.',
  ENOTFOUND: 'Check the host name, and HTTPS_PROXY if the network needs one.',
  EPROTO: 'If the server speaks plain HTTP, use an http URL or use_https: false.',
};

/** The request with this body, and with the Content-Length that belongs to it. */
export function withBody(request: HttpRequest, body: string | undefined): HttpRequest {
  const length = String(Buffer.byteLength(body ?? ''));
  const headers = request.headers.filter(([name]) => !/^(?:transfer-encoding|expect)$/i.test(name));
  const index = headers.findIndex(([name]) => name.toLowerCase() === 'content-length');
  if (index >= 0) headers[index] = [headers[index]?.[0] ?? '', length];
  else if (body !== undefined || request.method.startsWith('P')) headers.push(['Content-Length', length]);
  return { ...request, headers, body };
}

export function jsonRequest(url: URL, body: string, headers: HttpRequest['headers'] = []): HttpRequest {
  const all: HttpRequest['headers'] = [['Host', url.host], ['Content-Type', 'application/json'], ...headers];
  return withBody({ method: 'POST', origin: url.origin, target: url.pathname + url.search, headers: all, body }, body);
}

/** Sends single requests to one origin. It follows no redirect, so nothing goes to a host that was not named. */
export class HttpClient {
  private readonly url: URL;
  private readonly address: ClientRequestArgs;
  private readonly connection: Connection;
  private readonly open = new Set<(error: unknown) => void>();
  private closed = false;

  constructor(
    origin: string,
    private readonly limits: ClientLimits,
  ) {
    this.url = new URL(origin);
    this.address = urlToHttpOptions(this.url);
    this.connection = connectionTo(origin, limits.extraCa);
  }

  send(request: HttpRequest): Promise<HttpReply> {
    const { timeout, maxReplyBytes } = this.limits;
    const start = performance.now();
    return new Promise((resolve, reject) => {
      if (this.closed) throw stopped();
      const outgoing = this.start(request);
      const settle = (): boolean => {
        clearTimeout(timer);
        return this.open.delete(fail);
      };
      const fail = (error: unknown): void => {
        if (!settle()) return;
        reject(error instanceof WardgateError ? error : this.connectionFailure(error));
        outgoing.destroy();
      };
      const timer = setTimeout(() => {
        fail(new WardgateError('upstream_timeout', `The request timed out after ${timeout} s. Raise timeout.`));
      }, timeout * 1000);
      this.open.add(fail);
      outgoing.on('error', fail).on('response', (reply) => {
        readBody(reply, maxReplyBytes, fail, (text) => {
          settle();
          const elapsed = (performance.now() - start) / 1000;
          resolve({ status: reply.statusCode ?? 0, headers: reply.headers, text, elapsed });
        });
      });
      outgoing.end(request.body);
    });
  }

  /** Fails the requests under way, and any later one. */
  close(): void {
    this.closed = true;
    for (const fail of this.open) fail(stopped());
    this.connection.agent.destroy();
  }

  private start({ method, target, headers }: HttpRequest): ClientRequest {
    const { agent, ca } = this.connection;
    const { protocol, hostname: host, port } = this.address;
    const options = { agent, ca, host, port, method, path: target, setHost: false };
    const outgoing = (protocol === 'https:' ? https : http).request(options);
    // This keeps Node from adding a Connection header of its own.
    outgoing.removeHeader('connection');
    for (const [name, value] of headers) outgoing.appendHeader(name, value);
    return outgoing;
  }

  private connectionFailure(cause: unknown): WardgateError {
    const { code = 'no code' } = (cause ?? {}) as { code?: string };
    const mend = /CERT|SIGNATURE/.test(code) ? 'If it has a private CA, set proxy.ca_file.' : (MENDS[code] ?? '');
    const message = `The connection to ${this.url.host} failed (${code}). ${mend}`.trim();
    return new WardgateError('upstream_failed', message, { cause });
  }
}

function stopped(): WardgateError {
  return new WardgateError('client_closed', 'The run was stopped.');
}

function readBody(
  reply: IncomingMessage,
  limit: number,
  fail: (error: unknown) => void,
  done: (text: string) => void,
): void {
  reply.on('error', fail);
  const inflater =
    reply.headers['content-length'] === '0' ? undefined : decompressor(reply.headers['content-encoding']);
  if (inflater === 'unknown') {
    const message = 'The reply has a Content-Encoding other than gzip, deflate or br. Take it out of Accept-Encoding.';
    fail(new WardgateError('unsupported_encoding', message));
    return;
  }
  const body = inflater ? reply.pipe(inflater).on('error', fail) : reply;
  const chunks: Buffer[] = [];
  let size = 0;
  body.on('data', (chunk: Buffer) => {
    size += chunk.length;
    chunks.push(chunk);
    if (size <= limit) return;
    fail(
      new WardgateError('body_too_large', `The reply is larger than ${limit} bytes. Raise redteam.max_reply_bytes.`),
    );
    body.destroy();
  });
  body.on('end', () => done(decode(Buffer.concat(chunks), reply.headers['content-type'])));
}

function decode(bytes: Buffer, contentType = ''): string {
  const charset = /charset="?(?!utf-?8)([\w-]+)/i.exec(contentType)?.[1];
  try {
    if (charset) return new TextDecoder(charset).decode(bytes);
  } catch {
    // An unknown charset is most often a misspelt UTF-8.
  }
  return bytes.toString().replace(/^\ufeff/, '');
}
