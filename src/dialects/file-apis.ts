import type { Reference } from '../pipeline/chains.js';
import type { JsonDocument } from '../wire/json-document.js';
import { leavesOf, stringOf } from '../wire/json-nodes.js';
import { ANTHROPIC_FILES } from './anthropic/batches.js';
import type { Dialect } from './dialect.js';
import type { FileApi } from './file-api.js';
import { OPENAI_FILES } from './openai/batches.js';

export const FILE_APIS: readonly FileApi[] = [OPENAI_FILES, ANTHROPIC_FILES];

/** Each costs several reads of the vault. The latest are kept. */
const MOST_FILES = 500;
/** What both APIs call a file's id, in messages and in tools' settings alike. */
const FILE_KEYS = new Set(['file_id', 'file_ids']);

export function fileApiOf({ api }: Dialect): FileApi | undefined {
  return FILE_APIS.find(({ apis }) => apis.includes(api));
}

/** The uploaded files that a request names. The model will read their stand-ins, and may repeat them. */
export function filesNamedIn(dialect: Dialect, request: JsonDocument | undefined): Reference[] {
  if (!request?.source.includes('"file_id') || !fileApiOf(dialect)) return [];
  const ids = leavesOf(request.root).flatMap(({ node, key = '' }) => (FILE_KEYS.has(key) && stringOf(node)) || []);
  return [...new Set(ids)].slice(-MOST_FILES).map((id) => ({ id, kind: 'optional' }));
}
