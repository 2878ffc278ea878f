import { isLoopback } from '../net/loopback.js';
import { holdsCredential, officialUpstreams, toUpstream, type Upstream, upstreamsAt } from '../upstreams/upstreams.js';
import type { Config } from './load.js';
import { isRecord, unsetVariable } from './read-settings.js';
import { fillVariables, type Variables } from './variables.js';

/** First segments of the gateway's own paths, which a provider's prefix would hide. */
const RESERVED_LABEL = /^(?:v\d\w*|api|upload|evaluate|hask|dehask|docs|health|metrics|console)$/;

/** Where `serve` forwards to. `echo` is a server that the gateway starts for itself. */
export function upstreamsOf(config: Config): Upstream[] | 'echo' {
  const { settings, source } = config;
  const { upstream } = settings.proxy;
  if (upstream === 'echo') return upstream;
  const served = upstream ? upstreamsAt(new URL(upstream)) : configuredUpstreams(config);
  const open = settings.access.keys.length === 0 && !settings.access.allow_open && !isLoopback(settings.server.host);
  if (open && served.some(holdsCredential)) {
    const message =
      "is not loopback, and the gateway holds a provider's credential that anyone who reaches it could use. " +
      'Add access.keys, or set access.allow_open: true.';
    source.fail([{ path: ['server', 'host'], message }]);
  }
  return served.length > 0 ? served : officialUpstreams();
}

function configuredUpstreams({ settings, source }: Config): Upstream[] {
  const [environment] = Array.isArray(source.data.environments) ? source.data.environments : [];
  const vars = (isRecord(environment) && isRecord(environment.vars) ? environment.vars : {}) as Variables;
  const labels = new Set<string>();
  return settings.providers.flatMap((provider, index) => {
    const fail = (path: string[], message: string): never =>
      source.fail([{ path: ['providers', index, ...path], message }]);
    const fill = (template: string, path: string[]): string =>
      fillVariables(template, vars, source.env, (name) => fail(path, unsetVariable(name)));
    const upstream = toUpstream(provider, { fill, fail, env: source.env });
    if (!upstream) return [];
    if (provider.label && (labels.has(provider.label) || RESERVED_LABEL.test(provider.label))) {
      fail(['label'], 'is already the start of another path. Choose another label.');
    }
    const label = labels.has(upstream.label) ? `${upstream.label}-${index + 1}` : upstream.label;
    labels.add(label);
    return [{ ...upstream, label }];
  });
}
