import {
  ANSWER,
  ARGUMENTS,
  COMMAND,
  ECHO_FIELD,
  keptFields,
  LABEL,
  member,
  object,
  type Rule,
  SCHEMA,
  type Shape,
  stringAt,
  type ToolReference,
  tag,
} from '../../content/shape.js';
import type { JsonNode } from '../../wire/json-nodes.js';
import { DEFINITION, FILE_FILTER, SETTINGS } from '../openai/common.js';

export const PART = object(
  {
    ...keptFields('detail logprobs prompt_cache_breakpoint encrypted_content'),
    text: {},
    refusal: {},
    image_url: { media: 'image' },
    video_url: { media: 'video' },
    file_url: { media: 'file' },
    file_data: { media: 'file' },
    file_id: { media: 'file' },
    filename: LABEL,
    input_audio: object({ data: { media: 'audio' }, format: 'keep' }),
    annotations: object(keptFields('file_id container_id')),
  },
  { asText: (text) => ({ type: 'input_text', text }) },
);

export const ANSWER_PART: Shape = (node) => (tag(node, 'type') === 'output_text' ? { ...PART, ...ANSWER } : PART);

/** An MCP server's address and credentials are meant for the provider, and do not work masked. */
const TOOL: Rule = object(
  {
    ...DEFINITION,
    ...keptFields(`authorization headers server_url server_label connector_id allowed_tools require_approval
      vector_store_ids container environment search_context_size input_image_mask`),
    input_schema: SCHEMA,
    filters: (filters) => (member(filters, 'type') ? FILE_FILTER : {}),
    tools: () => TOOL,
  },
  { owner: 'tool_description' },
);

const ITEM_IDS = keptFields(`call_id item_id container_id approval_request_id name namespace server_label phase
  encrypted_content fingerprint created_by caller`);
const THIRD_PARTY: Rule = { ...PART, owner: 'tool' };

/** The provider's own tools have no name but their items' type, as in `file_search_call`. */
function toolOf(item: JsonNode): ToolReference {
  const builtIn = /^(?!function_|custom_tool_)(\w{1,40})_call(?:_output)?$/.exec(tag(item, 'type') ?? '')?.[1];
  return { id: stringAt(item, 'call_id'), name: stringAt(item, 'name') ?? builtIn };
}

/** What the model produced. Tools that the provider runs put their output in the same item. */
const CALL = object(
  {
    ...ITEM_IDS,
    ...keptFields('result pending_safety_checks'),
    arguments: ARGUMENTS,
    action: ARGUMENTS,
    actions: ARGUMENTS,
    operation: ARGUMENTS,
    input: COMMAND,
    code: COMMAND,
    summary: PART,
    content: ANSWER_PART,
    output: THIRD_PARTY,
    outputs: THIRD_PARTY,
    results: object(keptFields('file_id'), { owner: 'document' }),
    error: THIRD_PARTY,
    // An MCP server's own account of its tools.
    tools: object({ ...DEFINITION, input_schema: SCHEMA, description: THIRD_PARTY }, { owner: 'tool_description' }),
  },
  { owner: 'assistant', call: toolOf },
);

const CALL_OUTPUT = object(
  { ...ITEM_IDS, acknowledged_safety_checks: 'keep', output: PART, tools: TOOL },
  { owner: 'tool', result: toolOf },
);
const SYSTEM_ITEM = object({ ...ITEM_IDS, content: PART, tools: TOOL }, { owner: 'system' });
const USER_ITEM = object({ ...ITEM_IDS, content: PART }, { owner: 'user' });
const FROM_MODEL = /_call$|^(?:reasoning|compaction|program|item_reference|mcp_list_tools|mcp_approval_request)$/;

/** A message need not have a `type`, and new kinds of call follow the names of the old ones. */
export function itemShape(node: JsonNode): Shape {
  const type = tag(node, 'type') ?? '';
  const role = tag(node, 'role');
  if (type.endsWith('_output') || role === 'tool') return CALL_OUTPUT;
  if (role === 'assistant' || (role === undefined && FROM_MODEL.test(type))) return CALL;
  return role === 'system' || role === 'developer' || type === 'additional_tools' ? SYSTEM_ITEM : USER_ITEM;
}

/** A response repeats these fields of its request. */
const ECHOED: Record<string, Shape> = {
  ...SETTINGS,
  ...keptFields('previous_response_id conversation include truncation reasoning context_management'),
  instructions: { owner: 'system' },
  tools: TOOL,
  text: object({ format: TOOL, verbosity: 'keep' }, { owner: 'tool_description' }),
  prompt: object({ version: 'keep', variables: { rest: PART, labelled: true } }),
};

const ITEMS: Rule = { turns: true, rest: itemShape };

export const REQUEST = object({ ...ECHOED, input: ITEMS, items: ITEMS });

export const RESPONSE = object({
  ...ECHOED,
  [ECHO_FIELD]: 'keep',
  ...keptFields('usage error incomplete_details first_id last_id'),
  output: itemShape,
  data: itemShape,
});
