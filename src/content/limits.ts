import { isUtf8 } from 'node:buffer';
import { WardgateError } from '../errors.js';
import type { Budget } from '../fair/budget.js';
import { GREATEST_EXPANSION, normalisedLength } from '../fair/normalised-length.js';
import { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';

/** The part of `limits:` that bounds one request's content. */
export interface ContentLimits {
  json_depth: number;
  json_values: number;
  text_characters: number;
  request_texts: number;
}

/** Real text grows far less than this when it is normalised. */
const MOST_GROWTH = 2;

export function parseBody(body: Buffer, { json_depth, json_values }: ContentLimits, budget?: Budget): JsonDocument {
  if (!isUtf8(body)) throw new WardgateError('invalid_json', 'The body is not UTF-8. Send JSON in UTF-8.');
  const source = body.toString().replace(/^\ufeff/, '');
  const document = new JsonDocument(source, { maxDepth: json_depth, maxValues: json_values, uniqueKeys: true });
  if (document.root.kind !== 'object') throw new WardgateError('invalid_request', 'The body must be a JSON object.');
  budget?.spend('json_values', countValues(document.root));
  return document;
}

function countValues(node: JsonNode): number {
  if (node.kind === 'array') return node.items.reduce((sum, item) => sum + countValues(item), 1);
  return node.kind === 'object' ? node.members.reduce((sum, { value }) => sum + countValues(value), 1) : 1;
}

export function checkLength(texts: readonly string[], { text_characters: limit }: ContentLimits): void {
  let length = texts.reduce((sum, text) => sum + text.length, 0);
  // A character outside the basic plane takes two units, which matters only near the limit.
  if (length > limit && length <= 2 * limit) {
    for (const text of texts) length -= text.length - text.replace(/[\udc00-\udfff]/g, '').length;
  }
  if (length > limit) throw tooLong(`${limit} characters of text`);
  const mostNormalised = MOST_GROWTH * limit;
  if (length * GREATEST_EXPANSION <= mostNormalised) return;
  if (texts.reduce((sum, text) => sum + normalisedLength(text), 0) <= mostNormalised) return;
  throw tooLong(`${mostNormalised} characters of text once it is normalised`);
}

function tooLong(amount: string): WardgateError {
  return new WardgateError(
    'text_too_long',
    `The request has more than ${amount}. Send less, or raise limits.text_characters.`,
  );
}
