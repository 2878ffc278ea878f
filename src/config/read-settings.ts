import { WardgateError } from '../errors.js';
import { explainIssues, jsonSchemaOf, type Problem, schemaAt } from './explain.js';
import type { Override } from './overrides.js';
import { PLAN_KEYS, type Settings, settingsSchema } from './schema.js';
import { fillEnv, type Variables } from './variables.js';
import { formatPath, type KeyPath, type YamlFile } from './yaml-file.js';

type Section = Record<string, unknown>;

export function isRecord(value: unknown): value is Section {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The settings of a file with the overrides on top, which knows where each of them came from. */
export class SettingsSource {
  /** The file's top level. A red-team plan may keep its keys under `scope`. */
  readonly data: Section;
  private readonly scoped: Section;

  constructor(
    readonly file: YamlFile,
    private readonly overrides: readonly Override[],
    readonly env: Variables,
  ) {
    const { scope, ...rest } = file.data;
    this.scoped = isRecord(scope) ? scope : {};
    this.data = { ...this.scoped, ...rest };
  }

  read(): Settings {
    const problems: Problem[] = [];
    const input: Section = {};
    for (const [key, value] of Object.entries(this.data)) {
      // What else stands under `scope` belongs to the tool that the plan was written for.
      const foreign = !(key in settingsSchema.shape) && !(key in this.file.data);
      if (value === null || foreign || PLAN_KEYS.includes(key) || key.startsWith('x-')) continue;
      // A provider's placeholders are filled when it is used: a red-team target needs no variables to serve.
      input[key] = key === 'providers' ? value : this.fill(value, [key], problems);
    }
    for (const { path, value } of this.overrides) setAt(input, path, typed(value, path));
    if (problems.length > 0) this.fail(problems);
    const result = settingsSchema.safeParse(input);
    return result.success ? result.data : this.fail(explainIssues(settingsSchema, result.error.issues, PLAN_KEYS));
  }

  overrideAt(path: KeyPath): Override | undefined {
    return this.overrides.findLast((override) => formatPath(override.path) === formatPath(path));
  }

  fail(problems: readonly Problem[]): never {
    const lines = problems.map(({ path, message }) => {
      const inScope = !(String(path[0]) in this.file.data) && String(path[0]) in this.scoped;
      const origin = this.overrideAt(path)?.origin ?? this.file.locate(inScope ? ['scope', ...path] : path);
      return `${origin}: ${formatPath(path)}: ${message}`;
    });
    throw new WardgateError('invalid_config', lines.join('\n'));
  }

  private fill(value: unknown, path: KeyPath, problems: Problem[]): unknown {
    if (Array.isArray(value)) return value.map((item, index) => this.fill(item, [...path, index], problems));
    if (isRecord(value)) {
      // A key with nothing after it keeps its default.
      const entries = Object.entries(value).filter(([, inner]) => inner !== null);
      return Object.fromEntries(entries.map(([key, inner]) => [key, this.fill(inner, [...path, key], problems)]));
    }
    if (typeof value !== 'string' || this.overrideAt(path)) return value;
    const filled = fillEnv(value, this.env, (name) => {
      problems.push({ path, message: unsetVariable(name) });
      return '';
    });
    return typed(filled, path);
  }
}

export function unsetVariable(name: string): string {
  return `needs the variable ${name}, which is not set. Set it in the environment or in .env.`;
}

/** Variables and flags are text, also where the setting is a number or a switch. */
function typed(text: string, path: KeyPath): unknown {
  if (!/^\s*(?:-?\d+(?:\.\d+)?|true|false)\s*$/.test(text)) return text;
  const type = schemaAt(jsonSchemaOf(settingsSchema), path)?.type;
  if (type === 'boolean') return /true|false/.test(text) ? text.trim() === 'true' : text;
  return (type === 'number' || type === 'integer') && /\d/.test(text) ? Number(text) : text;
}

function setAt(target: Section, [key = '', ...rest]: readonly string[], value: unknown): void {
  if (rest.length === 0) {
    target[key] = value;
    return;
  }
  target[key] ??= {};
  const inner = target[key];
  if (isRecord(inner)) setAt(inner, rest, value);
}
