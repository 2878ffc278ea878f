import { APIS, type Api } from '../dialects/dialect.js';
import type { PolicyOverrides } from '../pipeline/policy.js';
import type { ProviderSettings } from './schema.js';

/** A server that the proxy forwards to. */
export interface Upstream {
  label: string;
  /** The first segment of paths that ask for it: a label that the operator wrote. */
  prefix?: string;
  api: Api;
  origin: string;
  checksSignatures: boolean;
  /** What comes before an API's own paths. */
  root: string;
  /** What stands for `/v1` in OpenAI's paths, as compatible servers put them anywhere. */
  v1Root: string;
  /** Headers and query parameters that replace the caller's credentials. */
  credentials: { headers: Record<string, string>; query: Record<string, string> };
  /** Headers and query parameters for where the caller sends none of the name. */
  defaults: { headers: Record<string, string>; query: Record<string, string> };
  /** Patterns for the only models that go here. */
  models?: string[];
  /** The model of the provider's red-team body, which is taken to live here. */
  exampleModel?: string;
  policy?: PolicyOverrides;
}

const OFFICIAL_HOSTS: Partial<Record<Api, string>> = {
  openai: 'https://api.openai.com',
  anthropic: 'https://api.anthropic.com',
  gemini: 'https://generativelanguage.googleapis.com',
  ollama: 'http://127.0.0.1:11434',
};

/** The end of an endpoint's URL, which tells its API. */
const ENDINGS: readonly [Api, RegExp][] = [
  ['azure', /\/openai\/(?:deployments\/.+|responses)$/],
  ['anthropic', /\/v1\/messages$/],
  ['gemini', /\/v1(?:alpha|beta1?)?\/.*(?:models|tunedModels)\/[^/]+:\w+$/],
  ['ollama', /\/api\/(?:chat|generate|embed)$/],
  ['openai', /\/(?:chat\/completions|completions|responses|embeddings|moderations)$/],
];

const CREDENTIAL_NAME = /auth|key|token|secret|cookie|credential|password|^sig|^code$/i;
const PROMPT_PLACEHOLDER = /\{\{\s*(?:prompt|messages|system_prompt)\b/;
const BODY_HEADERS = new Set(['content-type', 'content-length', 'host', 'accept', 'accept-encoding']);

export function officialUpstreams(): Upstream[] {
  return APIS.flatMap((api) => (OFFICIAL_HOSTS[api] ? [upstreamAt(api, new URL(OFFICIAL_HOSTS[api]))] : []));
}

/** Every API on one server. */
export function upstreamsAt(url: URL): Upstream[] {
  return APIS.map((api) => upstreamAt(api, url));
}

export function holdsCredential({ credentials }: Upstream): boolean {
  return Object.keys({ ...credentials.headers, ...credentials.query }).length > 0;
}

export function parseHttpUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

export interface ProviderReader {
  /** Fills the placeholders of the setting at `path`. */
  fill(template: string, path: string[]): string;
  fail(path: string[], message: string): never;
}

/** The upstream that a provider describes, or undefined for one that is only a red-team target. */
export function toUpstream(provider: ProviderSettings, reader: ProviderReader): Upstream | undefined {
  const { config } = provider;
  if ((provider.serve ?? config.serve) === false) return undefined;
  const ending = ENDINGS.find(([, pattern]) => pattern.test(config.url?.replace(/\/?(?:\?.*)?$/, '') ?? ''));
  const base = provider.base_url ?? config.base_url;
  const api = provider.api ?? config.api ?? ending?.[0] ?? (base ? apiOfHost(base) : undefined);
  if (!api) return base ? reader.fail(['api'], 'is missing, and base_url does not tell it') : undefined;

  const path = provider.base_url ? ['base_url'] : ['config', base ? 'base_url' : 'url'];
  const template = base ?? config.url ?? reader.fail(path, 'is missing: serving a provider needs url or base_url');
  const url = parseHttpUrl(reader.fill(template, path)) ?? reader.fail(path, 'must be an http or https URL');
  const endpoint = base || ending?.[0] !== api ? undefined : ending[1];
  const upstream = upstreamAt(api, url, endpoint);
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
    label: provider.label ?? api,
    prefix: provider.label && encodeURIComponent(provider.label),
    models: provider.models,
    exampleModel: typeof model === 'string' ? model : undefined,
    policy: provider.policy,
  };
}

function apiOfHost(base: string): Api | undefined {
  const origin = parseHttpUrl(base)?.origin;
  return APIS.find((api) => origin !== undefined && OFFICIAL_HOSTS[api] === origin);
}

/** `url` is a base URL, with or without its version, unless `endpoint` matches its end. */
function upstreamAt(api: Api, url: URL, endpoint?: RegExp): Upstream {
  const path = url.pathname.replace(/\/+$/, '');
  const base = endpoint ? path.replace(endpoint, '') : path;
  const root = endpoint ? base : base.replace(api === 'azure' ? /(?:\/openai)?(?:\/v1)?$/ : /\/v1(?:beta)?$/, '');
  const exact = api === 'openai' && (endpoint !== undefined || /\/v\d/.test(base));
  const upstream: Upstream = {
    label: api,
    api,
    origin: url.origin,
    checksSignatures: url.origin === OFFICIAL_HOSTS.anthropic,
    root,
    v1Root: exact ? base : `${root}/v1`,
    credentials: { headers: {}, query: {} },
    defaults: { headers: {}, query: {} },
  };
  for (const [name, value] of url.searchParams) {
    // `alt` picks Gemini's stream form, which is the caller's choice.
    if (name !== 'alt') addSetting(upstream, 'query', name, value);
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
