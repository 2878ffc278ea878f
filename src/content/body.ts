import type { JsonDocument } from '../wire/json-document.js';
import type { BodyField, Content, Field } from './content.js';
import { findTexts } from './find-texts.js';
import { type ContentLimits, checkLength, parseBody, type Reader } from './limits.js';
import { type DocumentReader, openDocuments, type SaveDocuments } from './open-documents.js';
import type { Shape } from './shape.js';

/** A request's JSON body, with the texts that stand in it. */
export interface RequestBody {
  document: JsonDocument;
  content: Content<BodyField>;
  /** Writes the mails and JSON texts whose parts have been edited, each of them once. */
  pendingWrites?: Set<() => void>;
  /** Set once its documents are open. */
  saveDocuments?: SaveDocuments;
}

export async function readRequestBody(
  bytes: Buffer,
  shape: Shape,
  limits: ContentLimits,
  reader: Reader = {},
): Promise<RequestBody> {
  const document = await parseBody(bytes, limits, reader);
  const pendingWrites = new Set<() => void>();
  const content = findTexts(document, document.root, shape, 'user', limits.request_texts, (write) =>
    pendingWrites.add(write),
  );
  const texts = content.fields.map(({ text }) => text);
  checkLength(texts, limits);
  reader.budget?.reach('request_texts', texts.length);
  return { document, content, pendingWrites };
}

/** The body with the texts of its PDF and Office files among its fields. Edit it with `applyAllEdits`. */
export async function withDocuments(body: RequestBody, reader: DocumentReader): Promise<RequestBody> {
  if (body.content.documents.length === 0) return body;
  const { content, save } = await openDocuments(body.content, reader);
  reader.budget?.reach('request_texts', content.fields.length);
  return { ...body, content, saveDocuments: save };
}

/** The body with the edits spliced in, or undefined where it stays as it came. */
export async function applyAllEdits(body: RequestBody, edits: ReadonlyMap<Field, string>): Promise<string | undefined> {
  writeFields(body, edits);
  await body.saveDocuments?.();
  return editedSource(body);
}

function writeFields({ content }: RequestBody, edits: ReadonlyMap<Field, string>): void {
  for (const field of content.fields) {
    const text = edits.get(field);
    if (text !== undefined) field.write(text);
  }
}

function editedSource({ document, pendingWrites }: RequestBody): string | undefined {
  // Writing a part adds the whole that it belongs to, which the loop then reaches.
  for (const write of pendingWrites ?? []) {
    pendingWrites?.delete(write);
    write();
  }
  return document.changed ? document.toString() : undefined;
}
