import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { findTexts } from '../content/find-texts.js';
import { ECHO_FIELD } from '../content/shape.js';
import { findCompatible } from '../dialects/compatible.js';
import type { OwnReply } from '../dialects/dialect.js';
import { findEndpoint } from '../dialects/registry.js';
import { toWardgateError, WardgateError } from '../errors.js';
import { JsonDocument } from '../wire/json-document.js';
import { sendOwnReply } from './reply/send-own-reply.js';

const MODELS = { object: 'list', data: [{ id: 'echo', object: 'model', created: 0, owned_by: 'wardgate' }] };

/**
 * The `echo` upstream. Its answer is the text that it received, which the gateway then restores. So that the
 * stand-ins can be seen too, a whole reply repeats the text in a field that is never restored.
 */
export function answerWithEcho(req: IncomingMessage, res: ServerResponse): void {
  answer(req).then(
    (reply) => sendOwnReply(res, reply),
    (cause: unknown) => {
      const { status, code, message } = toWardgateError(cause);
      res.statusCode = status;
      sendOwnReply(res, { body: { error: { code, message } } });
    },
  );
}

async function answer(req: IncomingMessage): Promise<OwnReply> {
  const url = new URL(req.url ?? '/', 'http://echo');
  const body = await readText(req);
  const compatible = findCompatible(req.method, url.pathname, []);
  if ((compatible?.path ?? url.pathname) === '/v1/models') return { body: MODELS };
  const endpoint = (findEndpoint(req.method, url.pathname) ?? compatible?.match)?.endpoint;
  if (!endpoint?.writeAnswer || !endpoint.request) {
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
  const reply = endpoint.writeAnswer({ id: randomUUID(), pieces: tokensOf(received) }, document.root, url);
  return 'body' in reply ? { body: { ...reply.body, [ECHO_FIELD]: received } } : reply;
}

/** Cuts a text as a model's tokens would, so that stand-ins span several events. */
function tokensOf(text: string): string[] {
  return text.match(/.{1,8}/gsu) ?? [''];
}
