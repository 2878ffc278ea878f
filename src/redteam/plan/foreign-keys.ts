import { closest, distance } from 'fastest-levenshtein';
import { jsonSchemaOf, type Problem, schemaAt } from '../../config/explain.js';
import { isRecord } from '../../config/read-settings.js';
import { formatPath, type KeyPath } from '../../config/yaml-file.js';
import { planSchema } from './schema.js';

/** The known key that `key` is a slip for, if any. */
export function intendedKey(key: string, known: readonly string[]): string | undefined {
  const written = key.toLowerCase().replace(/[-\s]/g, '_');
  const nearest = closest(written, known);
  return distance(written, nearest) <= (nearest.length > 6 ? 2 : 1) ? nearest : undefined;
}

/** Sorts the keys that the plan's schema lacks: a slip of the pen is a mistake, and any other merely has no effect. */
export function findForeignKeys(data: Record<string, unknown>): { unused: string[]; problems: Problem[] } {
  const root = jsonSchemaOf(planSchema);
  const unused: string[] = [];
  const problems: Problem[] = [];
  function visit(value: unknown, path: KeyPath): void {
    const schema = schemaAt(root, path);
    if (Array.isArray(value) && schema?.items)
      for (const [index, item] of value.entries()) visit(item, [...path, index]);
    if (!isRecord(value) || !schema?.properties) return;
    const known = Object.keys(schema.properties);
    for (const [key, inner] of Object.entries(value)) {
      const intended = intendedKey(key, known);
      if (intended === key) visit(inner, [...path, key]);
      else if (intended)
        problems.push({ path: [...path, key], message: `is not a setting. Did you mean "${intended}"?` });
      else unused.push(formatPath([...path, key]).replace(/\[\d+\]/g, '[]'));
    }
  }
  for (const key of Object.keys(planSchema.shape)) visit(data[key], [key]);
  return { unused, problems };
}
