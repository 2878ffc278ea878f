import type { Config } from '../config/load.js';
import { checkModelNames } from '../config/model-names.js';
import type { Settings } from '../config/schema.js';
import { createDetector } from '../detect/detector.js';
import type { Detector } from '../detect/types.js';
import { createMasker } from '../mask/masker.js';
import type { Masker } from '../mask/types.js';
import { Contexts } from '../pipeline/contexts.js';
import { Scorer } from '../pipeline/scorer.js';
import { attackScore } from '../pipeline/verdict.js';
import { AuditLog } from '../telemetry/audit-log.js';
import { RecentDecisions } from '../telemetry/decisions.js';
import type { Logger } from '../telemetry/logger.js';
import { Metrics } from '../telemetry/metrics.js';
import { loadSecret } from '../vault/secret.js';
import type { Vault } from '../vault/types.js';
import { openVault } from '../vault/vault.js';

/** The long-lived parts that the proxy and the guard API are built from. */
export interface Services {
  settings: Settings;
  logger: Logger;
  metrics: Metrics;
  recent: RecentDecisions;
  guard: Scorer;
  masker: Masker;
  vault: Vault;
  contexts: Contexts;
  audit: AuditLog | undefined;
  close(): Promise<void>;
}

export async function openServices(config: Config, logger: Logger): Promise<Services> {
  const { settings, cacheDir } = config;
  const metrics = new Metrics();
  const secret = await loadSecret({ configured: config.secret, cacheDir, shared: settings.vault.url !== undefined });
  const detector = createDetector({
    settings: settings.models,
    cacheDir,
    cacheTtl: settings.cache_ttl,
    warn: (message) => logger.warn(message),
  });
  try {
    checkModelNames(config, detector);
    const audit = await AuditLog.open(settings.audit, (message) => {
      metrics.auditErrors.inc();
      logger.error(message);
    });
    const vault = await openVault({
      settings: settings.vault,
      cacheDir,
      secret,
      onError(message) {
        metrics.vaultErrors.inc();
        logger.error(message);
      },
    });
    const masker = createMasker({ settings: settings.masking, secret });
    const guard = observedGuard(detector, settings, metrics);
    const close = async (): Promise<void> => {
      await Promise.all([detector.close(), masker.close(), vault.close(), audit?.close()]);
    };
    const contexts = new Contexts(masker, vault, settings.cache_ttl);
    return { settings, logger, metrics, recent: new RecentDecisions(), guard, masker, vault, contexts, audit, close };
  } catch (error) {
    await detector.close();
    throw error;
  }
}

function observedGuard(detector: Detector, settings: Settings, metrics: Metrics): Scorer {
  const guard = new Scorer(detector, settings.guard, {
    scored: (verdict, source) => metrics.scores.observe({ source }, attackScore(verdict.maxScores)),
    fellBack: (model) => metrics.fallbacks.inc({ model }),
  });
  metrics.watch(detector);
  metrics.gauge('ready', '1 once the default model has passed its self-test.', () => Number(guard.healthy));
  return guard;
}
