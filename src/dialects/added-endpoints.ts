import type { Endpoint } from './dialect.js';

/** Marks endpoints that earlier versions refused, and that an operator may therefore have in `proxy.allow_paths`. */
export function unlessListed(endpoints: readonly Endpoint[]): Endpoint[] {
  return endpoints.map((endpoint) => ({ ...endpoint, yieldsToAllowPaths: true }));
}
