import {
  ARGUMENTS,
  byTag,
  keptFields,
  LABEL,
  object,
  PROMPT,
  type Rule,
  SCHEMA,
  stringAt,
} from '../../content/shape.js';
import { MODEL_NAME } from '../application-fields.js';

const IMAGES: Rule = { media: 'image' };

export const TOOL_CALL = object(
  { function: object({ name: 'keep', arguments: ARGUMENTS }) },
  { owner: 'assistant', call: (call) => ({ id: stringAt(call, 'id'), name: stringAt(call, 'function', 'name') }) },
);

const message = (owner: Rule['owner']): Rule =>
  object(
    { ...keptFields('tool_name tool_call_id'), content: {}, thinking: {}, images: IMAGES, tool_calls: TOOL_CALL },
    { owner },
  );

const TOOL_MESSAGE: Rule = {
  ...message('tool'),
  result: (result) => ({ id: stringAt(result, 'tool_call_id'), name: stringAt(result, 'tool_name') }),
};

const MESSAGE = byTag(
  'role',
  { system: message('system'), assistant: message('assistant'), tool: TOOL_MESSAGE },
  message('user'),
);

/** Serves chat, generate and embed alike. `context` is the token ids of text that was masked when it was sent. */
export const REQUEST = object({
  ...keptFields('keep_alive think context'),
  model: MODEL_NAME,
  system: { owner: 'system' },
  template: { owner: 'system' },
  messages: { turns: true, rest: MESSAGE },
  prompt: PROMPT,
  input: PROMPT,
  suffix: {},
  images: IMAGES,
  tools: object({ function: object({ name: 'keep', parameters: SCHEMA }) }, { owner: 'tool_description' }),
  format: { ...SCHEMA, owner: 'tool_description' },
  options: object({}, LABEL),
});
