import { z } from 'zod';
import { DIALECTS } from '../dialects/registry.js';
import { policyOverrides } from '../pipeline/policy.js';
import { awsSettings } from './aws.js';

const scalars = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
const transform = z.union([z.string(), z.record(z.string(), z.unknown())]);
const kind = z.preprocess(
  (name) => (typeof name === 'string' ? name.toLowerCase() : name),
  z.enum(['http', 'https'], 'must be http, the only kind of provider'),
);

/** What `serve` needs to know where the URL does not tell it. They may stand beside `config` or inside it. */
const serving = {
  api: z
    .enum(DIALECTS.map(({ api }) => api))
    .optional()
    .describe('The API that the provider speaks.'),
  base_url: z.string().optional().describe('What an SDK would be given as its base URL.'),
  serve: z.boolean().optional().describe('`false` makes the provider a red-team target only.'),
};

const providerConfig = z.strictObject({
  url: z
    .string()
    .optional()
    .meta({ examples: ['https://api.openai.com/v1/chat/completions'] }),
  method: z
    .string()
    .toUpperCase()
    .pipe(z.enum(['GET', 'POST', 'PUT', 'DELETE', 'PATCH']))
    .optional(),
  headers: scalars.nullish(),
  queryParams: scalars.nullish(),
  body: z
    .unknown()
    .optional()
    .meta({ examples: [{ model: 'gpt-4o-mini', messages: '{{messages | dump}}' }] }),
  raw_request: z.string().optional(),
  use_https: z.boolean().optional(),
  transform_request: transform.nullish(),
  transform_response: transform.nullish(),
  validate_response: z.string().nullish(),
  max_retries: z.int().min(0).optional(),
  timeout: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe('Seconds for one request.')
    .meta({ examples: [60] }),
  type: z.unknown().optional(),
  example_response: z.unknown().optional(),
  ...serving,
});

/** A key with nothing after it is as if left out; tools that write plans give every unused key as null. */
function withoutNulls(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, inner]) => inner !== null));
}

const provider = z
  .strictObject({
    // An error's example shows the first two keys.
    id: kind.optional(),
    config: z.preprocess(withoutNulls, providerConfig).prefault({}),
    provider: kind.optional(),
    label: z.string().min(1).optional().describe('Names the provider in metrics, and in the path prefix /LABEL/.'),
    models: z.array(z.string().min(1)).optional().describe('The model names that go here; * stands for any text.'),
    aws: awsSettings.optional(),
    policy: policyOverrides.optional(),
    ...serving,
  })
  .refine(({ base_url, config }) => base_url ?? config.base_url ?? config.url ?? config.raw_request, {
    path: ['config', 'url'],
    message: 'is missing: a provider needs url, base_url or raw_request',
  });

/** One entry of `providers:`, for `serve` and for `redteam run` alike. */
export const providerSettings = z.preprocess(withoutNulls, provider);

export type ProviderSettings = z.infer<typeof providerSettings>;
