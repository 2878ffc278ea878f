import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { mayBeDocument, type Opened, OTHER_FORMAT } from '../content/documents/documents.js';
import { WardgateError } from '../errors.js';
import { displayName, readText, STANDARD_INPUT } from '../files/text.js';
import { describeFileError, type EncodingFlag, FileDecoder } from '../text-file.js';

export interface ScanText {
  text: string;
  /** Set for a PDF or an Office file: how many of its parts, such as pictures, could not be read. */
  unreadParts?: number;
}

export interface FileReading extends EncodingFlag {
  readDocument(bytes: Buffer): Promise<Opened>;
}

const HEAD_BYTES = 16 * 1024;

/** A file that was named, or `-`. */
export async function readNamedFile(path: string, reading: FileReading): Promise<ScanText> {
  if (path !== STANDARD_INPUT && (await stat(path)).isFile()) {
    const document = mayBeDocument(await readBytes(path, HEAD_BYTES)) && (await documentIn(path, reading));
    return document || { text: await readText(path, reading) };
  }
  // A pipe can be read only once.
  const bytes = await readBytes(path);
  const document = mayBeDocument(bytes) && (await documentIn(path, reading, bytes));
  return document || { text: new FileDecoder(displayName(path), bytes, reading).decode(bytes, { isLast: true }) };
}

/** A file that was come across in a folder. Undefined if it is binary, and no document. */
export async function readFoundFile(path: string, reading: FileReading): Promise<ScanText | undefined> {
  const head = await readBytes(path, HEAD_BYTES);
  const document = mayBeDocument(head) && (await documentIn(path, reading));
  if (document) return document;
  try {
    return { text: await readText(path, reading) };
  } catch (error) {
    // One zero byte in a text must not be enough to have it skipped.
    const withZeros = await readText(path, { encoding: 'utf-8' }).catch(() => undefined);
    if (withZeros?.includes('\0')) return { text: withZeros };
    if (head.includes(0)) return undefined;
    throw error;
  }
}

/** Undefined for a file of another kind, such as a plain archive or a text that quotes a PDF's first line. */
async function documentIn(path: string, reading: FileReading, known?: Buffer): Promise<ScanText | undefined> {
  const bytes = known ?? (await readBytes(path));
  const opened = await reading.readDocument(bytes);
  if (opened.format) return { text: opened.texts.join('\n\n'), unreadParts: opened.unreadParts };
  if (opened.unreadable === OTHER_FORMAT || !mayBeDocument(bytes.subarray(0, 8))) return undefined;
  const message = `${displayName(path)} cannot be scanned: ${opened.unreadable}. Save or export its text, and scan that.`;
  throw new WardgateError('invalid_input', message);
}

function readBytes(path: string, most = Number.POSITIVE_INFINITY): Promise<Buffer> {
  return buffer(path === STANDARD_INPUT ? process.stdin : createReadStream(path, { end: most - 1 })).catch((cause) => {
    throw new WardgateError('invalid_input', describeFileError(displayName(path), cause), { cause });
  });
}
