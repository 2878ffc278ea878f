import { keptFields, LABEL, LABELS, object, SCHEMA, type Shape } from '../../content/shape.js';
import { APPLICATION_FIELDS } from '../application-fields.js';

/** Request fields that OpenAI's endpoints share. */
export const SETTINGS: Record<string, Shape> = {
  ...keptFields('service_tier stream_options logit_bias tool_choice encoding_format prompt_cache_retention verbosity'),
  ...APPLICATION_FIELDS,
  stop: LABEL,
  user: LABEL,
  safety_identifier: LABEL,
  prompt_cache_key: LABEL,
  metadata: LABELS,
};

/** A function as a tool, or a named output format. */
export const DEFINITION: Record<string, Shape> = {
  name: 'keep',
  description: {},
  parameters: SCHEMA,
  schema: SCHEMA,
  output_schema: SCHEMA,
  format: object({ syntax: 'keep', grammar: object({ syntax: 'keep' }) }),
};

/** A filter on the attributes of stored files. It is masked as they are, so that it matches their stand-ins. */
export const FILE_FILTER: Shape = LABELS;
