import { createReadStream } from 'node:fs';
import { WardgateError } from '../errors.js';
import { describeFileError, type EncodingFlag, FileDecoder } from '../text-file.js';

export const STANDARD_INPUT = '-';

const OTHER_FORMATS: [signature: string, advice: string][] = [
  ['PK\x03\x04', 'a workbook, a document or a zip archive. Save its contents as UTF-8 text or CSV'],
  ['\xd0\xcf\x11\xe0', 'an Excel or Word file. Save its contents as UTF-8 text or CSV'],
  ['PAR1\x15', 'a Parquet file. Export it as JSON Lines or CSV'],
  ['\x1f\x8b', 'compressed. Unpack it with gunzip'],
  ['%PDF-', 'a PDF file. Extract its text first'],
];
/** Enough for a byte order mark or any of the signatures. */
const HEAD_BYTES = 8;

export function displayName(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path;
}

export function lineError(path: string, line: number, message: string): WardgateError {
  return new WardgateError('invalid_input', `${displayName(path)}:${line}: ${message}`);
}

export async function readText(path: string, flag?: EncodingFlag): Promise<string> {
  let text = '';
  for await (const piece of streamText(path, flag)) text += piece;
  return text;
}

/** The text of a file (or `-`). No piece ends inside a CRLF. */
export async function* streamText(path: string, flag?: EncodingFlag): AsyncGenerator<string> {
  let decoder: FileDecoder | undefined;
  let held = '';
  for await (const bytes of streamBytes(path)) {
    if (!decoder) refuseOtherFormats(bytes, path);
    decoder ??= new FileDecoder(displayName(path), bytes, flag);
    const text = held + decoder.decode(bytes, { isLast: false });
    held = text.endsWith('\r') ? '\r' : '';
    yield text.slice(0, text.length - held.length);
  }
  yield held + (decoder?.decode(Buffer.alloc(0), { isLast: true }) ?? '');
}

export async function* linesOf(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let unfinished = '';
  for await (const piece of pieces) {
    const lines = piece.split(/\r\n|\r|\n/);
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
  yield unfinished;
}

/** The first piece is at least HEAD_BYTES long, even from a slow pipe. */
async function* streamBytes(path: string): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  try {
    for await (const bytes of path === STANDARD_INPUT ? process.stdin : createReadStream(path)) {
      const piece: Buffer = head ? Buffer.concat([head, bytes]) : bytes;
      head = head && piece.length < HEAD_BYTES ? piece : undefined;
      if (!head) yield piece;
    }
  } catch (cause) {
    throw new WardgateError('invalid_input', describeFileError(displayName(path), cause), { cause });
  }
  if (head) yield head;
}

function refuseOtherFormats(head: Buffer, path: string): void {
  const start = head.toString('latin1', 0, HEAD_BYTES);
  const other = OTHER_FORMATS.find(([signature]) => start.startsWith(signature));
  if (other) throw new WardgateError('invalid_input', `${displayName(path)} is ${other[1]}.`);
}
