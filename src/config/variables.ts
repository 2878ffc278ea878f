import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { decodeTextFile } from '../text-file.js';

export type Variables = Record<string, string | undefined>;

export const ENV_FILE = '.env';

const ENV_PLACEHOLDER = /\{\{\s*env\.(\w+)\s*\}\}/g;
const ANY_PLACEHOLDER = /\{\{\s*(env\.)?(\w+)\s*\}\}/g;

/** The environment, over the `.env` file of the working folder. */
export function readEnvironment(): Variables {
  const file = existsSync(ENV_FILE) ? parseEnv(decodeTextFile(readFileSync(ENV_FILE), ENV_FILE)) : {};
  return { ...file, ...process.env };
}

/** Fills `{{env.NAME}}`. `missing` is called for a name that is not set. */
export function fillEnv(text: string, env: Variables, missing: (name: string) => string): string {
  return text.replace(ENV_PLACEHOLDER, (_, name: string) => env[name] || missing(name));
}

/** Fills `{{env.NAME}}`, and `{{NAME}}` from `vars` or else the environment. */
export function fillVariables(
  text: string,
  vars: Variables,
  env: Variables,
  missing: (name: string) => string,
): string {
  return text.replace(ANY_PLACEHOLDER, (_, fromEnv: string | undefined, name: string) => {
    const value = fromEnv || !Object.hasOwn(vars, name) ? undefined : vars[name];
    return value === undefined ? env[name] || missing(name) : fillEnv(String(value), env, missing);
  });
}
