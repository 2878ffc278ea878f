import { createHash } from 'node:crypto';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, isPresent, type JsonNode, stringOf } from '../../wire/json-nodes.js';
import type { Call } from '../calls/call-dialect.js';
import { argumentsOf } from '../calls/edit-json.js';
import { NOT_RUN } from '../calls/judge.js';

/** How the id of a message that explains a withheld turn begins. */
export const EXPLANATION_ID = 'msg_withheld';

/** The result of a computer call can only be a screenshot, so this is one blank pixel. */
const BLANK_SCREEN =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';

/** What says of each kind of call that it was not run, where that is more than `output: NOT_RUN`. */
const RESULTS: Record<string, object> = {
  shell_call: { output: [{ stdout: '', stderr: NOT_RUN, outcome: { type: 'exit', exit_code: 1 } }] },
  apply_patch_call: { status: 'failed', output: NOT_RUN },
  computer_call: { output: { type: 'computer_screenshot', image_url: BLANK_SCREEN } },
};

const CLIENT_CALL = /^(?:(?:function|custom_tool|shell|local_shell|apply_patch|computer)_call|mcp_approval_request)$/;
const ARGUMENT_KEYS = ['arguments', 'input', 'action', 'actions', 'operation'];

export interface ItemCall extends Call {
  id: string;
  type: string;
}

export const typeOf = (item: JsonNode | undefined): string => stringOf(at(item, 'type')) ?? '';

/** The item as a call, if it is for the client to run or to approve. A new kind is known by its `call_id`. */
export function callOf(document: JsonDocument, item: JsonNode | undefined): ItemCall | undefined {
  const type = typeOf(item);
  const callId = stringOf(at(item, 'call_id'));
  if (!CLIENT_CALL.test(type) && !(type.endsWith('_call') && callId)) return undefined;
  if (stringOf(at(item, 'execution')) === 'server' || typeOf(at(item, 'environment')).startsWith('container'))
    return undefined;
  const given = ARGUMENT_KEYS.map((key) => at(item, key)).filter(isPresent);
  const each = given.map((node) => argumentsOf(document, node));
  return {
    id: callId ?? stringOf(at(item, 'id')) ?? '',
    type,
    name: stringOf(at(item, 'name')) ?? type.replace(/_call$/, ''),
    arguments: each.length > 1 ? `[${each.join(',')}]` : each.join(''),
  };
}

/** The id of the call that an item is the result of. */
export function answeredId(item: JsonNode | undefined): string | undefined {
  const type = typeOf(item);
  if (type === 'mcp_approval_response') return stringOf(at(item, 'approval_request_id'));
  return type.endsWith('_output') ? stringOf(at(item, 'call_id') ?? at(item, 'id')) : undefined;
}

/** The item that tells the provider that a call was not run. */
export function notRunItem({ id, type }: { id: string; type: string }): object {
  if (type === 'mcp_approval_request')
    return { type: 'mcp_approval_response', approval_request_id: id, approve: false, reason: NOT_RUN };
  if (type === 'tool_search_call') return { type: 'tool_search_output', call_id: id, execution: 'client', tools: [] };
  return { type: `${type}_output`, call_id: id, ...(RESULTS[type] ?? { output: NOT_RUN }) };
}

export function isNotRunItem(document: JsonDocument, item: JsonNode): boolean {
  const source = answeredId(item) === undefined ? '' : document.sourceOf(item);
  return source.includes(`"${NOT_RUN}"`) || source.includes(BLANK_SCREEN);
}

/** It follows from the turn, so that a response that is fetched again or resumed has the same one. */
export function explanationId(responseId: string | undefined, firstCall: Call | undefined): string {
  return EXPLANATION_ID + createHash('sha256').update(`${responseId}/${firstCall?.id}`).digest('hex').slice(0, 24);
}
