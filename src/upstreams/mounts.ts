import { OPENAI_MOUNTS } from '../dialects/compatible.js';
import { openai } from '../dialects/openai/index.js';
import { speaks } from './choose.js';
import { holdsCredential, type Upstream } from './upstreams.js';

/** Whether the caller's own key would go on to the official host of the upstream's API. */
export function sendsKeyToOfficialHost(upstream: Upstream): boolean {
  return upstream.origin === upstream.dialect.server.officialOrigin && !holdsCredential(upstream);
}

/**
 * The providers that may take a request for OpenAI's API under another `mount`. Its key is some other vendor's, so
 * OpenAI's own host is not among them. `named` is set where the mount stands for one provider, as a label would.
 */
export function upstreamsUnder(
  mount: string,
  vendor: string | undefined,
  all: readonly Upstream[],
): { upstreams: Upstream[]; named?: Upstream } {
  const native = all.filter((upstream) => upstream.dialect === openai && !sendsKeyToOfficialHost(upstream));
  const mounted = mount === '' ? [] : native.filter(({ v1Root }) => v1Root.endsWith(mount));
  const host = all.find(
    ({ dialect, origin, root }) =>
      OPENAI_MOUNTS[dialect.api] === mount &&
      (vendor ?? dialect.api) === dialect.api &&
      !native.some((same) => same.origin === origin && same.root === root),
  );
  if (host && (vendor !== undefined || mounted.length === 0)) return { upstreams: [host], named: host };
  const byMount = mounted.length > 0 ? mounted : native;
  const byModel = (upstream: Upstream): boolean =>
    upstream.models !== undefined &&
    (upstream.dialect === openai ? native.includes(upstream) : speaks(upstream, openai));
  return { upstreams: all.filter((upstream) => byMount.includes(upstream) || byModel(upstream)) };
}

/** What stands for `/v1` at the upstream, for a caller that wrote `mount` there. */
export function v1RootFor(upstream: Upstream, mount: string | undefined): string {
  const { dialect, root, v1Root, statesV1Root } = upstream;
  const own = OPENAI_MOUNTS[dialect.api];
  if (own !== undefined) return root + own;
  if (mount === undefined || dialect !== openai || upstream.origin === openai.server.officialOrigin) return v1Root;
  // A base URL may hold all of the mount, its beginning or none of it.
  const base = statesV1Root ? v1Root : root;
  const segments = mount.split('/');
  for (let count = segments.length; count > 1; count--) {
    const shared = segments.slice(0, count).join('/');
    if (base.endsWith(shared)) return base + mount.slice(shared.length);
  }
  return statesV1Root ? v1Root : root + mount;
}
