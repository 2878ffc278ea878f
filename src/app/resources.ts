import type { Config } from '../config/load.js';
import { checkModelNames } from '../config/model-names.js';
import { createDetector } from '../detect/detector.js';
import { createMasker } from '../mask/masker.js';
import { Chains } from '../pipeline/chains.js';
import { Contexts } from '../pipeline/contexts.js';
import type { PipelineResources } from '../pipeline/parts.js';
import { RelayedTexts } from '../pipeline/relayed-texts.js';
import { SelfTests } from '../pipeline/self-tests.js';
import type { Logger } from '../telemetry/logger.js';
import { openTelemetry, type Telemetry } from '../telemetry/telemetry.js';
import { loadSecret } from '../vault/secret.js';
import { openVault } from '../vault/vault.js';

/** What is opened once and lasts for as long as the process: the models, the workers, the vault and the telemetry. */
export interface Resources extends PipelineResources {
  telemetry: Telemetry;
  close(): Promise<void>;
}

export async function openResources(config: Config, logger: Logger): Promise<Resources> {
  const { settings, cacheDir } = config;
  const shared = settings.vault.url !== undefined;
  const secret = await loadSecret({ configured: config.secret, cacheDir, shared });
  const detector = createDetector({
    settings: settings.models,
    cacheDir,
    cacheTtl: settings.cache_ttl,
    warn: (message) => logger.warn(message),
  });
  try {
    checkModelNames(config, detector);
    const telemetry = await openTelemetry(settings.audit, logger);
    telemetry.metrics.watch(detector);
    const vault = await openVault({
      settings: settings.vault,
      cacheDir,
      secret,
      onError(message) {
        telemetry.metrics.vaultErrors.inc();
        logger.error(message);
      },
    });
    const masker = createMasker({ settings: settings.masking, secret });
    return {
      telemetry,
      detector,
      selfTests: new SelfTests(detector),
      masker,
      relayedTexts: new RelayedTexts(vault, settings.cache_ttl, shared),
      chains: new Chains(vault, settings.vault.chain_ttl),
      contexts: new Contexts(masker, vault, settings.cache_ttl),
      async close() {
        await Promise.all([detector.close(), masker.close(), vault.close(), telemetry.auditLog?.close()]);
      },
    };
  } catch (error) {
    await detector.close();
    throw error;
  }
}
