import { mediaTypeOf } from '../../content/media.js';
import {
  ARGUMENTS,
  byTag,
  COMMAND,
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
import { booleanOf, type JsonNode } from '../../wire/json-nodes.js';
import { MODEL_NAME } from '../application-fields.js';

const asText = (text: string): object => ({ mimeType: 'text/plain', data: Buffer.from(text).toString('base64') });

const BLOB: Shape = (blob) => {
  const mimeType = tag(blob, 'mimeType');
  const media = mediaTypeOf(mimeType);
  return object({ mimeType: 'keep', data: { media, mimeType }, fileUri: { media }, displayName: LABEL }, { asText });
};

const CALL_FIELDS = { ...keptFields('name toolType'), args: ARGUMENTS };
const CALL = object({ ...CALL_FIELDS, partialArgs: object({ jsonPath: 'keep', stringValue: COMMAND }) });
const RESULT = object(
  { ...keptFields('name toolType scheduling outcome'), response: TOOL_OUTPUT, parts: partShape },
  { owner: 'tool', result: (result) => ({ name: stringAt(result, 'name') ?? tag(result, 'toolType') }) },
);

/** Everything in a part but its text. */
const PART_FIELDS: Record<string, Shape> = {
  ...keptFields('thoughtSignature videoMetadata mediaResolution'),
  inlineData: BLOB,
  fileData: BLOB,
  functionCall: CALL,
  toolCall: CALL,
  functionResponse: RESULT,
  toolResponse: RESULT,
  executableCode: object({ language: 'keep', code: COMMAND }),
  codeExecutionResult: { ...RESULT, result: () => ({ name: 'code_execution' }) },
};

/** The SDK's chat helper keeps each chunk of a reply as a message, so neighbouring texts are pieces of one. */
const ANSWER_PART = object({ ...PART_FIELDS, text: { run: 'answer' } });
const THOUGHT_PART = object({ ...PART_FIELDS, text: { run: 'thought' } });

function partShape(part: JsonNode): Shape {
  return booleanOf(member(part, 'thought')) ? THOUGHT_PART : ANSWER_PART;
}

const content = (owner: Rule['owner']): Rule => object({ parts: partShape }, { owner });
const CONTENT = byTag(
  'role',
  { model: content('assistant'), function: content('tool'), tool: content('tool') },
  content('user'),
);

const DECLARATION = object({
  ...keptFields('name behavior'),
  parameters: SCHEMA,
  parametersJsonSchema: SCHEMA,
  response: SCHEMA,
  responseJsonSchema: SCHEMA,
});

const GENERATION_CONFIG = object(
  {
    ...keptFields('responseMimeType responseModalities speechConfig thinkingConfig imageConfig mediaResolution'),
    stopSequences: LABEL,
    responseSchema: SCHEMA,
    responseJsonSchema: SCHEMA,
    responseFormat: object({ ...keptFields('audio image video'), text: object({ mimeType: 'keep', schema: SCHEMA }) }),
  },
  { owner: 'tool_description' },
);

const REQUEST_FIELDS: Record<string, Shape> = {
  ...keptFields('safetySettings cachedContent continuationToken taskType serviceTier'),
  model: MODEL_NAME,
  systemInstruction: content('system'),
  contents: { turns: true, rest: CONTENT },
  content: CONTENT,
  tools: object(
    {
      functionDeclarations: DECLARATION,
      ...keptFields('fileSearch retrieval mcpServers googleMaps exaAiSearch parallelAiSearch'),
    },
    { owner: 'tool_description' },
  ),
  toolConfig: object({ functionCallingConfig: 'keep' }, LABEL),
  generationConfig: GENERATION_CONFIG,
  labels: LABELS,
  generateContentRequest: () => REQUEST,
  requests: () => REQUEST,
};

/** Serves generating, counting and embedding alike, whose requests nest one another. */
export const REQUEST: Rule = object(REQUEST_FIELDS);

/** A request for a cache, and the provider's account of one. */
export const CACHE = object({
  ...REQUEST_FIELDS,
  ...keptFields('name ttl expireTime createTime updateTime encryptionSpec kmsKeyName usageMetadata'),
  displayName: LABEL,
});

const media = (type: MediaType): Rule =>
  object({ bytesBase64Encoded: { media: type }, gcsUri: { media: type }, mimeType: 'keep' });

/** Vertex's older form of a request for embeddings. */
export const PREDICT_EMBEDDINGS = object({
  instances: object({ ...keptFields('taskType mimeType'), content: {}, image: media('image'), video: media('video') }),
  labels: LABELS,
});

/** A part of a reply, without the strings that may be cut across chunks. */
export const WHOLE_PART = object(
  { ...PART_FIELDS, text: 'keep', functionCall: object({ ...CALL_FIELDS, partialArgs: 'keep' }) },
  { owner: 'assistant' },
);

/** A candidate apart from its content. */
export const CANDIDATE = object(keptFields('content finishReason safetyRatings logprobsResult continuationToken'));
