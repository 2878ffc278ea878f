// Bedrock's event stream through AWS's own codec, and calls through its SDK.
import { MessageStream } from '@anthropic-ai/sdk/lib/MessageStream';
import { BedrockRuntime } from '@aws-sdk/client-bedrock-runtime';
import { EventStreamCodec } from '@smithy/eventstream-codec';
import { NodeHttpHandler } from '@smithy/node-http-handler';

export const ARN = 'arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1b2c3';

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes).toString(),
  (text) => Buffer.from(text),
);

export function awsEvent(type, payload, kind = 'event') {
  const values = { [`:${kind}-type`]: type, ':content-type': 'application/json', ':message-type': kind };
  const headers = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { type: 'string', value }]));
  return Buffer.from(codec.encode({ headers, body: Buffer.from(JSON.stringify(payload)) }));
}

export const awsChunk = (json) => awsEvent('chunk', { bytes: Buffer.from(json).toString('base64') });

/** With `accessKeyId` it signs, and otherwise it sends an API key. It never looks for credentials of its own. */
export const bedrock = (endpoint, accessKeyId = undefined) =>
  new BedrockRuntime({
    endpoint,
    region: 'eu-west-1',
    defaultsMode: 'standard',
    maxAttempts: 1,
    requestHandler: new NodeHttpHandler(),
    credentials: { accessKeyId: accessKeyId ?? 'unused', secretAccessKey: 'unused', sessionToken: 'of-the-caller' },
    token: { token: 'test' },
    authSchemePreference: [accessKeyId ? 'sigv4' : 'httpBearerAuth'],
  });

/** The blocks of the reply. */
export async function converse(client, request, stream) {
  if (!stream) return (await client.converse({ modelId: ARN, ...request })).output.message.content;
  const blocks = [];
  for await (const event of (await client.converseStream({ modelId: ARN, ...request })).stream) {
    const { contentBlockIndex: index, start, delta } = event.contentBlockStart ?? event.contentBlockDelta ?? {};
    if (start) blocks[index] = { toolUse: { ...start.toolUse, input: '' } };
    if (delta?.toolUse) blocks[index].toolUse.input += delta.toolUse.input;
    if (delta?.text) blocks[index] = { text: (blocks[index]?.text ?? '') + delta.text };
    if (!delta?.reasoningContent) continue;
    const { text = '', signature } = delta.reasoningContent;
    const before = blocks[index]?.reasoningContent.reasoningText.text ?? '';
    blocks[index] = { reasoningContent: { reasoningText: { text: before + text, signature } } };
  }
  return blocks.map((one) =>
    one.toolUse ? { toolUse: { ...one.toolUse, input: JSON.parse(one.toolUse.input) } } : one,
  );
}

/** Claude's message. Anthropic's SDK joins the events. */
export async function invokeClaude(client, { model: _, ...request }, stream) {
  const body = JSON.stringify({ anthropic_version: 'bedrock-2023-05-31', ...request });
  const call = { modelId: 'eu.anthropic.claude-v1:0', contentType: 'application/json', body };
  if (!stream) return JSON.parse((await client.invokeModel(call)).body.transformToString());
  let lines = '';
  for await (const { chunk } of (await client.invokeModelWithResponseStream(call)).body)
    lines += `${Buffer.from(chunk.bytes)}\n`;
  return MessageStream.fromReadableStream(new Blob([lines]).stream()).finalMessage();
}
