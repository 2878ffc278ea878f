import { isUtf8 } from 'node:buffer';
import { WardgateError } from '../errors.js';
import { JsonDocument } from '../wire/json-document.js';

/** The part of `limits:` that bounds one request's content. */
export interface ContentLimits {
  json_depth: number;
  json_values: number;
  text_characters: number;
}

export function parseBody(body: Buffer, { json_depth, json_values }: ContentLimits): JsonDocument {
  if (!isUtf8(body)) throw new WardgateError('invalid_json', 'The body is not UTF-8. Send JSON in UTF-8.');
  const source = body.toString().replace(/^\ufeff/, '');
  const document = new JsonDocument(source, { maxDepth: json_depth, maxValues: json_values, uniqueKeys: true });
  if (document.root.kind !== 'object') throw new WardgateError('invalid_request', 'The body must be a JSON object.');
  return document;
}

export function checkLength(texts: readonly string[], { text_characters: limit }: ContentLimits): void {
  let length = texts.reduce((sum, text) => sum + text.length, 0);
  // A character outside the basic plane takes two units, which matters only near the limit.
  if (length > limit && length <= 2 * limit) {
    for (const text of texts) length -= text.length - text.replace(/[\udc00-\udfff]/g, '').length;
  }
  if (length <= limit) return;
  throw new WardgateError(
    'text_too_long',
    `The request has more than ${limit} characters of text. Send less, or raise limits.text_characters.`,
  );
}
