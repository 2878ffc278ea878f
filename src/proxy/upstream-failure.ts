import { WardgateError } from '../errors.js';
import type { Upstream } from '../upstreams/upstreams.js';

const MENDS: Record<string, string> = {
  ECONNREFUSED: 'Check that it is running at the configured address.',
  ENOTFOUND: 'Check its host name, and HTTPS_PROXY if the network needs one.',
  EAI_AGAIN: 'Check its host name, and HTTPS_PROXY if the network needs one.',
};

/** Names the provider by its label: a URL may hold a key. */
export function upstreamFailure({ label }: Upstream, cause: unknown): WardgateError {
  if (cause instanceof WardgateError) return cause;
  const { code = 'no code' } = (cause ?? {}) as { code?: string };
  const mend = /CERT|SIGNATURE/.test(code)
    ? 'If it has a private CA, set proxy.ca_file.'
    : (MENDS[code] ?? 'Try again.');
  return new WardgateError('upstream_failed', `The connection to the upstream "${label}" failed (${code}). ${mend}`, {
    cause,
  });
}
