import type { Config } from '../config/load.js';
import { checkModelNames } from '../config/model-names.js';
import type { Settings } from '../config/schema.js';
import { Documents } from '../content/documents/documents.js';
import { createDetector } from '../detect/detector.js';
import { createMasker } from '../mask/masker.js';
import { Chains } from '../pipeline/chains.js';
import { Contexts } from '../pipeline/contexts.js';
import type { PipelineResources } from '../pipeline/parts.js';
import { Pipeline } from '../pipeline/pipeline.js';
import { RelayedTexts } from '../pipeline/relayed-texts.js';
import { SelfTests } from '../pipeline/self-tests.js';
import { describeCause, type Logger } from '../telemetry/logger.js';
import { openTelemetry, type Telemetry } from '../telemetry/telemetry.js';
import { loadSecret } from '../vault/secret.js';
import { openVault } from '../vault/vault.js';
import { Maskers, type Masking } from './maskers.js';

/**
 * What is opened once and lasts for as long as the process: the models, the workers, the vault and the telemetry.
 * A setting that is read here needs a restart, and belongs in `restart-settings.ts`.
 */
export interface Resources extends Omit<PipelineResources, keyof Masking> {
  maskers: Maskers;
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
    const maskers = new Maskers(
      (rules) => {
        const masker = createMasker({ settings: rules, secret });
        return { masker, contexts: new Contexts(masker, vault, settings.cache_ttl) };
      },
      (error) => logger.error({ cause: describeCause(error) }, 'A masker that is no longer used could not be closed.'),
    );
    const documents = new Documents();
    const relayedTexts = new RelayedTexts(vault, settings.cache_ttl, shared);
    return {
      telemetry,
      documents,
      detector,
      selfTests: new SelfTests(detector),
      maskers,
      relayedTexts,
      chains: new Chains(vault, settings.vault.chain_ttl),
      async close() {
        await Promise.all([
          detector.close(),
          maskers.close(),
          documents.close(),
          relayedTexts.settled().then(() => vault.close()),
          telemetry.auditLog?.close(),
        ]);
      },
    };
  } catch (error) {
    await detector.close();
    throw error;
  }
}

/** A pipeline whose settings never change. Its masker is closed with the resources. */
export function fixedPipeline(resources: Resources, settings: Settings): Pipeline {
  return new Pipeline({ ...resources, ...resources.maskers.lease(settings.masking).masking }, settings);
}
