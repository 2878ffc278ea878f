import type { AttachedDocument, BodyField, Content, Media } from './content.js';
import type { DocumentLimits, Documents } from './documents/documents.js';
import { type ContentLimits, checkLength, type Reader } from './limits.js';

export interface DocumentReader extends Reader {
  documents: Documents;
  limits: ContentLimits & DocumentLimits;
}

/** Writes the Office files whose fields have been written. */
export type SaveDocuments = () => Promise<void>;

/** Gives the texts of PDF and Office files their place among the fields. One that cannot be read stays uninspectable. */
export async function openDocuments(
  content: Content<BodyField>,
  reader: DocumentReader,
): Promise<{ content: Content<BodyField>; save: SaveDocuments }> {
  const fields: BodyField[][] = [];
  const media = new Map<Media, Media[]>();
  const saves: SaveDocuments[] = [];
  let position = 0;
  let length = lengthOf(content.fields);
  const allFields = (): BodyField[] => [...fields.flat(), ...content.fields.slice(position)];
  const checkAll = (): void =>
    checkLength(
      allFields().map(({ text }) => text),
      reader.limits,
    );
  // One at a time, so that a request holds one worker and is refused as soon as it has too much text.
  for (const attached of content.documents) {
    const opened = await open(attached, reader);
    fields.push(content.fields.slice(position, attached.position), opened.fields);
    position = attached.position;
    media.set(attached.media, opened.media);
    if (opened.save) saves.push(opened.save);
    length += lengthOf(opened.fields);
    // A character takes two units at most, so this is sure to throw, and the texts are not counted for each file.
    if (length > 2 * reader.limits.text_characters) checkAll();
  }
  checkAll();
  return {
    content: {
      ...content,
      fields: allFields(),
      media: content.media.flatMap((one) => media.get(one) ?? one),
      documents: [],
    },
    async save() {
      for (const save of saves) await save();
    },
  };
}

function lengthOf(fields: readonly BodyField[]): number {
  return fields.reduce((sum, { text }) => sum + text.length, 0);
}

async function open(
  { file, place, media, replaceWithText }: AttachedDocument,
  { documents, ...options }: DocumentReader,
): Promise<{ fields: BodyField[]; media: Media[]; save?: SaveDocuments }> {
  const bytes = file.bytes();
  const opened = await documents.read(bytes, options);
  if (!opened.format) return { fields: [], media: [{ ...media, cause: opened.unreadable }] };
  options.budget?.spend(
    'characters',
    opened.texts.reduce((sum, { length }) => sum + length, 0),
  );
  const pictures = Array<Media>(opened.unreadParts).fill({ type: 'image', path: place.path });
  if (opened.format === 'pdf') {
    const field = { ...place, text: opened.texts.join('\n\n'), json: false, isPdf: true, write: replaceWithText };
    return { fields: [field], media: pictures };
  }
  const texts = [...opened.texts];
  return {
    fields: texts.map((text, index) => ({
      ...place,
      text,
      json: false,
      write(other) {
        texts[index] = other;
      },
    })),
    media: pictures,
    async save() {
      if (texts.some((text, index) => text !== opened.texts[index]))
        file.write(await documents.rewrite(bytes, texts, options));
    },
  };
}
