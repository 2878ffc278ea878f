import {
  ANSWER,
  ARGUMENTS,
  byTag,
  COMMAND,
  ECHO_FIELD,
  keptFields,
  LABEL,
  LABELS,
  object,
  PROMPT,
  type Rule,
  type Shape,
  stringAt,
} from '../../content/shape.js';
import { INSTRUCTIONS } from '../application-fields.js';
import { DEFINITION, SETTINGS } from './common.js';

const IMAGE = object({ url: { media: 'image' }, detail: 'keep' }, { media: 'image' });

const AUDIO = object({ data: { media: 'audio' }, format: 'keep' }, { media: 'audio' });

export const PART: Rule = object(
  {
    text: {},
    refusal: {},
    image_url: IMAGE,
    video_url: object({ url: { media: 'video' } }, { media: 'video' }),
    audio_url: object({ url: { media: 'audio' } }, { media: 'audio' }),
    input_audio: AUDIO,
    file: object({ file_data: { media: 'file' }, file_id: { media: 'file' }, filename: LABEL }),
    // Mistral's.
    document_url: { media: 'file' },
    document_name: LABEL,
    file_id: { media: 'file' },
    thinking: () => THINKING,
    ...keptFields('prompt_cache_breakpoint signature reference_ids'),
  },
  { asText: (text) => ({ type: 'text', text }) },
);

/** Thinking is prose, even where the answer is JSON. */
const THINKING: Rule = { ...PART, kind: 'text' };

const FUNCTION_CALL = object({ name: 'keep', arguments: ARGUMENTS });
const TOOL_CALL = object(
  {
    function: FUNCTION_CALL,
    custom: object({ name: 'keep', input: COMMAND }),
    extra_content: 'keep',
  },
  {
    call: (call) => ({
      id: stringAt(call, 'id'),
      name: stringAt(call, 'function', 'name') ?? stringAt(call, 'custom', 'name'),
    }),
  },
);

/** `extra_content` carries Gemini's thought signatures, and `reasoning_details` signed reasoning on routers. */
const ASSISTANT_MESSAGE = object(
  {
    ...keptFields('extra_content reasoning_details thinking_blocks'),
    content: { ...PART, ...ANSWER },
    name: LABEL,
    function_call: FUNCTION_CALL,
    tool_calls: TOOL_CALL,
    audio: object({ data: 'keep' }),
    images: PART,
    annotations: object({ url_citation: object({}) }),
  },
  { owner: 'assistant' },
);

const message = (owner: Rule['owner']): Rule => object({ content: PART, name: LABEL }, { owner });
const TOOL_MESSAGE = object(
  { ...keptFields('tool_call_id name'), content: PART },
  { owner: 'tool', result: (result) => ({ id: stringAt(result, 'tool_call_id'), name: stringAt(result, 'name') }) },
);

export const MESSAGE = byTag(
  'role',
  {
    system: message('system'),
    developer: message('system'),
    assistant: ASSISTANT_MESSAGE,
    tool: TOOL_MESSAGE,
    function: TOOL_MESSAGE,
  },
  message('user'),
);

const FUNCTION = object(DEFINITION, { owner: 'tool_description' });
export const RESPONSE_FORMAT = object({ json_schema: FUNCTION }, { owner: 'tool_description' });

export const CHAT_REQUEST = object({
  ...SETTINGS,
  ...keptFields('function_call reasoning_effort modalities audio agent_id prompt_mode'),
  messages: { turns: true, rest: MESSAGE },
  tools: object({ function: FUNCTION, custom: FUNCTION }, { owner: 'tool_description' }),
  functions: FUNCTION,
  response_format: RESPONSE_FORMAT,
  prediction: object({ content: PART }, LABEL),
  web_search_options: LABELS,
  // Where a router takes these from the Responses and Messages APIs.
  instructions: INSTRUCTIONS,
  system: INSTRUCTIONS,
  context_management: INSTRUCTIONS,
});

export const COMPLETIONS_REQUEST = object({ ...SETTINGS, prompt: PROMPT, suffix: {} });
export const EMBEDDINGS_REQUEST = object({ ...SETTINGS, input: PROMPT });
export const MODERATIONS_REQUEST = object({ ...SETTINGS, input: PART });

/** Logprobs spell the masked text token by token, and cannot be restored. */
export const REPLY: Shape = object({
  [ECHO_FIELD]: 'keep',
  ...keptFields('usage system_fingerprint service_tier first_id last_id'),
  choices: object({ ...keptFields('logprobs finish_reason'), message: ASSISTANT_MESSAGE, messages: MESSAGE, text: {} }),
  data: object({ tool_calls: TOOL_CALL }),
});
