import { bedrock } from '../../dialects/bedrock/index.js';
import { findCompatible, vendorOf } from '../../dialects/compatible.js';
import type { Dialect, RequestLine } from '../../dialects/dialect.js';
import { azure, openai } from '../../dialects/openai/index.js';
import { DIALECTS, dialectClaiming, type EndpointMatch, findEndpoint } from '../../dialects/registry.js';
import type { Snapshot } from '../../http/snapshot.js';
import { sendsKeyToOfficialHost, upstreamsUnder } from '../../upstreams/mounts.js';
import type { Upstream } from '../../upstreams/upstreams.js';
import { matchesPattern } from '../../wildcard.js';
import type { Admitted } from '../exchange.js';

/** What a request's path asks for. */
export interface ResolvedPath extends Pick<Admitted, 'path' | 'mount' | 'named' | 'upstreams' | 'listed'> {
  match: EndpointMatch | undefined;
  dialect: Dialect | undefined;
  /** It is listed or a file API's, so it needs no endpoint. */
  letIn: boolean;
}

export function resolvePath(
  method: string,
  request: RequestLine,
  { upstreams, settings }: Snapshot,
  filePaths: readonly string[] = [],
): ResolvedPath {
  const vendor = vendorOf(request.headers, request.query);
  const { named, path } = takePrefix(request, vendor, upstreams);
  const listed = settings.proxy.allow_paths.some((pattern) => matchesPattern(pattern, path));
  const letIn = listed || filePaths.includes(path);
  const found = findEndpoint(method, path);
  const match = letIn && found?.endpoint.yieldsToAllowPaths ? undefined : found;
  const claimed = dialectClaiming({ ...request, path });
  // A listed path of Bedrock's may be served by a provider of any API.
  const unclaimed =
    letIn &&
    claimed === bedrock &&
    (named ? named.dialect !== bedrock : !upstreams.some((one) => one.dialect === bedrock));
  const dialect = match?.dialect ?? (unclaimed ? undefined : claimed) ?? named?.dialect;
  const asWritten = { path, mount: undefined, named, upstreams, match, dialect, listed, letIn };
  const reachable = named ? [named] : upstreams;
  const sharesAzurePath = dialect === azure && path.startsWith('/openai/v1/');
  if (sharesAzurePath && isForAzure(vendor, reachable)) return asWritten;
  if (match ? !sharesAzurePath : letIn) return asWritten;

  const roots = reachable.filter((upstream) => upstream.dialect === openai).map(({ v1Root }) => v1Root);
  const compatible = findCompatible(method, path, roots);
  if (!compatible) return asWritten;
  const providers = named ? { named, upstreams } : upstreamsUnder(compatible.mount, vendor, upstreams);
  return { ...asWritten, ...compatible, ...providers, dialect: openai };
}

/** With a bearer token Azure's clients bear no mark, so an Azure provider takes whatever is not plainly another's. */
function isForAzure(vendor: string | undefined, reachable: readonly Upstream[]): boolean {
  return vendor === 'azure' || (vendor === undefined && reachable.some(({ dialect }) => dialect === azure));
}

/** A first segment that is a provider's label asks for that provider. */
function takePrefix(
  request: RequestLine,
  vendor: string | undefined,
  upstreams: readonly Upstream[],
): { named?: Upstream; path: string } {
  const [, first, rest = ''] = /^\/([^/]+)(\/.*)$/s.exec(request.path) ?? [];
  const named = upstreams.find(({ prefix }) => prefix !== undefined && prefix === first);
  if (!named) return { path: request.path };
  const repeated = rest.startsWith(`/${first}/`);
  // Groq's own paths begin like the prefix of a provider labelled `openai`.
  const foreignKey = first === 'openai' && vendor !== undefined && sendsKeyToOfficialHost(named);
  const isPrefix = repeated || !(foreignKey || DIALECTS.some(({ ownsFirstSegment }) => ownsFirstSegment?.(request)));
  return isPrefix ? { named, path: rest } : { path: request.path };
}
