import { member, tag } from '../../content/shape.js';
import type { Reference } from '../../pipeline/chains.js';
import { at, isPresent, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { Dialect, Endpoint } from '../dialect.js';
import { AFTER_WITHHELD } from './after-withheld.js';
import { writeMessage } from './answer.js';
import { CALLS } from './calls.js';
import { errorBody } from './errors.js';
import { REQUEST } from './shapes.js';
import { MessageReader, restoreMessage, summariesIn } from './stream.js';

function references(request: JsonNode | undefined): Reference[] {
  const container = member(request, 'container');
  const ids = [member(request, 'thread', 'previous_message_id'), member(container, 'id') ?? container].map(stringOf);
  const summaries = itemsOf(member(request, 'messages')).flatMap((message) => summariesIn(at(message, 'content')));
  return [...ids.flatMap((id) => (id ? [{ id, kind: 'optional' as const }] : [])), ...summaries];
}

function stores(request: JsonNode): boolean {
  const tools = member(request, 'tools');
  const runsCode = tools?.kind === 'array' && tools.items.some((tool) => tag(tool, 'type')?.startsWith('code_exec'));
  return runsCode || isPresent(member(request, 'thread')) || isPresent(member(request, 'container'));
}

const ROLES = { system: false, tool: false };

export const MESSAGES: Omit<Endpoint, 'path'> = {
  name: 'messages',
  errorBody,
  method: 'POST',
  request: REQUEST,
  roles: ROLES,
  restore: (document, reply) => restoreMessage(document, document.root, reply),
  stream: {
    reader: (reply) => new MessageReader(reply),
    errorEvent: (error) => ({ name: 'error', data: errorBody(error) }),
  },
  calls: CALLS,
  afterWithheld: AFTER_WITHHELD,
  wantsJson: (request) => isPresent(member(request, 'output_config', 'format') ?? member(request, 'output_format')),
  references,
  stores,
  usage(reply) {
    const counts = at(at(reply, 'message') ?? reply, 'usage');
    return { input: numberOf(at(counts, 'input_tokens')), output: numberOf(at(counts, 'output_tokens')) };
  },
  writeAnswer: writeMessage,
  blockNeedsError: (request) => isPresent(member(request, 'thread')),
};

export const COUNT_TOKENS: Omit<Endpoint, 'path'> = {
  name: 'count_tokens',
  errorBody,
  method: 'POST',
  request: REQUEST,
  roles: ROLES,
  references,
  afterWithheld: AFTER_WITHHELD,
};

export const anthropic: Dialect = {
  api: 'anthropic',
  errorBody,
  claim({ path, headers }) {
    const marked = headers['anthropic-version'] || headers['x-api-key'] || path.startsWith('/v1/messages');
    return marked && path.startsWith('/v1/') ? 'strong' : undefined;
  },
  credentialHeader: 'x-api-key',
  server: { officialOrigin: 'https://api.anthropic.com', checksSignatures: true, urlEnding: /\/v1\/messages$/ },
  endpoints: [
    { ...MESSAGES, path: /^\/v1\/messages$/ },
    { ...COUNT_TOKENS, path: /^\/v1\/messages\/count_tokens$/ },
  ],
};
