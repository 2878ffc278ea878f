import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/load.js';
import { isRecord } from '../config/read-settings.js';

/** What the listener and the lasting resources were opened with, by the names that the operator knows. */
function fixedAtStart({ settings, cacheDir, secret, source }: Config): Record<string, unknown> {
  const { server, cache_ttl, models, vault, audit } = settings;
  return {
    server: { host: server.host, port: server.port },
    cache_dir: cacheDir,
    cache_ttl,
    models,
    vault,
    audit,
    WARDGATE_SECRET: secret,
    ...Object.fromEntries(Object.entries(source.env).filter(([name]) => name.startsWith('OTEL_'))),
  };
}

/** Names alone, since the values may be secrets. */
export function needingRestart(started: Config, loaded: Config): string[] {
  return differences(fixedAtStart(started), fixedAtStart(loaded), []);
}

/**
 * `loaded` with the old value of each setting that needs a restart, so that checks see what really holds. A file that
 * moves to loopback and drops its keys must not open up a gateway that still listens everywhere.
 */
export function keepFixedSettings(started: Config, loaded: Config): Config {
  const { server, cache_dir, cache_ttl, models, vault, audit } = started.settings;
  const settings = {
    ...loaded.settings,
    server: { ...loaded.settings.server, host: server.host, port: server.port },
    cache_dir,
    cache_ttl,
    models,
    vault,
    audit,
  };
  return { ...loaded, settings, cacheDir: started.cacheDir, secret: started.secret };
}

function differences(before: unknown, after: unknown, path: string[]): string[] {
  if (!isRecord(before) || !isRecord(after)) return isDeepStrictEqual(before, after) ? [] : [path.join('.')];
  return Object.keys({ ...before, ...after }).flatMap((key) => differences(before[key], after[key], [...path, key]));
}
