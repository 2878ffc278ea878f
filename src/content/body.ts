import type { JsonDocument } from '../wire/json-document.js';
import { type BodyField, type Content, type Field, findTexts } from './find-texts.js';
import { type ContentLimits, checkLength, parseBody, type Reader } from './limits.js';
import type { Shape } from './shape.js';

/** A request's JSON body, with the texts that stand in it. */
export interface RequestBody {
  document: JsonDocument;
  content: Content<BodyField>;
}

export async function readRequestBody(
  bytes: Buffer,
  shape: Shape,
  limits: ContentLimits,
  reader: Reader = {},
): Promise<RequestBody> {
  const document = await parseBody(bytes, limits, reader);
  const content = findTexts(document, document.root, shape, 'user', limits.request_texts);
  const texts = content.fields.map(({ text }) => text);
  checkLength(texts, limits);
  reader.budget?.reach('request_texts', texts.length);
  return { document, content };
}

/** The body with the edits spliced in, or undefined where it stays as it came. */
export function applyEdits({ document, content }: RequestBody, edits: ReadonlyMap<Field, string>): string | undefined {
  for (const field of content.fields) {
    const text = edits.get(field);
    if (text !== undefined) field.write(text);
  }
  return document.changed ? document.toString() : undefined;
}
