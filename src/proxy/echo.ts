import type { IncomingMessage, ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { findTexts } from '../content/find-texts.js';
import { ECHO_FIELD } from '../content/shape.js';
import type { EchoReply } from '../dialects/dialect.js';
import { findEndpoint } from '../dialects/registry.js';
import { toWardgateError, WardgateError } from '../errors.js';
import { JsonArrayFraming } from '../wire/json-array.js';
import { JsonDocument } from '../wire/json-document.js';
import { NdjsonFraming } from '../wire/ndjson.js';
import { SseFraming } from '../wire/sse.js';

const FRAMINGS = {
  sse: { type: 'text/event-stream', Framing: SseFraming },
  ndjson: { type: 'application/x-ndjson', Framing: NdjsonFraming },
  array: { type: 'application/json', Framing: JsonArrayFraming },
};

const MODELS = { object: 'list', data: [{ id: 'echo', object: 'model', created: 0, owned_by: 'wardgate' }] };

/**
 * The `echo` upstream. Its answer is the text that it received, which the gateway then restores. So that the
 * stand-ins can be seen too, a whole reply repeats the text in a field that is never restored.
 */
export function answerWithEcho(req: IncomingMessage, res: ServerResponse): void {
  answer(req).then(
    (reply) => send(res, reply),
    (cause: unknown) => {
      const { status, code, message } = toWardgateError(cause);
      res.statusCode = status;
      send(res, { body: { error: { code, message } } });
    },
  );
}

async function answer(req: IncomingMessage): Promise<EchoReply> {
  const url = new URL(req.url ?? '/', 'http://echo');
  const body = await readText(req);
  if (url.pathname === '/v1/models') return { body: MODELS };
  const endpoint = findEndpoint(req.method, url.pathname)?.endpoint;
  if (!endpoint?.echo || !endpoint.request) {
    throw new WardgateError(
      'not_found',
      'The echo upstream answers only chat requests. Use --upstream URL for a real one.',
    );
  }
  const document = new JsonDocument(body, { maxDepth: 256, maxValues: Number.POSITIVE_INFINITY, uniqueKeys: false });
  const { fields } = findTexts(document, document.root, endpoint.request, 'user');
  const received = fields
    .filter(({ owner }) => owner !== 'label' && owner !== 'tool_description')
    .map(({ text }) => text)
    .join('\n');
  const reply = endpoint.echo(received, document.root, url);
  return 'body' in reply ? { body: { ...reply.body, [ECHO_FIELD]: received } } : reply;
}

function send(res: ServerResponse, reply: EchoReply): void {
  if ('body' in reply) {
    res.setHeader('content-type', 'application/json').end(`${JSON.stringify(reply.body, null, 2)}\n`);
    return;
  }
  const { type, Framing } = FRAMINGS[reply.framing];
  const framing = new Framing();
  const frames = reply.events.map(({ data, name }) => framing.encode(JSON.stringify(data), name));
  if (reply.last) frames.push(framing.encode(reply.last));
  res.setHeader('content-type', type).end(frames.join('') + (reply.framing === 'array' ? ']' : ''));
}
