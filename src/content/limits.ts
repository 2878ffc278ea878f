import { isUtf8 } from 'node:buffer';
import { WardgateError } from '../errors.js';
import type { Budget } from '../fair/budget.js';
import { GREATEST_EXPANSION, normalisedLength } from '../fair/normalised-length.js';
import { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import { JsonParser } from '../wire/json-parser.js';

/** The part of `limits:` that bounds one request's content. */
export interface ContentLimits {
  json_depth: number;
  json_values: number;
  text_characters: number;
  request_texts: number;
}

/** Real text grows far less than this when it is normalised. */
const MOST_GROWTH = 2;
const VALUES_PER_STEP = 2000;

/** The request that a body belongs to. A caller in the same process has neither. */
export interface Reader {
  budget?: Budget;
  signal?: AbortSignal;
}

export async function parseBody(
  body: Buffer,
  limits: ContentLimits,
  { budget, signal }: Reader = {},
): Promise<JsonDocument> {
  budget?.reach('characters', body.length);
  if (budget?.mustGiveWay) await budget.giveWay(signal);
  if (!isUtf8(body)) throw new WardgateError('invalid_json', 'The body is not UTF-8. Send JSON in UTF-8.');
  const source = body.toString().replace(/^\ufeff/, '');
  const jsonLimits = { maxDepth: limits.json_depth, maxValues: limits.json_values, uniqueKeys: true };
  const parser = new JsonParser(source, jsonLimits);
  let root: JsonNode | undefined;
  while (!root) {
    root = parser.advance(VALUES_PER_STEP);
    budget?.reach('json_values', parser.values);
    if (budget?.mustGiveWay) await budget.giveWay(signal);
  }
  if (root.kind !== 'object') throw new WardgateError('invalid_request', 'The body must be a JSON object.');
  return new JsonDocument(source, jsonLimits, root);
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
