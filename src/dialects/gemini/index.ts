import { tag } from '../../content/shape.js';
import type { WardgateError } from '../../errors.js';
import { at, type JsonNode, numberOf } from '../../wire/json-nodes.js';
import type { Dialect, Endpoint, OwnAnswer, OwnReply } from '../dialect.js';
import { CALLS } from './calls.js';
import { REQUEST } from './shapes.js';
import { CandidateReader } from './stream.js';

const STATUS_NAMES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

/** Google's `code` is the HTTP status, so ours is the detail's `reason`. */
function errorBody({ status, code, message }: WardgateError): object {
  const details = [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: code, domain: 'wardgate' }];
  return { error: { code: status, message, status: STATUS_NAMES[status] ?? 'INVALID_ARGUMENT', details } };
}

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

const VERTEX = '(?:/projects/[^/]+/locations/[^/]+)?(?:/publishers/google)?';

function path(methods: string): RegExp {
  return new RegExp(`^/v1(?:alpha|beta1?)?${VERTEX}/(?:models|tunedModels)/(?<model>[^/:]+):(?:${methods})$`);
}

const GENERATE = {
  name: 'generate_content',
  method: 'POST',
  request: REQUEST,
  restore(document, reply) {
    new CandidateReader(reply, true).read(document);
  },
  calls: CALLS,
  wantsJson: (request) => tag(request, 'generationConfig', 'responseMimeType') === 'application/json',
  usage: (reply) => ({
    input: numberOf(at(reply, 'usageMetadata', 'promptTokenCount')),
    output: numberOf(at(reply, 'usageMetadata', 'candidatesTokenCount')),
  }),
  writeAnswer,
} satisfies Partial<Endpoint>;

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
    urlEnding: /\/v1(?:alpha|beta1?)?\/.*(?:models|tunedModels)\/[^/]+:\w+$/,
    // It picks the form of a stream.
    callerParameters: ['alt'],
  },
  endpoints: [
    { ...GENERATE, path: path('generateContent') },
    {
      ...GENERATE,
      path: path('streamGenerateContent'),
      stream: {
        reader: (reply) => new CandidateReader(reply),
        errorEvent: (error) => ({ data: errorBody(error) }),
        jsonArray: true,
        breakOnError: true,
      },
    },
    { name: 'count_tokens', method: 'POST', path: path('countTokens'), request: REQUEST },
    {
      name: 'embeddings',
      method: 'POST',
      path: path('embedContent|batchEmbedContents'),
      request: REQUEST,
      maskOnly: true,
    },
  ],
};
