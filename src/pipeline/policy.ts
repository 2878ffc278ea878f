import { z } from 'zod';
import { PRESET_NAMES } from '../mask/settings.js';
import { PROFILE_NAMES } from './profiles.js';
import { contradictions } from './spellings.js';

export const OVERRIDABLE = ['model', 'threshold', 'mode', 'preset'] as const;

const action = z.enum(['block', 'replace', 'report', 'off']);
const TAG_NAME = /^[\p{L}_][\p{L}\p{N}_:.-]*$/u;
const WITHOUT_PATH = /^\s*(?:\w+:\/\/)?[^/]*\/?\s*$/;

const fields = {
  model: z.string().min(1).describe('The model that scores texts.'),
  threshold: z.number().min(0).max(1).describe('A text is flagged when an attack score is above this.'),
  mode: z.enum(['block', 'observe']).describe('`observe` only reports attacks. Masking and its refusals still apply.'),
  profile: z.enum(PROFILE_NAMES).describe('A named set of these settings. One that is given beside it wins.'),
  actions: z
    .strictObject({ user: action, tool: action, document: action, system: action, tool_description: action })
    .partial()
    .describe('What happens to a flagged text, by its source.'),
  tools: z
    .record(z.string().min(1), action)
    .describe("The action for a tool's results, by the tool's name; * stands for any text.")
    .meta({ examples: [{ 'read_*': 'report' }] }),
  trusted: z
    .array(z.string().regex(/\S/, 'is blank'))
    .describe("The application's own passages and {slot} templates, or file:// patterns. They are not scored.")
    .meta({ examples: [['A passage.', 'file://prompts/*.txt']] }),
  document_tags: z
    .array(z.string().regex(TAG_NAME, "must be a tag's name, without < and >"))
    .describe('Text inside these tags, in a user or system message, is scored as a document.')
    .meta({ examples: [['context', 'document']] }),
  on_block: z
    .enum(['error', 'reply'])
    .describe('`reply` answers a blocked request with block_message, as a model would.'),
  block_message: z.string().regex(/\S/, 'is blank').describe('The answer to a blocked request, with on_block: reply.'),
  tool_calls: z
    .enum(['report', 'withhold', 'off'])
    .describe('What happens to a tool call whose destination came from third-party text.'),
  tool_call_rules: z
    .record(z.string().min(1), z.enum(['allow', 'withhold']))
    .describe("Tools whose calls are always allowed or always withheld, by the tool's name; * stands for any text.")
    .meta({ examples: [{ 'delete_*': 'withhold', web_search: 'allow' }] }),
  trusted_destinations: z
    .array(
      z
        .string('must be in quotes, or a number loses its + and its leading zeros')
        .regex(/\S/, 'is blank')
        .regex(WITHOUT_PATH, 'must be a host without a path, since the whole host is trusted')
        .regex(/^[^,;]*$/, 'must be one destination. Give each its own entry in the list'),
    )
    .describe('Hosts, addresses, accounts and phone numbers that calls and links may go to; * stands for any text.')
    .meta({ examples: [['*.fernhill.example']] }),
  prompt_leak: z.enum(['off', 'report', 'block']).describe('What happens to a reply that recites the system prompt.'),
  history: z.enum(['replace', 'block']).describe('What `block` does to a flagged older message.'),
  on_flagged_tool_result: z.enum(['replace', 'block']).describe('Sets actions.tool and actions.document.'),
  classify_system: z.boolean().describe('Sets actions.system to block, or to off.'),
  classify_tool_descriptions: z.boolean().describe('Sets actions.tool_description to block, or to off.'),
  uninspectable: z.enum(['pass', 'refuse']).describe('What happens to images, audio, video and binary files.'),
  pdf: z
    .enum(['report', 'text', 'refuse'])
    .describe('A PDF that holds sensitive values passes and they are counted, goes as its masked text, or is refused.'),
  header_overrides: z.array(z.enum(OVERRIDABLE)).describe('What callers may set with an x-wardgate-NAME header.'),
};

const level = z.strictObject(fields).partial();

/** The `guard:` section of the configuration file. What a profile may set has no default here, or that would beat it. */
export const guardSettings = level
  .extend({
    model: fields.model.default('builtin'),
    threshold: fields.threshold.default(0.8),
    mode: fields.mode.default('block'),
    block_message: fields.block_message.default('That message was blocked for security reasons. Please reword it.'),
    history: fields.history.default('replace'),
    uninspectable: fields.uninspectable.default('pass'),
    pdf: fields.pdf.default('report'),
    header_overrides: fields.header_overrides.default([]),
  })
  .superRefine(contradictions);

/** What a provider, a gateway key or a request may set differently. */
export const policyOverrides = level
  .extend({ preset: z.enum(PRESET_NAMES).describe('The masking preset.').optional() })
  .superRefine(contradictions);

export type GuardSettings = z.infer<typeof guardSettings>;
export type PolicyOverrides = z.infer<typeof policyOverrides>;
