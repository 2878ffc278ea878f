import { z } from 'zod';
import { DEFAULT_DOCUMENT_LIMITS } from '../content/documents/documents.js';
import { modelSettings } from '../detect/settings.js';
import { maskingSettings } from '../mask/settings.js';
import { IDLE_SECONDS } from '../net/agent.js';
import { guardSettings } from '../pipeline/policy.js';
import { auditSettings } from '../telemetry/audit-log.js';
import { providerSettings } from '../upstreams/schema.js';
import { parseHttpUrl } from '../upstreams/upstreams.js';
import { vaultSettings } from '../vault/settings.js';
import { accessSettings } from './access.js';

const MIB = 1024 * 1024;
/** Longer waits overflow a timer. */
const seconds = z.number().positive().max(86_400);
const count = z.int().positive();

const serverSettings = z.strictObject({
  host: z.string().min(1).default('127.0.0.1'),
  port: z.int().min(0).max(65535).default(8000),
  log_level: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  shutdown_timeout: seconds.default(120).describe('Seconds that open requests get to finish after SIGTERM.'),
});

const proxySettings = z.strictObject({
  upstream: z
    .string()
    .refine((text) => text === 'echo' || parseHttpUrl(text), 'must be an http or https URL, or echo')
    .optional()
    .describe('One server for every API, in place of `providers`.')
    .meta({ examples: ['http://127.0.0.1:11434'] }),
  timeout: seconds.default(600).describe('Seconds that an upstream may stay silent.'),
  idle_timeout: z
    .number()
    .min(0)
    .max(86_400)
    .default(IDLE_SECONDS)
    .describe('Seconds that an idle connection to an upstream is kept for reuse; 0 opens one for each request.'),
  public_url: z
    .string()
    .refine(
      (text) => parseHttpUrl(text) && !/[?#@]/.test(text),
      'must be an http or https URL, without a query or login',
    )
    .optional()
    .describe("The address at which clients reach the gateway, for a batch's `results_url`.")
    .meta({ examples: ['https://llm.fernhill.example'] }),
  ca_file: z.string().min(1).optional().describe('A PEM file of further certificate authorities to trust.'),
  allow_paths: z
    .array(z.string().regex(/^\/[\w./*:-]*$/, 'must be a path; * stands for any text'))
    .default([])
    .describe('Paths of files, batches or unknown APIs whose bodies are forwarded, neither masked nor scored.')
    .meta({ examples: [['/v1/files', '/v1/audio/*']] }),
  allow_token_ids: z
    .boolean()
    .default(false)
    .describe('Forwards token ids of an unknown encoding, neither masked nor scored.'),
});

const limitSettings = z.strictObject({
  body_bytes: count.default(32 * MIB).describe('One request body, after decompression.'),
  batch_bytes: count.default(256 * MIB).describe('One batch, after decompression. body_bytes holds for each line.'),
  text_characters: count.default(4_000_000).describe('All the text of one request.'),
  texts: count.default(1000).describe('Texts in one request to the guard API.'),
  json_depth: count.max(256).default(128),
  json_values: count.default(500_000).describe('Values in one request body.'),
  request_texts: count.default(50_000).describe('Texts in one request, with the strings inside its tool results.'),
  tokens: count.default(8_000_000).describe('Tokens scored for one request, after normalising.'),
  masked_values: count.default(100_000).describe('Values masked in one request, repeats included.'),
  document_seconds: seconds
    .default(DEFAULT_DOCUMENT_LIMITS.document_seconds)
    .describe('Seconds to read one PDF or Office file; past it, it is uninspectable.'),
  document_unpacked_bytes: count
    .default(DEFAULT_DOCUMENT_LIMITS.document_unpacked_bytes)
    .describe('One such file once it is unpacked; likewise.'),
  upload_timeout: seconds.default(10).describe('Seconds in which an upload must end or bring 1 KiB a second.'),
  reply_bytes: count.default(64 * MIB).describe('One whole reply, or one event of a stream, that must be restored.'),
  open_requests: count.default(4096).describe('Requests under way; past it, 429 for a tenant over its share.'),
  buffered_bytes: count.default(96 * MIB).describe('Request bodies in memory at once, shared likewise.'),
  spooled_bytes: count.default(2048 * MIB).describe('Guarded batches that wait on disk at once, shared likewise.'),
  working_bytes: count
    .default(128 * MIB)
    .describe('Memory for what is built from bodies, by estimate, shared likewise.'),
});

/** The gateway's part of the configuration file. */
export const settingsSchema = z.strictObject({
  server: serverSettings.prefault({}),
  cache_dir: z.string().min(1).optional().describe('Holds downloaded models, the embedded vault and the secret.'),
  cache_ttl: count
    .max(315_360_000)
    .default(3600)
    .describe('Seconds that contexts and scores live after their last use.'),
  providers: z.array(providerSettings).default([]),
  guard: guardSettings.prefault({}),
  masking: maskingSettings.prefault({}),
  models: modelSettings.prefault({}),
  vault: vaultSettings.prefault({}),
  proxy: proxySettings.prefault({}),
  access: accessSettings.prefault({}),
  audit: auditSettings.prefault({}),
  limits: limitSettings.prefault({}),
});

/** Top-level keys that belong to a red-team plan, which may be the same file. */
export const PLAN_KEYS = ['environments', 'redteam', 'test_suites', 'agent', 'threat_model'];

export type Settings = z.infer<typeof settingsSchema>;
export type Limits = Settings['limits'];
