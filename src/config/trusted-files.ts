import { readFileSync } from 'node:fs';
import { type GlobOptions, globSync } from 'tinyglobby';
import { WardgateError } from '../errors.js';
import { decodeTextFile, describeFileError } from '../text-file.js';
import { resolvePath } from './paths.js';
import { policiesOf } from './policies.js';
import type { SettingsSource } from './read-settings.js';
import type { Settings } from './schema.js';
import { isTrustedList, parseTrustedList } from './trusted-list.js';

const FILE = 'file://';

/** Replaces each `file://` entry under `trusted` by the passages in the files that it names. */
export function readTrustedFiles(settings: Settings, folder: string, source: SettingsSource): void {
  for (const { path, policy } of policiesOf(settings)) {
    if (!policy?.trusted) continue;
    policy.trusted = policy.trusted.flatMap((entry, index) => {
      const glob = trustedGlob(entry, folder);
      if (!glob) return [entry];
      const fail = (message: string): never => source.fail([{ path: [...path, 'trusted', index], message }]);
      const files = globSync(glob.pattern, glob.options);
      if (files.length === 0) fail(`matches no file. A relative pattern starts at ${resolvePath(folder, '.')}.`);
      const passages = files.sort().flatMap((file) => readPassages(file, fail));
      // An empty list would take back what the levels before this one trust.
      return passages.length > 0 ? passages : [''];
    });
  }
}

/** How to find the files of an entry; undefined for one that is a passage itself. */
export function trustedGlob(entry: string, folder: string): { pattern: string; options: GlobOptions } | undefined {
  if (!entry.startsWith(FILE)) return undefined;
  const pattern = entry.slice(FILE.length);
  return {
    pattern: pattern.startsWith('~') ? resolvePath(folder, pattern) : pattern,
    options: { cwd: resolvePath(folder, '.'), absolute: true },
  };
}

function readPassages(file: string, fail: (message: string) => never): string[] {
  try {
    const text = decodeTextFile(readFileSync(file), file);
    return isTrustedList(file) ? parseTrustedList(text, file).passages : [text];
  } catch (error) {
    return fail(error instanceof WardgateError ? error.message : describeFileError(file, error));
  }
}
