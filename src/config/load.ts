import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describeFileError } from '../text-file.js';
import { type Flags, overridesOf } from './overrides.js';
import { defaultCacheDir, resolvePath } from './paths.js';
import { SettingsSource } from './read-settings.js';
import type { Settings } from './schema.js';
import { readTrustedFiles } from './trusted-files.js';
import { readEnvironment, type Variables } from './variables.js';
import { YamlFile } from './yaml-file.js';

export interface Config {
  settings: Settings;
  cacheDir: string;
  /** WARDGATE_SECRET, where it is set. */
  secret: string | undefined;
  /** The contents of `proxy.ca_file`. */
  extraCa: string | undefined;
  source: SettingsSource;
}

const DEFAULT_FILE = 'wardgate.yaml';

/** Flags beat the environment, which beats the file. Throws `invalid_config` with the file, line and key. */
export function loadConfig(flags: Flags = {}, env: Variables = readEnvironment()): Config {
  const path = configPathOf(flags, env);
  return configFrom(path === undefined ? new YamlFile('settings', '') : YamlFile.read(path), flags, env);
}

export function configPathOf(flags: Flags, env: Variables = readEnvironment()): string | undefined {
  return flags.config ?? (env.WARDGATE_CONFIG || (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined));
}

export function configFrom(file: YamlFile, flags: Flags, env: Variables): Config {
  const source = new SettingsSource(file, overridesOf(flags, env), env);
  const settings = source.read();
  // A path in the file starts at the file, so that the working folder does not matter.
  const folder = dirname(file.name);
  for (const model of Object.values(settings.models.named)) model.path &&= resolvePath(folder, model.path);
  settings.audit.path &&= resolvePath(folder, settings.audit.path);
  readTrustedFiles(settings, folder, source);
  const cacheDir = resolvePath(
    source.overrideAt(['cache_dir']) ? '.' : folder,
    settings.cache_dir ?? defaultCacheDir(env),
  );
  const { ca_file } = settings.proxy;
  const extraCa = ca_file === undefined ? undefined : readCertificates(resolvePath(folder, ca_file), source);
  return { settings, cacheDir, secret: env.WARDGATE_SECRET, extraCa, source };
}

function readCertificates(path: string, source: SettingsSource): string {
  let message = `${path} holds no certificate. It must be PEM, with a BEGIN CERTIFICATE line.`;
  try {
    const pem = readFileSync(path, 'utf8');
    if (pem.includes('BEGIN CERTIFICATE')) return pem;
  } catch (error) {
    message = describeFileError(path, error);
  }
  return source.fail([{ path: ['proxy', 'ca_file'], message }]);
}
