import { at, itemsOf, type JsonNode, type JsonObject, stringOf } from './json-nodes.js';

/** The keys of a pair's two halves, as in `{"name": "DB_PASSWORD", "value": "…"}`. */
export const NAME_KEYS = '(?:(?:parameter|option|attribute|field)_?)?(?:name|key)|label|field';
export const VALUE_KEYS = '(?:(?:parameter|option|attribute|field|string|default)_?)?(?:value|default)';

const NAME_KEY = new RegExp(`^(?:${NAME_KEYS})$`, 'i');
const VALUE_KEY = new RegExp(`^(?:${VALUE_KEYS})$`, 'i');
const COLUMNS_KEY = /^(?:col(?:umn)?s|column_?names|headers?|fields)$/i;
const LABEL = /^[\p{L}_/][\p{L}\d _.:/#'-]{0,99}$/u;

/** For the values that are named by something other than their own key, that name. */
export function labelsOf(node: JsonNode, key?: string, labels = new Map<JsonNode, string>()): Map<JsonNode, string> {
  if (node.kind === 'array') {
    // A sheet's first row names its columns, unless the object around it has done so.
    const [first, ...rows] = node.items;
    if (first?.kind === 'array' && first.items.length > 1 && !labels.has(first.items[0] ?? first))
      labelRows(headingsOf(first), rows, labels);
    for (const item of node.items) labelsOf(item, key, labels);
  } else if (node.kind === 'object') {
    labelMembers(node, key, labels);
    for (const member of node.members) labelsOf(member.value, member.key.value, labels);
  }
  return labels;
}

function labelMembers(node: JsonObject, ownKey: string | undefined, labels: Map<JsonNode, string>): void {
  const find = (keys: RegExp) => node.members.find(({ key }) => keys.test(key.value))?.value;
  const name = labelIn(find(NAME_KEY)) ?? ownKey;
  const headings = headingsOf(find(COLUMNS_KEY));
  // Whatever a Kubernetes Secret calls its entries, they are secrets.
  const isSecret = stringOf(at(node, 'kind')) === 'Secret';
  for (const { key, value } of node.members) {
    if (name && VALUE_KEY.test(key.value) && !labels.has(value)) labels.set(value, name);
    labelRows(headings, itemsOf(value), labels);
    if (isSecret && value.kind === 'object' && /^(?:data|stringData)$/.test(key.value))
      for (const entry of value.members) labels.set(entry.value, 'password');
  }
}

function labelIn(node: JsonNode | undefined): string | undefined {
  const text = stringOf(node);
  return text !== undefined && LABEL.test(text) ? text : undefined;
}

function headingsOf(list: JsonNode | undefined): string[] {
  const headings = itemsOf(list).map((item) => labelIn(at(item, 'name') ?? item));
  return headings.every((heading) => heading !== undefined) ? headings : [];
}

function labelRows(headings: readonly string[], rows: readonly JsonNode[], labels: Map<JsonNode, string>): void {
  if (headings.length === 0) return;
  for (const cells of rows.map(itemsOf)) {
    if (cells.length === headings.length)
      for (const [column, cell] of cells.entries()) labels.set(cell, headings[column] as string);
  }
}
