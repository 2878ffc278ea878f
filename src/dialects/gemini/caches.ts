import { stringAt } from '../../content/shape.js';
import type { Reference } from '../../pipeline/chains.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import type { Endpoint } from '../dialect.js';
import { restoreList } from '../stored-lists/restore-list.js';
import { CACHE } from './shapes.js';

/**
 * The cache of this name. Vertex gives a project's number where the client wrote its name, so only the last segment
 * counts. A cache that was made elsewhere holds none of our stand-ins, and need not be known.
 */
export function cacheOf(name: string | undefined): Reference[] {
  return name ? [{ id: `cachedContents/${name.split('/').at(-1)}`, kind: 'optional' }] : [];
}

const cacheIn = (cache: JsonNode): Reference | undefined => cacheOf(stringOf(at(cache, 'name')))[0];

/** A cache must be made where the requests for its model go, and names the model by its whole path. */
const modelIn = (request: JsonNode | undefined): string | undefined => stringAt(request, 'model')?.split('/').at(-1);

function restore(document: JsonDocument, reply: ReplyGuard): void {
  reply.restore(document, document.root, CACHE);
  const cache = cacheIn(document.root);
  if (cache) reply.link(cache);
}

export function cacheEndpoints(path: (pattern: string) => RegExp): Endpoint[] {
  const name = 'cached_contents';
  const one = { name, path: path('cachedContents/(?<id>[^/]+)'), restore };
  const references: Endpoint['references'] = (_, id) => cacheOf(id);
  return [
    { name, method: 'POST', path: path('cachedContents'), request: CACHE, restore, stores: () => true, modelIn },
    {
      name,
      method: 'GET',
      path: path('cachedContents'),
      restore: restoreList({ key: 'cachedContents', idOf: (cache) => cacheIn(cache)?.id, restore }),
    },
    { ...one, method: 'GET', references },
    { ...one, method: 'PATCH', references, request: CACHE, maskOnly: true },
    // The SDK sends an empty object with it.
    { name, method: 'DELETE', path: one.path, references },
  ];
}
