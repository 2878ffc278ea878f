import { member, object, tag } from '../../content/shape.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import { unlessListed } from '../added-endpoints.js';
import type { Dialect, Endpoint } from '../dialect.js';
import { moveOffsets } from '../offsets.js';
import { responsesEndpoints } from '../openai-responses/index.js';
import { restoreList } from '../stored-lists/restore-list.js';
import { writeChat, writeCompletion } from './answer.js';
import { CHAT_CALLS } from './calls.js';
import { SETTINGS } from './common.js';
import { errorBody } from './errors.js';
import { CHAT_REQUEST, COMPLETIONS_REQUEST, EMBEDDINGS_REQUEST, MODERATIONS_REQUEST, REPLY } from './shapes.js';
import { ChunkReader } from './stream.js';
import { textServiceEndpoints } from './text-services.js';
import { vectorStoreEndpoints } from './vector-stores.js';

function restore(document: JsonDocument, reply: ReplyGuard): void {
  reply.restore(document, document.root, REPLY);
  for (const choice of itemsOf(at(document.root, 'choices'))) {
    const answer = stringOf(at(choice, 'message', 'content')) ?? '';
    for (const annotation of itemsOf(at(choice, 'message', 'annotations'))) {
      moveOffsets(document, at(annotation, 'url_citation'), answer, reply);
    }
  }
  const id = stringOf(at(document.root, 'id'));
  if (id) reply.link({ id, kind: 'reply' });
}

const GENERATION = {
  method: 'POST',
  restore,
  stream: { reader: (reply) => new ChunkReader(reply), errorEvent: (error) => ({ data: errorBody(error) }) },
  usage: (reply: JsonNode) => ({
    input: numberOf(at(reply, 'usage', 'prompt_tokens')),
    output: numberOf(at(reply, 'usage', 'completion_tokens')),
  }),
} satisfies Partial<Endpoint>;

export const CHAT: Omit<Endpoint, 'path'> = {
  ...GENERATION,
  name: 'chat',
  request: CHAT_REQUEST,
  roles: { system: true, tool: true },
  wantsJson: (request) => tag(request, 'response_format', 'type')?.startsWith('json') ?? false,
  stores: (request) => booleanOf(member(request, 'store')) === true,
  calls: CHAT_CALLS,
  writeAnswer: writeChat,
};

/** The caller's new metadata joins the stand-ins of the completion. */
const UPDATE_CHAT = {
  name: 'stored_chat',
  method: 'POST',
  request: object(SETTINGS),
  maskOnly: true,
  restore,
  calls: CHAT_CALLS,
  references: (_, id = '') => [
    { id, kind: 'reply' },
    { id, kind: 'conversation' },
  ],
} satisfies Partial<Endpoint>;

/** `path` turns a pattern into a whole path. */
function addedEndpoints(path: (pattern: string) => RegExp): Endpoint[] {
  return [
    {
      name: 'stored_chat',
      method: 'GET',
      path: path('chat/completions'),
      restore: restoreList({ key: 'data', idOf: (item) => stringOf(at(item, 'id')), restore, calls: CHAT_CALLS }),
    },
    { ...UPDATE_CHAT, path: path('chat/completions/(?<id>[^/]+)') },
    // Mistral's. Both are answered as a chat is.
    { ...CHAT, path: path('agents/completions') },
    {
      ...GENERATION,
      name: 'completions',
      path: path('fim/completions'),
      request: COMPLETIONS_REQUEST,
      writeAnswer: writeChat,
    },
    ...textServiceEndpoints(path),
    ...vectorStoreEndpoints(path),
  ];
}

/** `base` is a pattern for what comes before an endpoint's own path. */
function endpoints(base: string): Endpoint[] {
  const path = (rest: string): RegExp => new RegExp(`^${base}/${rest}$`);
  return [
    { ...CHAT, path: path('chat/completions') },
    {
      name: 'stored_chat',
      method: 'GET',
      path: path('chat/completions/(?<id>[^/]+)(?:/messages)?'),
      restore,
      calls: CHAT_CALLS,
      references: (_, id = '') => [{ id, kind: 'reply' }],
    },
    {
      ...GENERATION,
      name: 'completions',
      path: path('completions'),
      request: COMPLETIONS_REQUEST,
      writeAnswer: writeCompletion,
    },
    { name: 'embeddings', method: 'POST', path: path('embeddings'), request: EMBEDDINGS_REQUEST, maskOnly: true },
    { name: 'moderations', method: 'POST', path: path('moderations'), request: MODERATIONS_REQUEST, maskOnly: true },
    ...responsesEndpoints(path),
    ...unlessListed(addedEndpoints(path)),
  ];
}

export const openai: Dialect = {
  api: 'openai',
  endpoints: endpoints('/v1'),
  errorBody,
  claim: ({ path, headers }) => (path.startsWith('/v1/') && !headers['api-key'] ? 'weak' : undefined),
  credentialHeader: 'authorization',
  server: {
    officialOrigin: 'https://api.openai.com',
    urlEnding: /\/(?:chat\/completions|completions|responses|embeddings|moderations)$/,
    movableV1: true,
  },
};

export const azure: Dialect = {
  api: 'azure',
  endpoints: endpoints('/openai(?:/v1)?(?:/deployments/(?<model>[^/]+))?'),
  errorBody,
  claim({ path, headers }) {
    if (path.startsWith('/openai/')) return 'strong';
    return path.startsWith('/v1/') && headers['api-key'] ? 'weak' : undefined;
  },
  // A provider may be labelled `openai`, which is also how these paths begin.
  ownsFirstSegment: ({ path, query, headers }) =>
    path.startsWith('/openai/') &&
    (!path.startsWith('/openai/v1/') || Boolean(headers['api-key']) || query.includes('api-version=')),
  credentialHeader: 'api-key',
  server: {
    urlEnding: /\/openai\/(?:deployments\/.+|responses)$/,
    baseUrlEnding: /(?:\/openai)?(?:\/v1)?$/,
  },
};
