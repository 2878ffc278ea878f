import { member } from '../../content/shape.js';
import type { WardgateError } from '../../errors.js';
import { at, isPresent, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import { asksForStream, modelOf } from '../answer-parts.js';
import type { Dialect, Endpoint, OwnAnswer, OwnReply } from '../dialect.js';
import { CALLS } from './calls.js';
import { REQUEST } from './shapes.js';
import { contextReferences, LineReader } from './stream.js';

/** The SDK prints `error`, so it must be a string. */
function errorBody({ code, message }: WardgateError): object {
  return { error: `${code}: ${message}`, code };
}

function writeAnswer({ pieces }: OwnAnswer, request: JsonNode, url: URL): OwnReply {
  // The client sends `context` with its next prompt, and would lose the earlier turns without it.
  const context = itemsOf(member(request, 'context')).flatMap((token) => numberOf(token) ?? []);
  const ending = { done_reason: 'stop', prompt_eval_count: 0, eval_count: 0, ...(context.length > 0 && { context }) };
  const line = (content: string, done: boolean): object => ({
    model: modelOf(request),
    created_at: new Date().toISOString(),
    ...(url.pathname.endsWith('/chat') ? { message: { role: 'assistant', content } } : { response: content }),
    done,
    ...(done && ending),
  });
  if (asksForStream(request) === false) return { body: line(pieces.join(''), true) };
  const lines = [...pieces.map((piece) => line(piece, false)), line('', true)];
  return { events: lines.map((data) => ({ data })), framing: 'ndjson' };
}

const GENERATE = {
  method: 'POST',
  request: REQUEST,
  restore(document, reply) {
    new LineReader(reply, true).read(document);
  },
  stream: { reader: (reply) => new LineReader(reply), errorEvent: (error) => ({ data: errorBody(error) }) },
  calls: CALLS,
  wantsJson: (request) => isPresent(member(request, 'format')) && stringOf(member(request, 'format')) !== '',
  usage: (reply) => ({ input: numberOf(at(reply, 'prompt_eval_count')), output: numberOf(at(reply, 'eval_count')) }),
  writeAnswer,
} satisfies Partial<Endpoint>;

export const ollama: Dialect = {
  api: 'ollama',
  errorBody,
  claim: ({ path }) => (path.startsWith('/api/') ? 'strong' : undefined),
  credentialHeader: 'authorization',
  server: {
    officialOrigin: 'http://127.0.0.1:11434',
    urlEnding: /\/api\/(?:chat|generate|embed)$/,
    alsoSpeaks: ['openai', 'anthropic'],
  },
  endpoints: [
    { ...GENERATE, name: 'chat', path: /^\/api\/chat$/ },
    {
      ...GENERATE,
      name: 'generate',
      path: /^\/api\/generate$/,
      references: (request) => contextReferences(member(request, 'context')),
      stores: () => true,
    },
    { name: 'embeddings', method: 'POST', path: /^\/api\/embed(?:dings)?$/, request: REQUEST, maskOnly: true },
    { name: 'show', method: 'POST', path: /^\/api\/show$/, request: REQUEST, maskOnly: true },
  ],
};
