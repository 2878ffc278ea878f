import { readFile, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { containerOf } from '../content/documents/signatures.js';
import { WardgateError } from '../errors.js';
import { decodeFile } from '../files/round-trip.js';
import { describeFileError, type EncodingFlag } from '../text-file.js';
import { openDocuments } from './documents.js';

export interface FileFlags extends EncodingFlag {
  config?: string;
  output?: string;
}

/** A file's texts, and the way to write changed ones in their place. */
interface Input {
  texts: string[];
  /** How many of an Office file's parts, such as pictures, could not be read. */
  unreadParts?: number;
  encode(texts: string[]): Uint8Array | Promise<Uint8Array>;
}

export async function withInput(
  path: string | undefined,
  flags: FileFlags,
  use: (input: Input) => Promise<void>,
): Promise<void> {
  if (path === undefined && process.stdin.isTTY) {
    throw new WardgateError('invalid_input', 'Name a file, or pipe some text in.');
  }
  const isFile = path !== undefined && path !== '-';
  const name = isFile ? path : 'standard input';
  const bytes = await (isFile ? read(path) : buffer(process.stdin));
  // Only the very first bytes count here, since a text may quote a PDF's first line.
  if (containerOf(bytes.subarray(0, 8))) return withOfficeFile(bytes, name, flags, use);
  const { text, encode } = decodeFile(bytes, name, flags);
  return use({ texts: [text], encode: (texts) => encode(texts.join('')) });
}

async function withOfficeFile(
  bytes: Buffer,
  name: string,
  flags: FileFlags,
  use: (input: Input) => Promise<void>,
): Promise<void> {
  const refuse = (message: string) => new WardgateError('invalid_input', `${name} ${message}`);
  if (containerOf(bytes) === 'pdf') {
    throw refuse('is a PDF, which cannot be edited safely. Give the file that it was made from, or its text.');
  }
  const documents = await openDocuments(flags);
  try {
    const opened = await documents.read(bytes);
    if (!opened.format) {
      throw refuse(
        `is not plain text, and ${opened.unreadable}. Save it as text, DOCX, XLSX or PPTX, with no password.`,
      );
    }
    if ((flags.output ?? '-') === '-' && process.stdout.isTTY) {
      throw refuse(`is an Office file, which a terminal cannot show. Add --output FILE.${opened.format}.`);
    }
    await use({ ...opened, encode: (texts) => documents.rewrite(bytes, texts) });
  } finally {
    await documents.close();
  }
}

export function read(path: string): Promise<Buffer> {
  return readFile(path).catch((cause: unknown) => {
    throw new WardgateError('invalid_input', describeFileError(path, cause), { cause });
  });
}

/** A new file is for its owner alone, as it may hold real values or the id that gives them back. */
export function write(path: string, data: string | Uint8Array): Promise<void> {
  return writeFile(path, data, { mode: 0o600 }).catch((cause: NodeJS.ErrnoException) => {
    const message = `Cannot write ${path} (${cause.code}). Check that its folder exists and can be written to.`;
    throw new WardgateError('invalid_input', message, { cause });
  });
}

export function writeOutput(bytes: Uint8Array, { output }: FileFlags): Promise<void> {
  if (output !== undefined && output !== '-') return write(output, bytes);
  return new Promise((resolve, reject) => {
    // A reader such as `head` may leave early, which is no failure.
    const finish = (error?: NodeJS.ErrnoException | null) =>
      error && error.code !== 'EPIPE' ? reject(error) : resolve();
    process.stdout.once('error', finish).write(bytes, finish);
  });
}
