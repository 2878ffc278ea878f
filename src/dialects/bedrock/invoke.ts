import { foldKey, member, type Rule, type Shape } from '../../content/shape.js';
import { WardgateError } from '../../errors.js';
import { JsonDocument } from '../../wire/json-document.js';
import { at, isPresent, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import { writeMessage } from '../anthropic/answer.js';
import { CALLS } from '../anthropic/calls.js';
import { anthropic } from '../anthropic/index.js';
import { REQUEST } from '../anthropic/shapes.js';
import { MessageReader, restoreMessage } from '../anthropic/stream.js';
import type { Endpoint, OwnAnswer, OwnReply } from '../dialect.js';
import { errorEvent } from './errors.js';

const MESSAGES = anthropic.endpoints.find(({ name }) => name === 'messages');
const CLAUDE: Rule = {
  ...REQUEST,
  fields: new Map<string, Shape>([
    ...(REQUEST.fields ?? []),
    [foldKey('anthropic_version'), 'keep'],
    [foldKey('anthropic_beta'), 'keep'],
  ]),
};
/** With these, a body holds several speakers or can lead to calls, and an unknown form tells neither. */
const CONVERSATION_KEYS = ['messages', 'chat_history', 'tools', 'toolConfig'];

/** An inference profile's ARN does not name the model, so the body tells. */
function isForClaude(request: JsonNode): boolean {
  return isPresent(member(request, 'anthropic_version')) && isPresent(member(request, 'messages'));
}

function requestShape(streamed: boolean): Shape {
  return (request) => {
    if (isForClaude(request)) return CLAUDE;
    if (!streamed && !CONVERSATION_KEYS.some((key) => member(request, key))) return UNKNOWN;
    throw new WardgateError(
      'unsupported_request',
      "Streams, conversations and tools of InvokeModel can be guarded only in Claude's Messages form, with " +
        'anthropic_version. For other models use Converse or ConverseStream.',
    );
  };
}
const UNKNOWN: Rule = {};

function writeAnswer(answer: OwnAnswer, stream: boolean): OwnReply {
  const reply = writeMessage(answer, new JsonDocument(JSON.stringify({ stream })).root);
  return 'body' in reply ? reply : { ...reply, framing: 'aws_chunks' };
}

/** InvokeModel, but for its path. */
export function invokeEndpoint(streamed: boolean): Omit<Endpoint, 'path'> {
  return {
    name: 'messages',
    method: 'POST',
    request: requestShape(streamed),
    roles: MESSAGES?.roles,
    restore(document, reply) {
      if (stringOf(at(document.root, 'type')) === 'message') restoreMessage(document, document.root, reply);
      else reply.restore(document, document.root, UNKNOWN);
    },
    stream: streamed ? { reader: (reply) => new MessageReader(reply), errorEvent, binary: 'aws_chunks' } : undefined,
    // Anthropic's keep-alive is written as SSE.
    calls: { ...CALLS, keepAlive: undefined },
    wantsJson: MESSAGES?.wantsJson,
    references: MESSAGES?.references,
    usage: MESSAGES?.usage,
    writeAnswer: (answer) => writeAnswer(answer, streamed),
    blockNeedsError: (request) => !isForClaude(request),
  };
}
