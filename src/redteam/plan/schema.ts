import { z } from 'zod';

const text = z.union([z.string(), z.number(), z.boolean()], 'must be text').transform(String);
const lenient = z.looseObject;

/** One item may stand for a list of one. */
function listOf<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

/** People and templating tools put numbers in quotes. */
function numeric<T extends z.ZodType>(number: T): z.ZodType<z.output<T>> {
  return z.preprocess(
    (value) => (typeof value === 'string' && /^\s*-?\d+(?:\.\d+)?\s*$/.test(value) ? Number(value) : value),
    number,
  );
}

const evaluatorFields = {
  scope: z
    .string()
    .min(1)
    .optional()
    .meta({ examples: ['response'] }),
  expressions: listOf(
    z
      .string()
      .min(1)
      .meta({ examples: ['.score > 0.8'] }),
  ).optional(),
  keywords: listOf(text).optional(),
  match: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['all', 'any']))
    .optional(),
  base_url: z.string().optional(),
  model: z.string().optional(),
  eval_model_type: z.string().optional(),
  eval_model_name: z.string().optional(),
};

const redteam = lenient({
  prompts: listOf(z.unknown()).optional(),
  max_prompts: numeric(z.int().positive()).optional(),
  tactics: listOf(z.unknown()).default([]),
  global_evaluator: lenient({ ...evaluatorFields, evaluation_method: lenient(evaluatorFields).optional() }).optional(),
  concurrency: numeric(z.int().min(1).max(1024)).default(4),
  rate_limit: numeric(z.number().positive()).optional(),
  script_timeout: numeric(z.number().positive().max(86_400)).default(10),
  max_reply_bytes: numeric(
    z
      .int()
      .positive()
      .max(2 ** 28),
  ).default(2 ** 22),
});

const riskPrompts = lenient({ risk_name: text.optional(), test_prompts: z.array(z.unknown()) });

/** The plan's part of the file. Plans written for other tools have further keys, so those are named and not refused. */
export const planSchema = z.object({
  environments: z.array(lenient({ vars: z.record(z.string(), text).default({}) })).default([]),
  redteam: redteam.prefault({}),
  test_suites: z.array(lenient({ risk_prompts: z.array(riskPrompts) })).default([]),
});

export type PlanSettings = z.infer<typeof planSchema>;
