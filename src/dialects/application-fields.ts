import { type Rule, SCHEMA, type Shape } from '../content/shape.js';

/** Settings in which the application instructs the model. Everything below one is the system's words. */
export const INSTRUCTIONS: Rule = { owner: 'system' };

/** What routers and compatible servers add to the requests of several APIs, for the application to fill. */
export const APPLICATION_FIELDS: Record<string, Shape> = {
  // OpenRouter, with `search_prompt` and the like in each plugin.
  plugins: INSTRUCTIONS,
  provider: { owner: 'tool_description' },
  models: { owner: 'tool_description' },
  // Self-hosted servers. A template's arguments may hold anyone's text, so `chat_template_kwargs` is not here.
  system_prompt: INSTRUCTIONS,
  chat_template: INSTRUCTIONS,
  ...Object.fromEntries(
    'grammar json_schema guided_json guided_grammar guided_regex guided_choice structured_outputs'
      .split(' ')
      .map((name) => [name, { ...SCHEMA, owner: 'tool_description' }]),
  ),
};
