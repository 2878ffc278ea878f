import { member } from '../content/shape.js';
import { booleanOf, type JsonNode, stringOf } from '../wire/json-nodes.js';

/** Cuts a text as a model's tokens would, so that stand-ins span several events. */
export function tokensOf(text: string): string[] {
  return text.match(/.{1,8}/gsu) ?? [];
}

export function modelOf(request: JsonNode): string {
  return stringOf(member(request, 'model')) ?? 'echo';
}

export function asksForStream(request: JsonNode): boolean | undefined {
  return booleanOf(member(request, 'stream'));
}
