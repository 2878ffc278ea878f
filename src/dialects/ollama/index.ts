import { member } from '../../content/shape.js';
import type { WardgateError } from '../../errors.js';
import { at, isPresent, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Dialect, EchoReply, Endpoint } from '../dialect.js';
import { asksForStream, modelOf, tokensOf } from '../echo-parts.js';
import { REQUEST } from './shapes.js';
import { contextReferences, LineReader } from './stream.js';

/** The SDK prints `error`, so it must be a string. */
function errorBody({ code, message }: WardgateError): object {
  return { error: `${code}: ${message}`, code };
}

function echo(text: string, request: JsonNode, url: URL): EchoReply {
  const line = (content: string, done: boolean): object => ({
    model: modelOf(request),
    created_at: new Date().toISOString(),
    ...(url.pathname.endsWith('/chat') ? { message: { role: 'assistant', content } } : { response: content }),
    done,
  });
  if (asksForStream(request) === false) return { body: line(text, true) };
  const lines = [...tokensOf(text).map((token) => line(token, false)), line('', true)];
  return { events: lines.map((data) => ({ data })), framing: 'ndjson' };
}

const GENERATE = {
  method: 'POST',
  request: REQUEST,
  restore(document, reply) {
    new LineReader(reply, true).read(document);
  },
  stream: { reader: (reply) => new LineReader(reply), errorEvent: (error) => ({ data: errorBody(error) }) },
  wantsJson: (request) => isPresent(member(request, 'format')) && stringOf(member(request, 'format')) !== '',
  usage: (reply) => ({ input: numberOf(at(reply, 'prompt_eval_count')), output: numberOf(at(reply, 'eval_count')) }),
  echo,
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
