import type { IncomingHttpHeaders } from 'node:http';
import { DIALECTS } from '../dialects/registry.js';

/**
 * Where the SDKs put an API key: the two headers that many APIs use, and then each API's own. A key may also be the
 * query parameter `key`. The vault finds a chain by the caller's credentials in this order, so it must not change.
 */
export const CREDENTIAL_HEADERS = [
  ...new Set(['authorization', 'x-api-key', ...DIALECTS.map(({ credentialHeader }) => credentialHeader)]),
];

export interface Credential {
  /** The header that holds it, or `key` for the query. */
  slot: string;
  value: string;
}

export function credentialsOf(headers: IncomingHttpHeaders, target: string): Credential[] {
  const credentials: Credential[] = [];
  for (const slot of [...CREDENTIAL_HEADERS, 'x-wardgate-key']) {
    const value = headers[slot];
    if (typeof value === 'string') credentials.push({ slot, value: value.replace(/^Bearer +/i, '') });
  }
  const query = target.indexOf('?');
  if (query < 0) return credentials;
  const values = new URLSearchParams(target.slice(query)).getAll('key');
  return [...credentials, ...values.map((value) => ({ slot: 'key', value }))];
}
