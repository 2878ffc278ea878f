import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { open } from 'lmdb';
import { onTestFinished } from 'vitest';
import { Keyring } from '../../src/vault/keyring.js';
import { vaultSettings } from '../../src/vault/settings.js';
import { openVault } from '../../src/vault/vault.js';
import { startRedis } from '../support/redis.js';

export const SECRET = 'a'.repeat(32);
export const OTHER_SECRET = 'b'.repeat(32);
export const HOUR = { ttl: 3600 };

export const idOf = (key) => new Keyring(Buffer.from(SECRET), vaultSettings.parse({})).idOf(key);
export const failure = (code, message) => ({
  code,
  status: 503,
  message: { asymmetricMatch: (text) => message.test(text) },
});

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'wardgate-vault-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A self-signed certificate for `name`, such as `DNS:localhost`, and the server options that use it on `port`. */
export function certificateFor(name) {
  const folder = temporaryFolder();
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=${name}`;
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const files = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-ca-cert-file', cert];
  return { cert, serverArgs: (port) => ['--tls-port', `${port}`, ...files, '--tls-auth-clients', 'no'] };
}

/** The arguments of each ACL SETUSER line in the manual. */
export function documentedUsers() {
  const manual = readFileSync(new URL('../../docs/vault.md', import.meta.url), 'utf8');
  const [server, sentinel] = [...manual.matchAll(/^ACL SETUSER (.*)$/gm)].map(([, rules]) => rules.split(' '));
  return { server, sentinel };
}

/** A place where vaults can be opened, in this process or another. All is cleaned up when the test ends. */
export function site(base) {
  const cacheDir = temporaryFolder();
  const errors = [];
  return {
    cacheDir,
    errors,
    async open({ secret = SECRET, ...settings } = {}) {
      const vault = await openVault({
        // The generous time-out keeps a busy machine from failing tests that are not about time-outs.
        settings: vaultSettings.parse({ timeout: 30, ...base, ...settings }),
        cacheDir,
        secret: Buffer.from(secret),
        onError: (message) => errors.push(message),
      });
      onTestFinished(() => vault.close());
      return vault;
    },
    /** Runs a job of writer.ts. `lines` fills with what it prints. */
    spawn(job, { settings = {}, env = {}, prefix = [] } = {}) {
      const input = JSON.stringify({ cacheDir, secret: SECRET, settings: { timeout: 30, ...base, ...settings } });
      const writer = fileURLToPath(new URL('writer.ts', import.meta.url));
      const [command, ...args] = [...prefix, process.execPath, '--import', 'tsx', writer, job, input];
      const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'ignore'] });
      onTestFinished(() => void child.kill('SIGKILL'));
      const lines = [];
      createInterface(child.stdout).on('line', (line) => lines.push(line));
      return { child, lines, exit: once(child, 'close').then(([code, signal]) => code ?? signal) };
    },
  };
}

export async function embeddedSite() {
  const place = site({});
  const folder = join(place.cacheDir, 'vault');
  async function inspect(name, encoding, use) {
    const root = open({ path: folder, overlappingSync: false });
    try {
      return await use(root.openDB(name, { encoding }));
    } finally {
      await root.close();
    }
  }
  return {
    ...place,
    inspect,
    dump: async () => readFileSync(join(folder, 'data.mdb')),
    getRecord: (key, position) => inspect('records', 'binary', (db) => db.get([idOf(key), position])),
    setRecord: (key, position, bytes) => inspect('records', 'binary', (db) => db.put([idOf(key), position], bytes)),
    setMark: (mark) => inspect('meta', 'json', (db) => db.put('summary', { ...db.get('summary'), mark })),
    expiry: (key) => inspect('heads', 'json', (db) => db.get(idOf(key)).expires),
  };
}

export async function redisSite(options) {
  const server = await startRedis(options);
  onTestFinished(() => server.close());
  return siteOn(server, { url: server.url });
}

/** A site whose keys all lie on `server`. */
export function siteOn(server, settings) {
  const name = (key) => `wardgate:vault:${idOf(key)}`;
  return {
    ...site(settings),
    server,
    async dump() {
      const keys = await server.command('KEYS', '*');
      const lists = keys.filter((key) => !key.includes(':owner')).map((key) => server.command('LRANGE', key, 0, -1));
      return Buffer.concat([...keys, ...(await Promise.all(lists)).flat()]);
    },
    getRecord: (key, position) => server.command('LINDEX', name(key), position),
    setRecord: (key, position, bytes) => server.command('LSET', name(key), position, bytes),
    setMark: (mark) => server.command('SET', 'wardgate:vault:owner', mark),
    expiry: (key) => server.command('PEXPIRETIME', name(key)),
  };
}
