import { Agent, request } from 'node:http';

export interface Exchange {
  /** 0 when the connection broke or the client left. */
  status: number;
  text: string;
  /** Wardgate cut a passage out of the prompt. */
  wasCut: boolean;
  firstByteMs: number;
  ms: number;
}

export interface PostOptions {
  path?: string;
  headers?: Record<string, string>;
  /** The client leaves after this long. */
  leaveAfterMs?: number;
  /** The client leaves when this is aborted. */
  signal?: AbortSignal;
}

const agent = new Agent({ keepAlive: true, timeout: 3000 });

export function post(
  url: string,
  body: string | Buffer,
  { path = '/v1/chat/completions', headers, leaveAfterMs, signal: leave }: PostOptions = {},
): Promise<Exchange> {
  const start = performance.now();
  return new Promise((resolve) => {
    let text = '';
    let wasCut = false;
    let firstByteMs = Number.NaN;
    const finish = (status: number): void =>
      resolve({ status, text, wasCut, firstByteMs, ms: performance.now() - start });
    const allHeaders = { 'content-type': 'application/json', authorization: 'Bearer bench', ...headers };
    const signal = leaveAfterMs === undefined ? leave : AbortSignal.timeout(leaveAfterMs);
    const sent = request(url + path, { method: 'POST', agent, headers: allHeaders, signal }, (response) => {
      wasCut = response.headers['x-wardgate-decision'] === 'sanitized';
      response.setEncoding('utf8').on('data', (chunk: string) => {
        if (text === '') firstByteMs = performance.now() - start;
        text += chunk;
      });
      response.on('end', () => finish(response.statusCode ?? 0)).on('error', () => finish(0));
    });
    sent.on('error', () => finish(0)).end(body);
  });
}

/** The answer in a whole or streamed reply, and the code of its error, if it has one. */
export function answerOf(text: string): { content: string; error?: string } {
  const bodies = text.startsWith('data:')
    ? Array.from(text.matchAll(/^data: (\{.*\})\n/gm), ([, data]) => data)
    : [text];
  const events = bodies.map((body) => JSON.parse(body || '{}'));
  const content = events.map(({ choices }) => (choices?.[0].delta ?? choices?.[0].message)?.content ?? '').join('');
  return { content, error: events.at(-1)?.error?.code };
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN;
}
