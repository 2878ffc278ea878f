import { OPENAI_MOUNTS } from '../dialects/compatible.js';
import type { Dialect } from '../dialects/dialect.js';
import { openai } from '../dialects/openai/index.js';
import { WardgateError } from '../errors.js';
import { matchesPattern } from '../wildcard.js';
import type { Upstream } from './upstreams.js';

/** What a request says of where it should go. */
export interface Destination {
  dialect: Dialect;
  /** The provider that the path's prefix named. */
  named: Upstream | undefined;
  model: string | undefined;
}

export function speaks({ dialect: own }: Upstream, dialect: Dialect): boolean {
  return own === dialect || own.server.alsoSpeaks?.includes(dialect.api) === true;
}

/** Chooses from the operator's list alone. */
export function chooseUpstream({ dialect, named, model }: Destination, upstreams: readonly Upstream[]): Upstream {
  const mountsIt = named !== undefined && dialect === openai && named.dialect.api in OPENAI_MOUNTS;
  const able = (named ? [named] : upstreams).filter((upstream) => mountsIt || speaks(upstream, dialect));
  const native = able.filter((upstream) => named || upstream.dialect === dialect);
  const open = native.filter(({ models }) => !models);
  const upstream =
    model === undefined
      ? (open[0] ?? native[0])
      : (able.find(({ models }) => models?.some((pattern) => matchesPattern(pattern, model))) ??
        open.find(({ exampleModel }) => exampleModel === model) ??
        open[0]);
  if (upstream) return upstream;
  const message =
    native.length > 0
      ? "No provider serves this model. Add it to a provider's models."
      : `No provider speaks the ${dialect.api} API here. Add one under providers, or check the base URL.`;
  throw new WardgateError('not_found', message);
}
