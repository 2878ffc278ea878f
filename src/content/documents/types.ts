export interface DocumentLimits {
  document_seconds: number;
  document_unpacked_bytes: number;
}

export type DocumentFormat = 'pdf' | 'docx' | 'xlsx' | 'pptx';

export interface ReadDocument {
  format: DocumentFormat;
  texts: string[];
  /** Pictures, scanned pages, embedded objects and other parts that could not be read. */
  unreadParts: number;
}

export interface UnreadableDocument {
  format?: undefined;
  /** A plain cause, such as "it is encrypted". It never holds the file's text. */
  unreadable: string;
}

export type Opened = ReadDocument | UnreadableDocument;

/** A worker's task. With `texts` it rewrites the file, and otherwise it reads it. */
export interface Job {
  bytes: Uint8Array;
  limits: DocumentLimits;
  texts?: readonly string[];
}

export type Outcome = Opened | { rewritten: Uint8Array };
