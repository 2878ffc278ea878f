import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import type { KeyPath } from './yaml-file.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A fault in a file. Its text never quotes a value, which may be a credential. */
export interface Problem {
  path: KeyPath;
  message: string;
}

export function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

/** The part of a JSON Schema that describes the value at `path`. */
export function schemaAt(root: JsonSchema, path: KeyPath): JsonSchema | undefined {
  let schema: unknown = root;
  for (const key of path) {
    const { anyOf, ...own } = (schema ?? {}) as JsonSchema;
    const { items, properties, additionalProperties } = (anyOf?.[0] ?? own) as JsonSchema;
    schema = typeof key === 'number' ? items : (properties?.[String(key)] ?? additionalProperties);
  }
  return typeof schema === 'object' ? (schema as JsonSchema) : undefined;
}

/** Says what is wrong with each value and gives a valid one; an unknown key gets the nearest known one. */
export function explainIssues(
  schema: z.ZodType,
  issues: readonly z.core.$ZodIssue[],
  otherKeys: string[] = [],
): Problem[] {
  const root = jsonSchemaOf(schema);
  return issues.flatMap((issue) => {
    const here = schemaAt(root, issue.path);
    if (issue.code === 'custom' && issue.params?.givesMend) return [{ path: issue.path, message: issue.message }];
    if (issue.code !== 'unrecognized_keys')
      return [{ path: issue.path, message: withExample(issue.message, issue.path, here) }];
    const known = [...Object.keys(here?.properties ?? {}), ...(issue.path.length === 0 ? otherKeys : [])];
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: `is not a setting. The nearest is "${closest(key.toLowerCase(), known)}"; known here: ${known.join(', ')}.`,
    }));
  });
}

function withExample(message: string, path: KeyPath, schema: JsonSchema | undefined): string {
  const sentence = message.replace(/\.?$/, '.');
  const example = schema && exampleOf(schema);
  if (example === undefined) return sentence;
  const key = path.at(-1);
  return `${sentence} Example: ${typeof key === 'string' ? `${key}:` : '-'} ${JSON.stringify(example)}`;
}

function exampleOf({ anyOf, ...own }: JsonSchema): unknown {
  const schema = { ...(anyOf?.[0] as JsonSchema | undefined), ...own };
  const given =
    schema.examples?.[0] ?? (typeof schema.default === 'object' ? undefined : schema.default) ?? schema.enum?.[0];
  if (given !== undefined) return given;
  if (schema.type === 'number' || schema.type === 'integer')
    return schema.maximum === 1 ? 0.8 : Math.max(schema.minimum ?? 0, 10);
  if (schema.type === 'boolean') return true;
  if (schema.type === 'array') return [exampleOf((schema.items ?? {}) as JsonSchema) ?? '...'];
  const entries = Object.entries(schema.properties ?? {}).map(([key, value]) => [key, exampleOf(value as JsonSchema)]);
  const examples = entries.filter(([, example]) => example !== undefined).slice(0, 2);
  return examples.length > 0 ? Object.fromEntries(examples) : undefined;
}
