import { mediaTypeOf } from '../../content/media.js';
import {
  ANSWER,
  ARGUMENTS,
  ECHO_FIELD,
  keptFields,
  LABEL,
  LABELS,
  object,
  type Rule,
  SCHEMA,
  type Shape,
  stringAt,
  TOOL_OUTPUT,
  type ToolReference,
  tag,
} from '../../content/shape.js';
import { itemsOf, type JsonNode } from '../../wire/json-nodes.js';
import { INSTRUCTIONS, MODEL_NAME } from '../application-fields.js';

const MEDIA_BY_TYPE = { image: 'image', audio: 'audio', video: 'video', document: 'file' } as const;

export const ANNOTATION = object(keptFields('media_id place_id document_uri'));
const TEXT = object({ text: {}, annotations: ANNOTATION });

/** Whether this is a piece of content, as opposed to a step, or to a tool's own JSON. */
export function isContent(node: JsonNode): boolean {
  const type = tag(node, 'type') ?? '';
  return type === 'text' || Object.hasOwn(MEDIA_BY_TYPE, type);
}

function contentShape(content: JsonNode): Rule {
  const type = tag(content, 'type');
  if (type === 'text' || !isContent(content)) return TEXT;
  const mimeType = tag(content, 'mime_type');
  const media = mimeType ? mediaTypeOf(mimeType) : MEDIA_BY_TYPE[type as keyof typeof MEDIA_BY_TYPE];
  return object(
    { ...keptFields('mime_type resolution processing'), data: { media, mimeType }, uri: { media }, name: LABEL },
    { asText: (text) => ({ type: 'text', text }) },
  );
}

const IDS = keptFields('call_id name server_name signature search_type retrieval_type');

/** The provider's own tools have no name but their steps' type, as in `google_search_call`. */
function toolOf(step: JsonNode, idKey: string): ToolReference {
  const builtIn = /^(?!function_)(\w{1,40})_(?:call|result)$/.exec(tag(step, 'type') ?? '')?.[1];
  return { id: stringAt(step, idKey), name: stringAt(step, 'name') ?? builtIn };
}

const CALL = object({ ...IDS, arguments: ARGUMENTS }, { owner: 'assistant', call: (step) => toolOf(step, 'id') });

/** A result is content, or JSON of any form. A record with `type: "text"` and more in it is read in full either way. */
const RESULT_VALUE: Shape = (result) => {
  if (result.kind === 'array') return itemsOf(result).every(isContent) ? {} : TOOL_OUTPUT;
  return isContent(result) ? contentShape(result) : TOOL_OUTPUT;
};
const RESULT = object({ ...IDS, result: RESULT_VALUE }, { owner: 'tool', result: (step) => toolOf(step, 'call_id') });

const THOUGHT = object({ ...IDS, summary: contentShape, content: contentShape }, { owner: 'assistant' });
const OUTPUT = object(
  { content: (content) => (isContent(content) ? { ...contentShape(content), ...ANSWER } : nested(content)) },
  { owner: 'assistant' },
);
const INPUT = object(
  { content: (content) => (isContent(content) ? contentShape(content) : nested(content)) },
  { owner: 'user' },
);

/** The API's earlier form has messages with a role, and calls and results among their content. */
function nested(content: JsonNode): Shape {
  return content.kind === 'object' ? stepShape(content) : {};
}

/** A step, or a piece of content that stands for one of the user's. New tools follow the names of the old ones. */
export function stepShape(step: JsonNode): Shape {
  const type = tag(step, 'type') ?? '';
  if (isContent(step)) return contentShape(step);
  if (type.endsWith('_result')) return RESULT;
  if (type.endsWith('_call')) return CALL;
  if (type === 'thought' || type === 'thought_summary') return THOUGHT;
  return type === 'model_output' || tag(step, 'role') === 'model' ? OUTPUT : INPUT;
}

/** The addresses and credentials of servers are meant for the provider, and do not work masked. */
const TOOL = object(
  {
    ...keptFields(`name url headers allowed_tools file_search_store_names search_types retrieval_types
      exa_ai_search_config parallel_ai_search_config rag_store_config vertex_ai_search_config
      excluded_predefined_functions disabled_safety_policies environment metadata_filter`),
    description: {},
    parameters: SCHEMA,
  },
  { owner: 'tool_description' },
);

const FORMAT: Rule = object({ ...keptFields('mime_type gcs_uri'), schema: SCHEMA }, { owner: 'tool_description' });
const FORMAT_TYPES = new Set(['text', 'image', 'audio', 'video']);

/** A format with no such type is a bare schema. */
export function isBareSchema(format: JsonNode): boolean {
  return format.kind === 'object' && !FORMAT_TYPES.has(tag(format, 'type') ?? '');
}

/** An interaction repeats these fields of its request. */
const ECHOED: Record<string, Shape> = {
  ...keptFields(`agent previous_interaction_id cached_content continuation_token response_mime_type response_modalities
    safety_settings service_tier`),
  model: MODEL_NAME,
  system_instruction: INSTRUCTIONS,
  tools: TOOL,
  generation_config: object(
    { ...keptFields('tool_choice speech_config image_config video_config'), stop_sequences: LABEL },
    { owner: 'tool_description' },
  ),
  response_format: (format) => (isBareSchema(format) ? { ...SCHEMA, owner: 'tool_description' } : FORMAT),
  labels: LABELS,
  webhook_config: object({ uris: 'keep', user_metadata: LABELS }),
  environment: (environment) => (environment.kind === 'string' ? 'keep' : ENVIRONMENT),
};

/** An agent's sandbox. Its variables and its network's credentials are for the provider to use. */
const ENVIRONMENT = object({
  ...keptFields('environment_id env network'),
  sources: object({ ...keptFields('source target encoding'), content: { owner: 'document' } }),
});

/** A list of content is one message, whose parts are scored together. */
const INPUT_FIELD: Shape = (input) =>
  itemsOf(input).length > 0 && itemsOf(input).every(isContent)
    ? {}
    : isContent(input)
      ? contentShape(input)
      : { turns: true, rest: stepShape };

export const REQUEST = object({ ...ECHOED, input: INPUT_FIELD });

/** An interaction apart from its steps. */
export const INTERACTION = object({
  ...ECHOED,
  [ECHO_FIELD]: 'keep',
  ...keptFields('steps usage errors created updated environment_id continuation_ids'),
  input: stepShape,
  outputs: stepShape,
});
