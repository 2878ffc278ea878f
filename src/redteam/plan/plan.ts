import { existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { explainIssues } from '../../config/explain.js';
import { type Config, configFrom } from '../../config/load.js';
import { resolvePath } from '../../config/paths.js';
import { isRecord } from '../../config/read-settings.js';
import { PLAN_KEYS, settingsSchema } from '../../config/schema.js';
import type { Variables } from '../../config/variables.js';
import { type KeyPath, YamlFile } from '../../config/yaml-file.js';
import { decodeTextFile, describeFileError } from '../../text-file.js';
import { findForeignKeys, intendedKey } from './foreign-keys.js';
import { type PlanSettings, planSchema } from './schema.js';

const OWN_KEYS = [...Object.keys(settingsSchema.shape), ...Object.keys(planSchema.shape), 'scope'];

/** A plan file: the gateway's settings, and the runner's beside them. */
export class Plan {
  readonly config: Config;
  readonly settings: PlanSettings;
  /** The keys that have no effect here. */
  readonly unused = new Set<string>();

  constructor(
    readonly path: string,
    readonly env: Variables,
  ) {
    const file = YamlFile.read(path);
    for (const key of Object.keys(file.data)) {
      // The gateway refuses a key that it does not know. Here only a slip is refused.
      if (PLAN_KEYS.includes(key) || key.startsWith('x-') || intendedKey(key, OWN_KEYS)) continue;
      this.unused.add(key);
      delete file.data[key];
    }
    this.config = configFrom(file, {}, env);
    const { source } = this.config;
    const data = withoutNulls(source.data) as Record<string, unknown>;
    const { unused, problems } = findForeignKeys(data);
    for (const key of Object.keys(data).filter((name) => !OWN_KEYS.includes(name) && !name.startsWith('x-'))) {
      const intended = intendedKey(key, OWN_KEYS);
      if (intended) problems.push({ path: [key], message: `is not a setting. Did you mean "${intended}"?` });
      else this.unused.add(key);
    }
    for (const key of unused) this.unused.add(key);
    const parsed = planSchema.safeParse(data);
    if (!parsed.success) problems.push(...explainIssues(planSchema, parsed.error.issues));
    this.settings = parsed.success && problems.length === 0 ? parsed.data : source.fail(problems);
  }

  fail(path: KeyPath, message: string): never {
    return this.config.source.fail([{ path, message }]);
  }

  /** A `file://` path starts at the plan, or else at the working folder. */
  locate(reference: string, fail: (message: string) => never): string {
    const written = reference.replace(/^file:\/\//, '');
    const found = [dirname(this.path), '.'].map((folder) => resolvePath(folder, written)).find(existsSync);
    return found ?? fail(`${written} is neither beside the plan nor in the working folder. Check the path.`);
  }

  readFile(reference: string, fail: (message: string) => never): { path: string; text: string } {
    const path = this.locate(reference, fail);
    let bytes: Buffer;
    try {
      bytes = readFileSync(path);
    } catch (error) {
      return fail(describeFileError(path, error));
    }
    return { path, text: decodeTextFile(bytes, path) };
  }
}

/** A key with nothing after it keeps its default. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(entries.map(([key, inner]) => [key, withoutNulls(inner)]));
}
