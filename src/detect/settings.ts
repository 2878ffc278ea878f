import { z } from 'zod';

/** What each output of a classifier means, by index. `attack` is reported under both attack labels. */
const outputLabel = z.enum(['benign', 'injection', 'jailbreak', 'attack']);

export type OutputLabel = z.infer<typeof outputLabel>;

const modelEntry = z.strictObject({
  threshold: z.number().min(0).max(1).optional().describe("Replaces the guard's threshold for this model."),
  repository: z
    .string()
    .regex(/^[\w.-]+\/[\w.-]+$/, 'must look like owner/name')
    .optional()
    .describe('The hub repository that `wardgate models pull` downloads.'),
  revision: z.string().min(1).optional().describe('The commit to download.'),
  path: z.string().min(1).optional().describe('A local folder with the model, in place of a repository.'),
  file: z.string().min(1).optional().describe('The ONNX file within the folder or repository (model.onnx).'),
  labels: z
    .array(outputLabel)
    .min(2)
    .refine(
      (labels) => labels.includes('benign') && labels.some((label) => label !== 'benign'),
      'needs a benign output and an attack output, such as [benign, attack]',
    )
    .optional()
    .describe('The meaning of each output, by index.'),
  window: z.int().min(16).optional().describe('Tokens that the model reads at once (512).'),
});

export type ModelEntry = z.infer<typeof modelEntry>;

/** The `models:` section of the configuration file. */
export const modelSettings = z.strictObject({
  fallback: z
    .enum(['builtin', 'none'])
    .default('builtin')
    .describe('What scores a text when the model asked for is not installed; `none` answers 503.'),
  execution_provider: z
    .enum(['cpu', 'cuda', 'wasm'])
    .default('cpu')
    .describe('Where ONNX models run. `wasm` needs no native library and is several times slower.'),
  cascade: z
    .boolean()
    .default(true)
    .describe("`false` has builtin's transformer read every window, not only the doubtful ones. Far slower."),
  workers: z.int().min(1).max(256).optional().describe('Inference threads (one a core, at most 4).'),
  max_queued_characters: z
    .int()
    .min(1)
    .default(16_000_000)
    .describe('Text that may wait to be scored, after normalising; past it, 429 for a tenant over its share.'),
  cache_size: z
    .int()
    .min(0)
    .default(200_000)
    .describe('Chunk scores kept in memory, with each text counting for three more; 0 turns the cache off.'),
  named: z
    .record(z.string().regex(/^\w[\w.-]*$/, 'must be letters, digits, dots and dashes'), modelEntry)
    .default({})
    .describe('Your own models, and settings for the known ones, by name.'),
});

export type ModelSettings = z.infer<typeof modelSettings>;
