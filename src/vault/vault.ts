import { join } from 'node:path';
import { WardgateError } from '../errors.js';
import { Keyring } from './keyring.js';
import { parseRedisUrl } from './redis-url.js';
import { SealedVault } from './sealed-vault.js';
import type { Store } from './store.js';
import type { Vault, VaultOptions } from './types.js';

/**
 * Opens the vault that the settings name. It rejects when the vault is seen to be written under another secret.
 * A server that cannot be reached is only reported to `onError`, and is used as soon as it answers.
 */
export async function openVault(options: VaultOptions): Promise<Vault> {
  const keyring = new Keyring(options.secret, options.settings);
  const vault = new SealedVault(await openStore(options, keyring.mark), keyring, options);
  try {
    await vault.read('start-up check', 1);
  } catch (error) {
    const mayPass = error instanceof WardgateError && error.retryAfter !== undefined;
    if (!mayPass) {
      await vault.close();
      throw error;
    }
  }
  return vault;
}

/** Each engine is imported on demand, so that neither costs the other's users any start-up time. */
async function openStore({ settings, cacheDir, onError }: VaultOptions, mark: string): Promise<Store> {
  if (settings.url === undefined) {
    const { EmbeddedStore } = await import('./embedded-store.js');
    const maxBytes = settings.max_size_mb * 2 ** 20;
    return new EmbeddedStore({ folder: join(cacheDir, 'vault'), mark, maxBytes, onError });
  }
  const address = parseRedisUrl(settings.url);
  if (!address) throw new WardgateError('invalid_config', 'vault.url must look like redis://host:6379.');
  const { RedisStore } = await import('./redis-store.js');
  return new RedisStore(address, mark, { settings, onError });
}
