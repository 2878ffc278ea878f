import { keptFields, LABEL, LABELS, object } from '../../content/shape.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import type { Endpoint } from '../dialect.js';
import { restoreList } from '../stored-lists/restore-list.js';
import { FILE_FILTER } from './common.js';

const FIELDS = {
  ...keptFields('file_id file_ids vector_store_id chunking_strategy expires_after ranking_options last_error'),
  name: LABEL,
  description: LABEL,
  metadata: LABELS,
  attributes: LABELS,
};
const RECORD = object(FIELDS);
const REQUEST = object({ ...FIELDS, files: RECORD, filters: FILE_FILTER });
const RESULTS = object({ next_page: 'keep', data: RECORD });

/** A file's own id is that of its contents, which are masked apart from its attributes. */
const chainId = (id: string): string => `vector_store:${id}`;

function idOf(record: JsonNode): string | undefined {
  const id = stringOf(at(record, 'id'));
  return id && chainId(id);
}

function restore(document: JsonDocument, reply: ReplyGuard): void {
  reply.restore(document, document.root, RECORD);
  const id = idOf(document.root);
  if (id) reply.link({ id, kind: 'optional' });
}

/** A `file_search` filter reaches the provider masked, so it matches only attributes that were masked too. */
export function vectorStoreEndpoints(path: (pattern: string) => RegExp): Endpoint[] {
  const name = 'vector_stores';
  const write = { name, method: 'POST', request: REQUEST, maskOnly: true, restore, stores: () => true } as const;
  const one = path('vector_stores/(?:[^/]+/files/)?(?<id>[^/]+)');
  const references: Endpoint['references'] = (_, id = '') => [{ id: chainId(id), kind: 'optional' }];
  return [
    { ...write, path: path('vector_stores(?:/[^/]+/(?:files|file_batches))?') },
    { ...write, path: one },
    {
      ...write,
      path: path('vector_stores/[^/]+/search'),
      restore: (document, reply) => reply.restore(document, document.root, RESULTS),
    },
    { name, method: 'GET', path: one, restore, references },
    {
      name,
      method: 'GET',
      path: path('vector_stores(?:/[^/]+/files)?'),
      restore: restoreList({ key: 'data', idOf, restore }),
    },
  ];
}
