import type { AttachedFile } from './media.js';
import type { Kind, MediaType, Owner } from './shape.js';

/** One message of the conversation. */
export interface Turn {
  index: number;
  /** Where it stands in the body, such as `messages[2]`. */
  path: string;
  fromAssistant: boolean;
}

export interface Place {
  owner: Owner;
  kind: Kind;
  turn: Turn | undefined;
  /** The message, or else the top-level field. It is built from known keys alone, so it is safe to show. */
  path: string;
  /** The way to the very value, such as `messages[2].content[1].text`. A key that we do not know is shown as `*`. */
  exactPath: string;
  /** The tool whose result or description this is, where the request says. */
  tool?: string;
  run: string | undefined;
  /** The key of a field that the dialect does not know, which may say what its value is. */
  key: string | undefined;
}

/** One text of a request or a reply, with its place. */
export interface Field extends Place {
  text: string;
  /** The text is a piece of the body's own JSON, and must stay JSON. */
  json: boolean;
  /** It is a PDF's text. Any other text for it takes the place of the whole file. */
  isPdf?: boolean;
}

/** A field of a JSON body, which can be given another text. */
export interface BodyField extends Field {
  write(text: string): void;
}

/** A part that no one can inspect. */
export interface Media {
  type: MediaType;
  path: string;
  /** Why a document could not be read. */
  cause?: string;
}

/** A PDF or Office file. It counts as `media` until it is opened, which takes a worker. */
export interface AttachedDocument {
  file: AttachedFile;
  place: Place;
  media: Media;
  /** How many fields stand before it. */
  position: number;
  replaceWithText(text: string): void;
}

export interface Content<Text extends Field = Field> {
  fields: Text[];
  turns: Turn[];
  media: Media[];
  documents: AttachedDocument[];
}

export function countMedia(media: readonly Media[]): Map<MediaType, number> {
  const counts = new Map<MediaType, number>();
  for (const { type } of media) counts.set(type, (counts.get(type) ?? 0) + 1);
  return counts;
}
