import type { JsonDocument } from '../../wire/json-document.js';
import type { JsonNode } from '../../wire/json-nodes.js';

/** The source of an object with some members set to other JSON, or left out where that is undefined. */
export function withMembers(
  document: JsonDocument,
  node: JsonNode | undefined,
  changes: Readonly<Record<string, string | undefined>>,
): string {
  const own = node?.kind === 'object' ? node.members : [];
  const members = new Map<string, string | undefined>(
    own.map(({ key, value }) => [key.value, document.sourceOf(value)]),
  );
  for (const [key, json] of Object.entries(changes)) members.set(key, json);
  const written = [...members].flatMap(([key, json]) => (json === undefined ? [] : `${JSON.stringify(key)}:${json}`));
  return `{${written.join(',')}}`;
}

export function listOf(items: readonly string[]): string {
  return `[${items.join(',')}]`;
}

/** Arguments come as a string or as JSON, by the API and the kind of call. */
export function argumentsOf(document: JsonDocument, node: JsonNode | undefined): string {
  if (node?.kind === 'string') return node.value;
  return node && node.kind !== 'literal' ? document.sourceOf(node) : '';
}
