import { RE2JS } from 're2js';
import { z } from 'zod';

export const PRESET_NAMES = ['default', 'healthcare', 'finance', 'technology'] as const;

export const BUILTIN_TYPES = [
  'SECRET',
  'EMAIL',
  'PHONE',
  'CREDIT_CARD',
  'IBAN',
  'SSN',
  'NATIONAL_ID',
  'ID_NUMBER',
  'IP_ADDRESS',
  'MAC_ADDRESS',
  'DOMAIN',
  'PERSON',
  'STREET_ADDRESS',
  'DATE_OF_BIRTH',
  'DATE',
  'CUSTOM',
] as const;

const typeName = z.string().regex(/^[A-Z][A-Z0-9_]{0,39}$/, 'A type is written in capitals, such as EMPLOYEE_ID');
const action = z.enum(['mask', 'redact', 'block', 'off']);

const ownDomain = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z\d-]+(?:\.[a-z\d-]+)+$/, 'Give a bare domain, such as fernhill.example. It covers every host under it');

const ownPattern = z.strictObject({
  type: typeName,
  pattern: z.string().min(1).superRefine(checkPattern),
  description: z.string().optional(),
});

function checkPattern(pattern: string, context: z.RefinementCtx): void {
  try {
    if (RE2JS.compile(pattern).matches('')) context.addIssue('The pattern matches empty text: use + in place of *');
  } catch (error) {
    context.addIssue(`Not an RE2 pattern, which has no look-around or back-references (${(error as Error).message})`);
  }
}

/** The `masking:` section of the configuration file. */
export const maskingSettings = z
  .strictObject({
    enabled: z.boolean().default(true),
    preset: z.enum(PRESET_NAMES).default('default'),
    threshold: z.number().min(0).max(1).optional().describe("The least confidence that counts. Beats the preset's."),
    types: z.record(typeName, action).default({}).describe("What to do with each type. Beats the preset's choice."),
    patterns: z.array(ownPattern).default([]).describe('RE2 patterns. With a group, only the first group is masked.'),
    always: z.array(z.string().trim().min(1)).default([]).describe('Words and phrases to mask, as type CUSTOM.'),
    internal_domains: z
      .array(ownDomain)
      .default([])
      .describe('Your own domains: these and hosts under them are masked.'),
    never: z.array(z.string().trim().min(1)).default([]).describe('Values, and @domains, to leave as written.'),
  })
  .superRefine((settings, context) => {
    const known: string[] = [...BUILTIN_TYPES, ...settings.patterns.map(({ type }) => type)];
    for (const type of Object.keys(settings.types).filter((name) => !known.includes(name))) {
      const message = `Unknown type ${type}. The types are ${known.join(', ')}`;
      context.addIssue({ code: 'custom', path: ['types', type], message });
    }
  });

export type MaskingSettings = z.infer<typeof maskingSettings>;
export type Action = z.infer<typeof action>;
export type PresetName = (typeof PRESET_NAMES)[number];
