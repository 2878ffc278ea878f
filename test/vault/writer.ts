// A second process for the vault's tests: `writer.ts JOB OPTIONS_AS_JSON`.
import { loadSecret } from '../../src/vault/secret.js';
import { vaultSettings } from '../../src/vault/settings.js';
import { openVault } from '../../src/vault/vault.js';

const [job, input] = process.argv.slice(2);
const { cacheDir, secret, settings } = JSON.parse(input);
const ttl = 3600;

const jobs = {
  /** Appends until it is killed, and prints each record once it is acknowledged. */
  flood: (vault) =>
    Promise.all(
      Array.from({ length: 8 }, async (_, lane) => {
        for (let count = 0; ; count++) {
          await vault.append(`lane ${lane}`, `${count}`.padEnd(2000), { ttl, ifLength: count });
          console.log(`${lane} ${count}`);
        }
      }),
    ),
  /** Adds 40 records to one list, each holding the length that it read. */
  async count(vault) {
    for (let added = 0; added < 40; ) {
      const length = (await vault.read('counter', ttl))?.length ?? 0;
      if (await vault.append('counter', `${length}`, { ttl, ifLength: length })) added++;
    }
  },
  async overflow(vault) {
    await vault.append('key', 'before', { ttl });
    console.log(await vault.append('key', 'x'.repeat(8_000_000), { ttl }).catch((error) => error.code));
    await vault.append('key', 'after', { ttl });
  },
  async explain(vault) {
    await vault.read('key', ttl).catch((error) => console.log(error.message));
  },
  async secret() {
    console.log(`${await loadSecret({ configured: undefined, cacheDir, shared: false })}`);
  },
};

const vault = await openVault({
  settings: vaultSettings.parse(settings),
  cacheDir,
  secret: Buffer.from(secret),
  onError: () => {},
});
await jobs[job](vault);
await vault.close();
