import { anthropic } from './anthropic/index.js';
import { bedrock } from './bedrock/index.js';
import type { Dialect, Endpoint, RequestLine } from './dialect.js';
import { gemini } from './gemini/index.js';
import { ollama } from './ollama/index.js';
import { azure, openai } from './openai/index.js';

/** Every LLM API. */
export const DIALECTS: readonly Dialect[] = [openai, azure, anthropic, gemini, ollama, bedrock];

export interface EndpointMatch {
  dialect: Dialect;
  endpoint: Endpoint;
  /** The model and the stored thing that the path names. */
  model?: string;
  id?: string;
}

/** Without a method, any will do. */
export function findEndpoint(method: string | undefined, path: string): EndpointMatch | undefined {
  for (const dialect of DIALECTS) {
    for (const endpoint of dialect.endpoints) {
      const match = method === undefined || endpoint.method === method ? endpoint.path.exec(path) : null;
      if (match) return { dialect, endpoint, ...match.groups };
    }
  }
  return undefined;
}

/** Whether a lenient server might take the path for that of an endpoint which is guarded here. */
export function resemblesEndpoint(method: string | undefined, path: string, listed: boolean): boolean {
  const trimmed = path.replace(/\/$/, '');
  return DIALECTS.flatMap(({ endpoints }) => endpoints).some(
    (endpoint) =>
      !(listed && endpoint.yieldsToAllowPaths) &&
      (method ?? endpoint.method) === endpoint.method &&
      new RegExp(endpoint.path, 'i').test(trimmed),
  );
}

export function dialectOf(api: string | undefined): Dialect | undefined {
  return DIALECTS.find((dialect) => dialect.api === api);
}

/** Whose request it is, for one that matches no endpoint. */
export function dialectClaiming(request: RequestLine): Dialect | undefined {
  const claiming = (strength: string): Dialect | undefined => DIALECTS.find(({ claim }) => claim(request) === strength);
  return claiming('strong') ?? claiming('weak');
}

/** The API that the URL of an endpoint tells, by its end. */
export function dialectOfUrl(url: string): Dialect | undefined {
  const matchedLength = ({ server }: Dialect): number => server.urlEnding.exec(url)?.[0].length ?? 0;
  const matching = DIALECTS.filter((dialect) => matchedLength(dialect) > 0);
  return matching.toSorted((a, b) => matchedLength(b) - matchedLength(a))[0];
}
