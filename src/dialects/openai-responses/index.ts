import { member, tag } from '../../content/shape.js';
import type { Reference } from '../../pipeline/chains.js';
import { at, booleanOf, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Endpoint } from '../dialect.js';
import { AFTER_BLOCK, needsError } from './after-block.js';
import { AFTER_WITHHELD } from './after-withheld.js';
import { writeResponse } from './answer.js';
import { CALLS } from './calls.js';
import { restoreItem, restoreResponse, summaryOf } from './restore.js';
import { REQUEST } from './shapes.js';
import { errorEvent, ResponsesReader } from './stream.js';

function references(request: JsonNode | undefined): Reference[] {
  const conversation = member(request, 'conversation');
  const items = itemsOf(member(request, 'input'));
  // A reference need not have a type.
  const referred = items.filter(
    (item) => (tag(item, 'type') ?? tag(item, 'role') ?? 'item_reference') === 'item_reference',
  );
  const named = (node: JsonNode | undefined, kind: Reference['kind']): Reference[] => {
    const id = stringOf(node);
    return id ? [{ id, kind }] : [];
  };
  return [
    ...named(member(request, 'previous_response_id'), 'reply'),
    ...named(member(conversation, 'id') ?? conversation, 'conversation'),
    ...items.flatMap(summaryOf),
    ...referred.flatMap((item) => named(member(item, 'id'), 'optional')),
  ];
}

function usage(reply: JsonNode): { input?: number; output?: number } {
  const counts = at(at(reply, 'response') ?? reply, 'usage');
  return { input: numberOf(at(counts, 'input_tokens')), output: numberOf(at(counts, 'output_tokens')) };
}

const restore: Endpoint['restore'] = (document, reply) => restoreResponse(document, document.root, reply);

const stream: Endpoint['stream'] = {
  reader: (reply) => new ResponsesReader(reply),
  errorEvent,
  resume: { parameter: 'starting_after', field: 'sequence_number' },
};

const CREATE = {
  method: 'POST',
  request: REQUEST,
  restore,
  references,
  usage,
  afterWithheld: AFTER_WITHHELD,
  stores: (request) => booleanOf(member(request, 'store')) !== false,
  wantsJson: (request) => tag(request, 'text', 'format', 'type')?.startsWith('json') ?? false,
} satisfies Partial<Endpoint>;

const STORED_RESPONSE = {
  name: 'stored_response',
  restore,
  calls: CALLS,
  references: (_, id = '') => [{ id, kind: 'reply' }],
} satisfies Partial<Endpoint>;

const CONVERSATION = {
  name: 'conversations',
  restore,
  references: (request, id) => (id ? [{ id, kind: 'conversation' }] : references(request)),
} satisfies Partial<Endpoint>;

/** `path` turns a pattern into a whole path of OpenAI or of Azure. */
export function responsesEndpoints(path: (pattern: string) => RegExp): Endpoint[] {
  return [
    {
      ...CREATE,
      name: 'responses',
      path: path('responses'),
      stream,
      calls: CALLS,
      writeAnswer: writeResponse,
      blockNeedsError: needsError,
      afterBlock: AFTER_BLOCK,
    },
    { ...CREATE, name: 'responses_compact', path: path('responses/compact'), afterBlock: AFTER_BLOCK },
    {
      name: 'count_tokens',
      method: 'POST',
      path: path('responses/input_tokens'),
      request: REQUEST,
      references,
      afterBlock: AFTER_BLOCK,
      afterWithheld: AFTER_WITHHELD,
    },
    { ...STORED_RESPONSE, method: 'GET', path: path('responses/(?<id>[^/]+)(?:/input_items)?'), stream },
    { ...STORED_RESPONSE, method: 'POST', path: path('responses/(?<id>[^/]+)/cancel') },
    {
      ...CONVERSATION,
      method: 'POST',
      path: path('conversations(?:/(?<id>[^/]+)(?:/items)?)?'),
      request: REQUEST,
      stores: () => true,
      afterWithheld: AFTER_WITHHELD,
    },
    { ...CONVERSATION, method: 'GET', path: path('conversations/(?<id>[^/]+)(?:/items)?'), calls: CALLS },
    {
      ...CONVERSATION,
      method: 'GET',
      path: path('conversations/(?<id>[^/]+)/items/[^/]+'),
      calls: CALLS,
      restore: (document, reply) => restoreItem(document, document.root, reply),
    },
    // The reply is the conversation, with its metadata. Deleting must work even after its stand-ins have expired.
    {
      ...CONVERSATION,
      method: 'DELETE',
      path: path('conversations/(?<id>[^/]+)/items/[^/]+'),
      references: (_, id = '') => [{ id, kind: 'optional' }],
    },
  ];
}
