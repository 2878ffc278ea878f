import { member, stringAt, tag } from '../../content/shape.js';
import type { Reference } from '../../pipeline/chains.js';
import { continuationOf } from '../../pipeline/reply/chain-notes.js';
import { at, booleanOf, type JsonNode, numberOf } from '../../wire/json-nodes.js';
import type { Endpoint } from '../dialect.js';
import { cacheOf } from '../gemini/caches.js';
import { writeInteraction } from './answer.js';
import { CALLS } from './calls.js';
import { AFTER_BLOCK, AFTER_WITHHELD, previousId } from './input.js';
import { restoreInteraction } from './restore.js';
import { isBareSchema, REQUEST } from './shapes.js';
import { errorEvent, InteractionReader } from './stream.js';

function references(request: JsonNode | undefined): Reference[] {
  const previous = previousId(request);
  const token = stringAt(request, 'continuation_token');
  return [
    ...(previous ? [{ id: previous, kind: 'reply' as const }] : []),
    ...cacheOf(stringAt(request, 'cached_content')),
    ...(token ? [continuationOf(token)] : []),
  ];
}

function wantsJson(request: JsonNode): boolean {
  const given = member(request, 'response_format');
  const formats = given?.kind === 'array' ? given.items : given ? [given] : [];
  const isJson = (format: JsonNode): boolean => isBareSchema(format) || tag(format, 'mime_type') === 'application/json';
  return formats.some(isJson) || tag(request, 'response_mime_type') === 'application/json';
}

function usage(reply: JsonNode): { input?: number; output?: number } {
  const counts = at(at(reply, 'interaction') ?? reply, 'usage');
  return { input: numberOf(at(counts, 'total_input_tokens')), output: numberOf(at(counts, 'total_output_tokens')) };
}

const REPLY = {
  restore: restoreInteraction,
  calls: CALLS,
  // The SDK hands an error event to its caller like any other.
  stream: { reader: (reply) => new InteractionReader(reply), errorEvent, breakOnError: true },
} satisfies Partial<Endpoint>;

/** One that was made elsewhere holds none of our stand-ins, and is fetched as it is. */
const STORED = {
  ...REPLY,
  name: 'stored_interaction',
  references: (_, id = '') => [{ id, kind: 'optional' }],
} satisfies Partial<Endpoint>;

/** `path` turns a pattern into a whole path of Gemini or of Vertex. */
export function interactionsEndpoints(path: (pattern: string) => RegExp): Endpoint[] {
  return [
    {
      ...REPLY,
      name: 'interactions',
      method: 'POST',
      path: path('interactions'),
      request: REQUEST,
      references,
      stores: (request) => booleanOf(member(request, 'store')) !== false,
      wantsJson,
      usage,
      writeAnswer: writeInteraction,
      afterBlock: AFTER_BLOCK,
      afterWithheld: AFTER_WITHHELD,
    },
    { ...STORED, method: 'GET', path: path('interactions/(?<id>[^/]+)') },
    { ...STORED, method: 'POST', path: path('interactions/(?<id>[^/]+)/cancel') },
  ];
}
