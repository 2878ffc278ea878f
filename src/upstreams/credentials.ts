import type { IncomingHttpHeaders } from 'node:http';

/** Where the SDKs put an API key. Gemini's may also be the query parameter `key`. */
export const CREDENTIAL_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'] as const;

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
