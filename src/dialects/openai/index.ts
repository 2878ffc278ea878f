import { member, tag } from '../../content/shape.js';
import type { ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Dialect, Endpoint } from '../dialect.js';
import { moveOffsets } from '../offsets.js';
import { responsesEndpoints } from '../openai-responses/index.js';
import { writeChat, writeCompletion } from './answer.js';
import { CHAT_CALLS } from './calls.js';
import { errorBody } from './errors.js';
import { CHAT_REQUEST, COMPLETIONS_REQUEST, EMBEDDINGS_REQUEST, MODERATIONS_REQUEST, REPLY } from './shapes.js';
import { ChunkReader } from './stream.js';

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

/** `base` is a pattern for what comes before an endpoint's own path. */
function endpoints(base: string): Endpoint[] {
  const path = (rest: string): RegExp => new RegExp(`^${base}/${rest}$`);
  return [
    {
      ...GENERATION,
      name: 'chat',
      path: path('chat/completions'),
      request: CHAT_REQUEST,
      roles: { system: true, tool: true },
      wantsJson: (request) => tag(request, 'response_format', 'type')?.startsWith('json') ?? false,
      stores: (request) => booleanOf(member(request, 'store')) === true,
      calls: CHAT_CALLS,
      writeAnswer: writeChat,
    },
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
