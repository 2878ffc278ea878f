import type { Dialect } from '../dialects/dialect.js';
import { DIALECTS, dialectOf, dialectOfUrl } from '../dialects/registry.js';
import type { PolicyOverrides } from '../pipeline/policy.js';
import { type AwsSigner, createSigner } from './aws.js';
import type { ProviderSettings } from './schema.js';

/** A server that the proxy forwards to. */
export interface Upstream {
  label: string;
  /** The first segment of paths that ask for it: a label that the operator wrote. */
  prefix?: string;
  dialect: Dialect;
  origin: string;
  checksSignatures: boolean;
  /** What comes before an API's own paths. */
  root: string;
  /** What stands for `/v1` in the paths of an API whose compatible servers put anything there. */
  v1Root: string;
  /** The provider's URL says so. Otherwise `/v1` is only taken for granted. */
  statesV1Root: boolean;
  /** Headers and query parameters that replace the caller's credentials. */
  credentials: { headers: Record<string, string>; query: Record<string, string> };
  /** Headers and query parameters for where the caller sends none of the name. */
  defaults: { headers: Record<string, string>; query: Record<string, string> };
  /** Set where the gateway holds AWS credentials for it. */
  signer?: AwsSigner;
  /** Patterns for the only models that go here. */
  models?: string[];
  /** The model of the provider's red-team body, which is taken to live here. */
  exampleModel?: string;
  policy?: PolicyOverrides;
}

const BASE_URL_ENDING = /\/v1(?:beta)?$/;
const CALLER_PARAMETERS = DIALECTS.flatMap(({ server }) => server.callerParameters ?? []);
const CREDENTIAL_NAME = /auth|key|token|secret|cookie|credential|password|^sig|^code$/i;
const PROMPT_PLACEHOLDER = /\{\{\s*(?:prompt|messages|system_prompt)\b/;
const BODY_HEADERS = new Set(['content-type', 'content-length', 'host', 'accept', 'accept-encoding']);

export function officialUpstreams(): Upstream[] {
  return DIALECTS.flatMap((dialect) => {
    const origin = dialect.server.officialOrigin;
    return origin ? [upstreamAt(dialect, new URL(origin))] : [];
  });
}

/** Every API on one server. */
export function upstreamsAt(url: URL): Upstream[] {
  return DIALECTS.map((dialect) => upstreamAt(dialect, url));
}

export function holdsCredential({ credentials, signer }: Upstream): boolean {
  return signer !== undefined || Object.keys({ ...credentials.headers, ...credentials.query }).length > 0;
}

export function parseHttpUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

export interface ProviderReader {
  env: Readonly<Record<string, string | undefined>>;
  /** Fills the placeholders of the setting at `path`. */
  fill(template: string, path: string[]): string;
  fail(path: string[], message: string): never;
}

/** The upstream that a provider describes, or undefined for one that is only a red-team target. */
export function toUpstream(provider: ProviderSettings, reader: ProviderReader): Upstream | undefined {
  const { config } = provider;
  if ((provider.serve ?? config.serve) === false) return undefined;
  const told = dialectOfUrl(config.url?.replace(/\/?(?:\?.*)?$/, '') ?? '');
  const base = provider.base_url ?? config.base_url;
  const dialect = dialectOf(provider.api ?? config.api) ?? told ?? (base ? dialectOfHost(base) : undefined);
  if (!dialect) return base ? reader.fail(['api'], 'is missing, and base_url does not tell it') : undefined;

  const path = provider.base_url ? ['base_url'] : ['config', base ? 'base_url' : 'url'];
  const template = base ?? config.url ?? reader.fail(path, 'is missing: serving a provider needs url or base_url');
  const url = parseHttpUrl(reader.fill(template, path)) ?? reader.fail(path, 'must be an http or https URL');
  const endpoint = base || told !== dialect ? undefined : dialect.server.urlEnding;
  const upstream = upstreamAt(dialect, url, endpoint);
  for (const [kind, key] of [
    ['headers', 'headers'],
    ['query', 'queryParams'],
  ] as const) {
    for (const [name, value] of Object.entries(config[key] ?? {})) {
      if (PROMPT_PLACEHOLDER.test(String(value)) || (kind === 'headers' && BODY_HEADERS.has(name.toLowerCase())))
        continue;
      const filled = reader.fill(String(value), ['config', key, name]).trim();
      if (kind === 'headers' && (/[^\t -~]/.test(filled) || /[^\w.-]/.test(name))) {
        reader.fail(['config', key, name], 'has a character that a header cannot hold');
      }
      addSetting(upstream, kind, name, filled);
    }
  }
  const model = (config.body as { model?: unknown } | null | undefined)?.model;
  return {
    ...upstream,
    label: provider.label ?? dialect.api,
    prefix: provider.label && encodeURIComponent(provider.label),
    signer: provider.aws && createSigner(provider.aws, url, reader),
    models: provider.models,
    exampleModel: typeof model === 'string' ? model : undefined,
    policy: provider.policy,
  };
}

function dialectOfHost(base: string): Dialect | undefined {
  const url = parseHttpUrl(base);
  return (
    url &&
    DIALECTS.find(({ server }) => server.officialOrigin === url.origin || server.officialHosts?.test(url.hostname))
  );
}

/** `url` is a base URL, with or without its version, unless `endpoint` matches its end. */
function upstreamAt(dialect: Dialect, url: URL, endpoint?: RegExp): Upstream {
  const { api, server } = dialect;
  const path = url.pathname.replace(/\/+$/, '');
  const base = endpoint ? path.replace(endpoint, '') : path;
  const root = endpoint ? base : base.replace(server.baseUrlEnding ?? BASE_URL_ENDING, '');
  const exact = server.movableV1 && (endpoint !== undefined || /\/v\d/.test(base));
  const upstream: Upstream = {
    label: api,
    dialect,
    origin: url.origin,
    checksSignatures: server.checksSignatures === true && url.origin === server.officialOrigin,
    root,
    v1Root: exact ? base : `${root}/v1`,
    statesV1Root: exact === true,
    credentials: { headers: {}, query: {} },
    defaults: { headers: {}, query: {} },
  };
  for (const [name, value] of url.searchParams) {
    if (!CALLER_PARAMETERS.includes(name)) addSetting(upstream, 'query', name, value);
  }
  if (url.username || url.password) {
    const login = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
    addSetting(upstream, 'headers', 'authorization', `Basic ${Buffer.from(login).toString('base64')}`);
  }
  return upstream;
}

function addSetting(upstream: Upstream, kind: 'headers' | 'query', name: string, value: string): void {
  const group = CREDENTIAL_NAME.test(name) ? upstream.credentials : upstream.defaults;
  group[kind][kind === 'headers' ? name.toLowerCase() : name] = value;
}
