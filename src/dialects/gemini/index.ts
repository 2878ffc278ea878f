import { member, stringAt, tag } from '../../content/shape.js';
import type { Reference } from '../../pipeline/chains.js';
import { continuationOf } from '../../pipeline/reply/chain-notes.js';
import { at, itemsOf, type JsonNode, numberOf } from '../../wire/json-nodes.js';
import { unlessListed } from '../added-endpoints.js';
import { COUNT_TOKENS, MESSAGES } from '../anthropic/index.js';
import type { Dialect, Endpoint, OwnAnswer, OwnReply } from '../dialect.js';
import { interactionsEndpoints } from '../gemini-interactions/index.js';
import { CHAT, openai } from '../openai/index.js';
import { cacheEndpoints, cacheOf } from './caches.js';
import { CALLS } from './calls.js';
import { errorBody } from './errors.js';
import { PREDICT_EMBEDDINGS, REQUEST } from './shapes.js';
import { CandidateReader } from './stream.js';

function writeAnswer({ id, pieces }: OwnAnswer, _request: JsonNode, url: URL): OwnReply {
  const chunk = (text: string, last: boolean): object => ({
    candidates: [{ index: 0, content: { role: 'model', parts: [{ text }] }, finishReason: last ? 'STOP' : undefined }],
    usageMetadata: { promptTokenCount: 0, candidatesTokenCount: 0, totalTokenCount: 0 },
    responseId: id,
  });
  if (!url.pathname.endsWith(':streamGenerateContent')) return { body: chunk(pieces.join(''), true) };
  // The SDK sends each chunk back as a message, so the end has no empty one of its own.
  const events = pieces.map((piece, index) => ({ data: chunk(piece, index === pieces.length - 1) }));
  return { events, framing: url.searchParams.get('alt') === 'sse' ? 'sse' : 'array' };
}

/** Vertex spells the type as an enum's name, `APPLICATION_JSON`. */
function wantsJson(request: JsonNode): boolean {
  const config = member(request, 'generationConfig');
  const given = member(config, 'responseFormat');
  const formats = given?.kind === 'array' ? itemsOf(given) : [given];
  const types = [tag(config, 'responseMimeType'), ...formats.map((format) => tag(format, 'text', 'mimeType'))];
  return types.some((type) => type === 'application/json' || type === 'application_json');
}

function references(request: JsonNode | undefined): Reference[] {
  const inner = member(request, 'generateContentRequest') ?? request;
  const token = stringAt(inner, 'continuationToken');
  return [...cacheOf(stringAt(inner, 'cachedContent')), ...(token ? [continuationOf(token)] : [])];
}

/** A whole path, with or without Vertex's project. */
function path(rest: string): RegExp {
  return new RegExp(`^/v1(?:alpha|beta1?)?(?:/projects/[^/]+/locations/[^/]+)?/${rest}$`);
}

const MODEL = '(?<model>[^/:]+)';

const GENERATE = {
  name: 'generate_content',
  method: 'POST',
  request: REQUEST,
  restore(document, reply) {
    new CandidateReader(reply, true).read(document);
  },
  calls: CALLS,
  wantsJson,
  references,
  usage: (reply) => ({
    input: numberOf(at(reply, 'usageMetadata', 'promptTokenCount')),
    output: numberOf(at(reply, 'usageMetadata', 'candidatesTokenCount')),
  }),
  writeAnswer,
} satisfies Partial<Endpoint>;

const EMBEDDINGS = { name: 'embeddings', method: 'POST', maskOnly: true } satisfies Partial<Endpoint>;

/** `model` is a pattern for the path of a model. */
function modelEndpoints(model: string): Endpoint[] {
  return [
    { ...GENERATE, path: path(`${model}:generateContent`) },
    {
      ...GENERATE,
      path: path(`${model}:streamGenerateContent`),
      stream: {
        reader: (reply) => new CandidateReader(reply),
        errorEvent: (error) => ({ data: errorBody(error) }),
        jsonArray: true,
        breakOnError: true,
      },
    },
    { name: 'count_tokens', method: 'POST', path: path(`${model}:countTokens`), request: REQUEST, references },
    { ...EMBEDDINGS, path: path(`${model}:(?:embedContent|batchEmbedContents)`), request: REQUEST },
  ];
}

const ADDED_ENDPOINTS: Endpoint[] = [
  ...modelEndpoints(`(?:endpoints|publishers/(?!google/)[^/]+/models)/${MODEL}`),
  // What other models take and give at `:predict` is their own affair.
  {
    ...EMBEDDINGS,
    path: path('(?:publishers/google/)?models/(?<model>[^/:]*embedding[^/:]*):predict'),
    request: PREDICT_EMBEDDINGS,
  },
  // Vertex serves other makers' models in their makers' forms.
  { ...COUNT_TOKENS, path: path('publishers/anthropic/models/count-tokens:rawPredict') },
  { ...MESSAGES, path: path(`publishers/anthropic/models/${MODEL}:(?:rawPredict|streamRawPredict)`) },
  { ...CHAT, errorBody: openai.errorBody, path: path('endpoints/[^/:]+/chat/completions') },
  ...cacheEndpoints(path),
  ...interactionsEndpoints(path),
];

export const gemini: Dialect = {
  api: 'gemini',
  errorBody,
  claim({ path, query, headers }) {
    if (/^(?:\/upload)?\/v1(?:alpha|beta)/.test(path)) return 'strong';
    const marked =
      headers['x-goog-api-key'] || new URLSearchParams(query).has('key') || path.startsWith('/v1/projects/');
    return marked && path.startsWith('/v1/') ? 'strong' : undefined;
  },
  credentialHeader: 'x-goog-api-key',
  server: {
    officialOrigin: 'https://generativelanguage.googleapis.com',
    urlEnding: /\/v1(?:alpha|beta1?)?\/.*(?:models|tunedModels|endpoints)\/[^/]+:\w+$/,
    // It picks the form of a stream.
    callerParameters: ['alt'],
  },
  endpoints: [
    ...modelEndpoints(`(?:publishers/google/)?(?:models|tunedModels)/${MODEL}`),
    ...unlessListed(ADDED_ENDPOINTS),
  ],
};
