import { createDetector } from '../detect/detector.js';
import { readTraceSettings } from '../telemetry/trace-settings.js';
import { holdsCredential, type Upstream } from '../upstreams/upstreams.js';
import { loadSecret } from '../vault/secret.js';
import type { Config } from './load.js';
import { checkModelNames } from './model-names.js';
import { upstreamsOf } from './serving.js';

/** Throws what start-up would for these settings, and otherwise says what they amount to. It writes nothing. */
export async function checkConfig(config: Config, warn: (message: string) => void): Promise<string[]> {
  const { settings, cacheDir, secret, source } = config;
  const { server, guard, masking, vault, access } = settings;
  const upstreams = upstreamsOf(config);
  const shared = vault.url !== undefined;
  if (shared || secret !== undefined) await loadSecret({ configured: secret, cacheDir, shared });
  const detector = createDetector({ settings: settings.models, cacheDir, cacheTtl: settings.cache_ttl, warn });
  try {
    checkModelNames(config, detector);
  } finally {
    await detector.close();
  }
  const traces = readTraceSettings(source.env, warn);
  return [
    `${source.file.name}: valid`,
    `listens on ${server.host}:${server.port}, with ${access.keys.length} gateway keys`,
    `guard: ${guard.model}, threshold ${guard.threshold}, mode ${guard.mode}`,
    `masking: ${masking.enabled ? `preset ${masking.preset}` : 'off'}`,
    `vault: ${shared ? 'Redis or Valkey' : `embedded, in ${cacheDir}`}`,
    ...(traces ? [`traces: ${traces.protocol} to ${new URL(traces.url).origin}`] : []),
    ...(upstreams === 'echo' ? ['upstream: echo'] : upstreams.map(describe)),
  ];
}

function describe(upstream: Upstream): string {
  const { label, dialect, origin, root, v1Root } = upstream;
  const credential = holdsCredential(upstream) ? "the gateway's" : "the caller's";
  return `provider ${label}: ${dialect.api} API at ${origin}${dialect.server.movableV1 ? v1Root : root}, with ${credential} credential`;
}
