import type { IncomingHttpHeaders } from 'node:http';
import { DIALECTS } from '../dialects/registry.js';

/**
 * Where the SDKs put an API key: the two headers that many APIs use, and then each API's own. A key may also be the
 * query parameter `key`. The vault finds a chain by the caller's credentials in this order, so it must not change.
 */
export const CREDENTIAL_HEADERS = [
  ...new Set(['authorization', 'x-api-key', ...DIALECTS.map(({ credentialHeader }) => credentialHeader)]),
];

/** Of an AWS signature only the access key id stays the same from request to request. It may be a gateway key. */
const SIGNED_BY = /^AWS4-HMAC-SHA256 Credential=(\S+?)\/\d{8}\//;

/** What goes with an AWS signature, beside `authorization`. */
export const SIGNING_HEADERS = ['x-amz-date', 'x-amz-content-sha256', 'x-amz-security-token', 'x-amz-region-set'];

export function isSigned({ authorization }: IncomingHttpHeaders): boolean {
  return authorization?.startsWith('AWS4-') === true;
}

export interface Credential {
  /** The header that holds it, or `key` for the query. */
  slot: string;
  value: string;
}

export function credentialsOf(headers: IncomingHttpHeaders, target: string): Credential[] {
  const credentials: Credential[] = [];
  for (const slot of [...CREDENTIAL_HEADERS, 'x-wardgate-key']) {
    const value = headers[slot];
    if (typeof value === 'string')
      credentials.push({ slot, value: SIGNED_BY.exec(value)?.[1] ?? value.replace(/^Bearer +/i, '') });
  }
  const query = target.indexOf('?');
  if (query < 0) return credentials;
  const values = new URLSearchParams(target.slice(query)).getAll('key');
  return [...credentials, ...values.map((value) => ({ slot: 'key', value }))];
}
