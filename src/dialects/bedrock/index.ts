import { member } from '../../content/shape.js';
import { at, isPresent, numberOf } from '../../wire/json-nodes.js';
import type { Dialect, Endpoint, OwnAnswer, OwnReply } from '../dialect.js';
import { CONVERSE_CALLS } from './calls.js';
import { ConverseReader, textEvents } from './converse-stream.js';
import { errorBody, errorEvent } from './errors.js';
import { invokeEndpoint } from './invoke.js';
import { CONVERSE_REPLY, CONVERSE_REQUEST, COUNT_REQUEST } from './shapes.js';

const STOP = { stopReason: 'end_turn' };
const METADATA = { usage: { inputTokens: 0, outputTokens: 0, totalTokens: 0 }, metrics: { latencyMs: 0 } };

function writeWhole({ pieces }: OwnAnswer): OwnReply {
  return {
    body: { output: { message: { role: 'assistant', content: [{ text: pieces.join('') }] } }, ...STOP, ...METADATA },
  };
}

function writeStream({ pieces }: OwnAnswer): OwnReply {
  const events = [
    { messageStart: { role: 'assistant' } },
    ...textEvents(0, pieces),
    { messageStop: STOP },
    { metadata: METADATA },
  ];
  return { events: events.map((data) => ({ data })), framing: 'aws_events' };
}

const CONVERSE = {
  name: 'chat',
  method: 'POST',
  request: CONVERSE_REQUEST,
  restore: (document, reply) => reply.restore(document, document.root, CONVERSE_REPLY),
  calls: CONVERSE_CALLS,
  wantsJson: (request) => isPresent(member(request, 'outputConfig', 'textFormat')),
  usage(reply) {
    const counts = at(at(reply, 'metadata') ?? reply, 'usage');
    return { input: numberOf(at(counts, 'inputTokens')), output: numberOf(at(counts, 'outputTokens')) };
  },
} satisfies Partial<Endpoint>;

function endpoint(action: string, rest: Omit<Endpoint, 'path'>): Endpoint {
  return { ...rest, path: new RegExp(`^/model/(?<model>[^/]+)/${action}$`), yieldsToAllowPaths: true };
}

export const bedrock: Dialect = {
  api: 'bedrock',
  tracedAs: 'aws.bedrock',
  errorBody,
  claim: ({ path }) => (/^\/(?:model\/|guardrail[/-]|async-invoke)/.test(path) ? 'strong' : undefined),
  credentialHeader: 'authorization',
  server: {
    officialHosts: /^bedrock-runtime(?:-fips)?\.(?<region>[a-z\d-]+)\.amazonaws\.com$/,
    urlEnding: /\/model\/[^/]+\/(?:converse|converse-stream|invoke|invoke-with-response-stream)$/,
    baseUrlEnding: /(?:\/openai)?(?:\/v1)?$/,
    alsoSpeaks: ['openai'],
  },
  endpoints: [
    endpoint('converse', { ...CONVERSE, writeAnswer: writeWhole }),
    endpoint('converse-stream', {
      ...CONVERSE,
      stream: { reader: (reply) => new ConverseReader(reply), errorEvent, binary: 'aws_events' },
      writeAnswer: writeStream,
    }),
    endpoint('invoke', invokeEndpoint(false)),
    endpoint('invoke-with-response-stream', invokeEndpoint(true)),
    endpoint('count-tokens', { name: 'count_tokens', method: 'POST', request: COUNT_REQUEST, maskOnly: true }),
  ],
};
