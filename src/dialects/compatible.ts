import type { IncomingHttpHeaders } from 'node:http';
import type { Dialect } from './dialect.js';
import { errorBody } from './openai/errors.js';
import { openai } from './openai/index.js';
import { type EndpointMatch, findEndpoint } from './registry.js';

/** A path of OpenAI's API, as the client of a compatible server writes it. */
export interface CompatiblePath {
  /** What stands in place of `/v1`, such as `/api/v1`. It may be empty. */
  mount: string;
  /** The same path under `/v1`. */
  path: string;
  /** Undefined for the list of models. */
  match: EndpointMatch | undefined;
}

/** Where the servers of other APIs also serve OpenAI's. */
export const OPENAI_MOUNTS: Readonly<Record<string, string>> = { gemini: '/v1beta/openai', bedrock: '/openai/v1' };

const WORDS = '(?:/(?:api|openai|inference|compat|compatibility|compatible-mode|paas|engines|serving-endpoints))*';
/** Not every prefix will do: a mistyped label must not send a request to another provider. */
const COMMON_MOUNT = new RegExp(`^${WORDS}(?:/v\\d[a-z\\d]*)?${WORDS}$`);
/** Other APIs have paths of the same names under these. */
const SHARED_VERSION = /^\/v1\w*$/;
const MODELS = /^\/v1\/models(?:\/|$)/;
const MOST_MOUNT_SEGMENTS = 8;

/** Reads a path as one of OpenAI's under a common mount, or under the end of one of the providers' `roots`. */
export function findCompatible(
  method: string | undefined,
  whole: string,
  roots: readonly string[],
): CompatiblePath | undefined {
  const segments = whole.split('/', MOST_MOUNT_SEGMENTS + 1);
  for (let count = 1; count <= segments.length; count++) {
    const mount = segments.slice(0, count).join('/');
    if (SHARED_VERSION.test(mount) || !(COMMON_MOUNT.test(mount) || roots.some((root) => root.endsWith(mount))))
      continue;
    const path = `/v1${whole.slice(mount.length)}`;
    const match = findEndpoint(method, path);
    if (match?.dialect === openai || (!match && method === 'GET' && MODELS.test(path))) return { mount, path, match };
  }
  return undefined;
}

/** OpenRouter's client shows an error's message only if its code is the status. Ours then goes in `metadata`. */
export function errorBodyOfClient(headers: IncomingHttpHeaders): Dialect['errorBody'] | undefined {
  if (!headers['user-agent']?.includes('@openrouter/sdk')) return undefined;
  return (error) => ({ error: { ...errorBody(error).error, code: error.status, metadata: { code: error.code } } });
}

/** Azure, Groq and Bedrock all serve `/openai/v1`. Says whose client this is, where its headers tell. */
export function vendorOf(headers: IncomingHttpHeaders, query: string): 'azure' | 'groq' | 'bedrock' | undefined {
  const { authorization = '', 'user-agent': agent = '' } = headers;
  if (headers['api-key'] || query.includes('api-version=')) return 'azure';
  if (/^Bearer +gsk_/i.test(authorization) || /^(?:Async)?Groq\//.test(agent)) return 'groq';
  return /^(?:AWS4-|Bearer +(?:ABSK|bedrock-api-key-))/i.test(authorization) ? 'bedrock' : undefined;
}
