import {
  ANSWER,
  ARGUMENTS,
  byTag,
  ECHO_FIELD,
  keptFields,
  LABEL,
  LABELS,
  type MediaType,
  member,
  object,
  type Rule,
  SCHEMA,
  type Shape,
  stringAt,
  TOOL_OUTPUT,
  tag,
} from '../../content/shape.js';
import type { JsonNode } from '../../wire/json-nodes.js';
import { REQUEST as CLAUDE_REQUEST } from '../anthropic/shapes.js';

const TEXT_FORMATS = new Set(['txt', 'md', 'csv', 'html']);

function source(media: MediaType, mimeType?: string): Rule {
  const s3Location = object({ uri: { media }, bucketOwner: 'keep' });
  return object({ bytes: { media, mimeType }, s3Location, text: {}, content: object({ text: {} }) });
}

const mediaShape = (media: MediaType): Rule => object({ format: 'keep', source: source(media) });
const IMAGE = mediaShape('image');

function documentShape(document: JsonNode): Shape {
  const mimeType = TEXT_FORMATS.has(tag(document, 'format') ?? '') ? 'text/plain' : undefined;
  const fields = { ...keptFields('format citations'), name: {}, context: {}, source: source('file', mimeType) };
  return object(fields, { owner: 'document' });
}

const REASONING = { text: {}, signature: 'keep' } as const;
const SIGNED = object(REASONING, { kind: 'signed' });
const UNSIGNED = object(REASONING);

export const CITATION = object({ title: {}, source: {}, sourceContent: object({ text: {} }) });

/** A block has one member, whose key is its type. */
const BLOCK_FIELDS: Record<string, Shape> = {
  ...keptFields('cachePoint toolAddition toolRemoval'),
  text: ANSWER,
  json: TOOL_OUTPUT,
  image: IMAGE,
  video: mediaShape('video'),
  audio: mediaShape('audio'),
  document: documentShape,
  searchResult: object(
    { source: {}, title: {}, content: object({ text: {} }), citations: 'keep' },
    { owner: 'document' },
  ),
  guardContent: object({ text: object({ text: {}, qualifiers: 'keep' }), image: IMAGE }),
  citationsContent: object({ content: object({ text: ANSWER }), citations: CITATION }),
  reasoningContent: object({
    reasoningText: (reasoning) => (stringAt(reasoning, 'signature') ? SIGNED : UNSIGNED),
    redactedContent: 'keep',
  }),
  toolUse: object(
    { ...keptFields('toolUseId name'), input: ARGUMENTS },
    { call: (call) => ({ id: stringAt(call, 'toolUseId'), name: stringAt(call, 'name') }) },
  ),
  toolResult: object(
    { toolUseId: 'keep', content: blockShape },
    { owner: 'tool', result: (result) => ({ id: stringAt(result, 'toolUseId') }) },
  ),
};
const BLOCK = object(BLOCK_FIELDS);
const DOCUMENT_BLOCK = object(BLOCK_FIELDS, { asText: (text) => ({ text }) });

export function blockShape(block: JsonNode): Shape {
  return member(block, 'document') ? DOCUMENT_BLOCK : BLOCK;
}

const message = (owner: Rule['owner']): Rule => object({ content: blockShape }, { owner });
const DEFINITION = object(
  { name: 'keep', description: {}, inputSchema: object({ json: SCHEMA }), schema: {} },
  { owner: 'tool_description' },
);

export const CONVERSE_REQUEST = object({
  ...keptFields('guardrailConfig performanceConfig serviceTier projectIdentifier additionalModelResponseFieldPaths'),
  system: { ...BLOCK, owner: 'system' },
  messages: {
    turns: true,
    rest: byTag('role', { assistant: message('assistant'), system: message('system') }, message('user')),
  },
  toolConfig: object({
    toolChoice: 'keep',
    tools: object({ ...keptFields('systemTool cachePoint'), toolSpec: DEFINITION }),
  }),
  inferenceConfig: object({ stopSequences: LABEL }),
  outputConfig: object({ effort: 'keep', textFormat: object({ structure: object({ jsonSchema: DEFINITION }) }) }),
  promptVariables: { rest: {}, labelled: true },
  requestMetadata: LABELS,
  // These are the model's own settings. Where they are not Claude's, they are unknown fields and so text.
  additionalModelRequestFields: {
    ...CLAUDE_REQUEST,
    fields: new Map([...(CLAUDE_REQUEST.fields ?? []), ['anthropicbeta', 'keep']]),
  },
});

export const CONVERSE_REPLY = object({
  ...keptFields(`${ECHO_FIELD} usage stopReason metrics trace performanceConfig serviceTier`),
  output: object({ message: message('assistant') }),
});

/** An InvokeModel body comes in base64, and is masked like an attached JSON file. */
export const COUNT_REQUEST = object({
  input: object({
    converse: CONVERSE_REQUEST,
    invokeModel: object({ body: { media: 'file', mimeType: 'application/json' } }),
  }),
});
