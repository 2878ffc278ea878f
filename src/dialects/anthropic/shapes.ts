import { mediaTypeOf } from '../../content/media.js';
import {
  ANSWER,
  ARGUMENTS,
  byTag,
  ECHO_FIELD,
  keptFields,
  LABEL,
  LABELS,
  member,
  object,
  type Rule,
  SCHEMA,
  type Shape,
  stringAt,
  tag,
} from '../../content/shape.js';
import { type JsonNode, stringOf } from '../../wire/json-nodes.js';
import { APPLICATION_FIELDS, INSTRUCTIONS } from '../application-fields.js';

const IDS = keptFields(`tool_use_id file_id container_id server_name tool_name caller error_code
  encrypted_content encrypted_index encrypted_stdout`);

export const CITATION = object(IDS);

const asText = (data: string): object => ({ type: 'text', media_type: 'text/plain', data });

function sourceShape(media: 'image' | 'file'): Shape {
  return (source) => {
    const mimeType = tag(source, 'media_type');
    const data: Rule = tag(source, 'type') === 'text' ? {} : { media: mediaTypeOf(mimeType), mimeType };
    return object({ media_type: 'keep', data, url: { media }, file_id: { media }, content: blockShape }, { asText });
  };
}

const CONTENT = { ...IDS, text: {}, content: blockShape, citations: CITATION };
const TEXT = object(CONTENT, ANSWER);
const OTHER = object(CONTENT);
const IMAGE = object({ source: sourceShape('image') });
const DOCUMENT = object({ ...CONTENT, source: sourceShape('file') }, { owner: 'document' });
const TOOL_USE = object(
  { ...IDS, name: 'keep', input: ARGUMENTS },
  { call: (block) => ({ id: stringAt(block, 'id'), name: stringAt(block, 'name') }) },
);
const TOOL_RESULT = object(CONTENT, { owner: 'tool', result: (block) => ({ id: stringAt(block, 'tool_use_id') }) });
const TOOL: Rule = object(
  {
    ...keptFields('name server_name mcp_server_name allowed_domains blocked_domains allowed_callers configs'),
    input_schema: SCHEMA,
    input_examples: { data: true },
    // Blocks that list or add tools hold them here.
    tool: () => TOOL,
    tools: () => TOOL,
    definition: () => TOOL,
  },
  { owner: 'tool_description' },
);
const REASONING = { ...IDS, signature: 'keep', data: 'keep' } as const;
const SIGNED = object(REASONING, { kind: 'signed' });
const UNSIGNED = object(REASONING);

/** Tool results stand inside user messages, and those of server tools inside the assistant's. */
export function blockShape(block: JsonNode): Shape {
  const type = tag(block, 'type') ?? '';
  if (type === 'text') return TEXT;
  if (type === 'image') return IMAGE;
  if (type === 'document' || type === 'search_result') return DOCUMENT;
  if (type === 'mcp_tool_listing' || type === 'tool_addition' || type === 'tool_removal') return TOOL;
  if (type.endsWith('tool_use')) return TOOL_USE;
  if (type.endsWith('tool_result')) return TOOL_RESULT;
  if (type !== 'thinking' && type !== 'redacted_thinking' && type !== 'compaction') return OTHER;
  // Compatible servers send thinking without a signature, and nothing vouches for such text.
  return stringOf(member(block, 'signature') ?? member(block, 'encrypted_content')) ? SIGNED : UNSIGNED;
}

const message = (owner: Rule['owner']): Rule => object({ content: blockShape }, { owner });
const FORMAT = object({ schema: SCHEMA }, { owner: 'tool_description' });

export const REQUEST: Rule = object({
  ...keptFields(
    'tool_choice thinking service_tier mcp_servers container thread betas inference_geo fallback_credit_token resumption',
  ),
  system: { ...OTHER, owner: 'system' },
  messages: {
    turns: true,
    rest: byTag('role', { assistant: message('assistant'), system: message('system') }, message('user')),
  },
  tools: TOOL,
  output_config: object({ effort: 'keep', format: FORMAT }),
  output_format: FORMAT,
  ...APPLICATION_FIELDS,
  compaction: object({}, INSTRUCTIONS),
  // Each may set the request's own settings differently for another model.
  fallbacks: () => REQUEST,
  context_management: { owner: 'system', data: true },
  stop_sequences: LABEL,
  metadata: LABELS,
});

export const ASSISTANT_BLOCK: Shape = (block) => {
  const shape = blockShape(block);
  return typeof shape === 'object' ? { owner: 'assistant', ...shape } : shape;
};

/** A block that the model could not finish has no signature, and its arguments are half a JSON text. */
const INCOMPLETE_BLOCK = object(
  { ...IDS, ...keptFields('name thinking'), partial_json: ARGUMENTS },
  { owner: 'assistant' },
);

export const MESSAGE = object({
  [ECHO_FIELD]: 'keep',
  ...keptFields('usage stop_reason container'),
  content: ASSISTANT_BLOCK,
  incomplete_content: INCOMPLETE_BLOCK,
  stop_details: object(keptFields('fallback_credit_token resumption')),
});
