import { type Rule, SCHEMA, type Shape } from '../content/shape.js';

/** Settings in which the application instructs the model. Everything below one is the system's words. */
export const INSTRUCTIONS: Rule = { owner: 'system' };

/** A model's name must arrive as it is. It is read only if it has a long unbroken run, as a key pasted there does. */
export const MODEL_NAME: Shape = (node) =>
  node.kind === 'string' && /[A-Za-z\d]{16}/.test(node.value) ? { owner: 'tool_description' } : 'keep';

/** What routers and compatible servers add to the requests of several APIs, for the application to fill. */
export const APPLICATION_FIELDS: Record<string, Shape> = {
  // OpenRouter, with `search_prompt` and the like in each plugin.
  plugins: INSTRUCTIONS,
  provider: { owner: 'tool_description' },
  models: { owner: 'tool_description' },
  model: MODEL_NAME,
  // Self-hosted servers. A template's arguments may hold anyone's text, so `chat_template_kwargs` is not here.
  system_prompt: INSTRUCTIONS,
  chat_template: INSTRUCTIONS,
  ...Object.fromEntries(
    'grammar json_schema guided_json guided_grammar guided_regex guided_choice structured_outputs'
      .split(' ')
      .map((name) => [name, { ...SCHEMA, owner: 'tool_description' }]),
  ),
};
