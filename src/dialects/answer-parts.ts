import { member } from '../content/shape.js';
import { booleanOf, type JsonNode, stringOf } from '../wire/json-nodes.js';

export function modelOf(request: JsonNode): string {
  return stringOf(member(request, 'model')) ?? 'wardgate';
}

export function asksForStream(request: JsonNode): boolean | undefined {
  return booleanOf(member(request, 'stream'));
}
