import { WardgateError } from '../../errors.js';
import type { ToolCall } from '../../pipeline/reply/calls/call-check.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, isPresent, type JsonNode, stringOf } from '../../wire/json-nodes.js';

/** The oldest release known to take back `tool_calls` and `structured_messages`. Older ones ignore them silently. */
const FULL_REWRITES_FROM = '1.113.5';

/**
 * What LiteLLM sends, before the model is called or after. Headers and provider-specific parameters are left out,
 * because LiteLLM's callers can set them.
 */
export interface Message {
  side: 'request' | 'response';
  texts: string[];
  toolCalls: ToolCall[];
  imageCount: number;
  /** The JSON of `structured_messages` and `tools`, as the body of a Chat Completions request. */
  chat: string;
  callId: string | undefined;
  /** The hash of LiteLLM's key, and its trace id, which is random unless the caller names one. */
  owner: (string | undefined)[];
  version: string | undefined;
}

/** The members of our answer, each as JSON, so that what is passed back keeps its digits. */
export type Rewrites = Partial<
  Record<'texts' | 'tool_calls' | 'tools' | 'structured_messages' | 'stream_holdback_chars', string>
>;

export function readMessage(document: JsonDocument): Message {
  const { root } = document;
  const side = stringOf(at(root, 'input_type'));
  if (side !== 'request' && side !== 'response') throw malformed('input_type', '"request" or "response"');
  const sourceOf = (key: string): string => `[${listAt(root, key).map((item) => document.sourceOf(item))}]`;
  return {
    side,
    texts: listAt(root, 'texts').map((text, index) => textOf(text, `texts[${index}]`)),
    toolCalls: listAt(root, 'tool_calls').map((call, index) => ({
      name: stringOf(at(call, 'function', 'name')) ?? '',
      arguments: textOf(at(call, 'function', 'arguments'), `tool_calls[${index}].function.arguments`),
    })),
    imageCount: listAt(root, 'images').length,
    chat: `{"messages":${sourceOf('structured_messages')},"tools":${sourceOf('tools')}}`,
    callId: stringOf(at(root, 'litellm_call_id')),
    owner: [stringOf(at(root, 'request_data', 'user_api_key_hash')), stringOf(at(root, 'litellm_trace_id'))],
    version: stringOf(at(root, 'litellm_version')),
  };
}

export function writeAnswer(rewrites: Rewrites): string {
  const members = Object.entries(rewrites).map(([key, json]) => `,"${key}":${json}`);
  return `{"action":"${members.length > 0 ? 'GUARDRAIL_INTERVENED' : 'NONE'}"${members.join('')}}`;
}

/** The members that carry `texts` and each call's arguments, where they differ from the message's. */
export function rewritesOf(
  message: Message,
  texts: readonly string[],
  callArguments: readonly string[] = [],
): Rewrites {
  const rewrites: Rewrites = {};
  if (texts.some((text, index) => text !== message.texts[index])) rewrites.texts = JSON.stringify(texts);
  if (callArguments.some((text, index) => text !== message.toolCalls[index]?.arguments)) {
    requireFullRewrites(message, "a tool call's arguments");
    rewrites.tool_calls = JSON.stringify(
      message.toolCalls.map(({ name }, index) => ({ function: { name, arguments: callArguments[index] } })),
    );
  }
  return rewrites;
}

export function requireFullRewrites({ version = '0' }: Message, place: string): void {
  if (version.localeCompare(FULL_REWRITES_FROM, 'en', { numeric: true }) >= 0 && /^\d/.test(version)) return;
  throw new WardgateError(
    'unsupported_request',
    `Wardgate must change ${place}, and this release of LiteLLM would ignore that. Upgrade LiteLLM to ${FULL_REWRITES_FROM} or later.`,
  );
}

function listAt(root: JsonNode, key: string): JsonNode[] {
  const node = at(root, key);
  if (!isPresent(node)) return [];
  if (node.kind !== 'array') throw malformed(key, 'a list or null');
  return node.items;
}

function textOf(node: JsonNode | undefined, path: string): string {
  if (node?.kind !== 'string') throw malformed(path, 'a string');
  return node.value;
}

function malformed(path: string, expected: string): WardgateError {
  return new WardgateError('invalid_request', `${path} must be ${expected}, as in LiteLLM's Generic Guardrail API.`);
}
