import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { mayBeDocument } from './documents/signatures.js';
import type { MediaType } from './shape.js';

const TEXT_TYPE =
  /^(?:text\/|message\/|application\/(?:[\w.-]+\+)?(?:x-)?(?:json|ndjson|xml|yaml|javascript|python|sql|sh)\b)/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: no text holds these, not even a terminal's
const CONTROL = /[\0-\x06\x0e-\x1a\x1c-\x1f]/;
/** A few random bytes, or a file's id read as base64, may happen to look like text. */
const SHORTEST_UNCLAIMED = { utf8: 6, latin1: 200 };
/** Signatures of a single byte, which random bytes match too. */
const WEAK_SIGNATURE = /^(?:video\/mpeg|application\/json|text\/)/;

export const HEAD_BYTES = 1024;

/** The bytes of an attachment. Most are pictures, so they are decoded only as far as needed. */
export interface AttachedFile {
  head: Buffer;
  bytes(): Buffer;
  /** What the request says that it is. */
  mimeType: string | undefined;
  /** Attaches other bytes in its place. */
  write(bytes: Buffer, mimeType?: string): void;
}

export interface WritableText {
  text: string;
  write(text: string): void;
}

/** Has a whole written now, or once after all its parts have been edited. */
export type Defer = (writeWhole: () => void) => void;

export type FileContent =
  | { is: 'text'; text: string; encode(text: string): Buffer }
  | { is: 'document' }
  /** `isKnown`: they begin as some format does. */
  | { is: 'bytes'; type: MediaType; isKnown: boolean };

/** Tells what a file is from its bytes. `expected` is the type of media that its place is for. */
export function contentOf(file: AttachedFile, expected: MediaType | undefined): FileContent {
  const { head, mimeType } = file;
  const claimsText = TEXT_TYPE.test(mimeType ?? '');
  const claimed = mediaTypeOf(mimeType) === 'file' ? (expected ?? 'file') : mediaTypeOf(mimeType);
  const isDocument = mayBeDocument(head);
  // A picture may be written as text, as SVG is, and masking would spoil its numbers.
  const mayBeText = claimsText || (claimed === 'file' && !isDocument && head.length >= SHORTEST_UNCLAIMED.utf8);
  const text = mayBeText ? textOf(file, claimsText) : undefined;
  if (text) return text;
  if (isDocument) return { is: 'document' };
  const found = typesBySignature(head).find((type) => type && !WEAK_SIGNATURE.test(type));
  return { is: 'bytes', type: claimed === 'file' ? mediaTypeOf(found) : claimed, isKnown: found !== undefined };
}

let magicBytes: typeof import('magic-bytes.js') | undefined;

function typesBySignature(head: Buffer): string[] {
  magicBytes ??= createRequire(import.meta.url)('magic-bytes.js') as typeof import('magic-bytes.js');
  return magicBytes.filetypemime(head);
}

function textOf(file: AttachedFile, claimsText: boolean): FileContent | undefined {
  const inEncoding = (bytes: Buffer, encoding: BufferEncoding): FileContent => ({
    is: 'text',
    text: bytes.toString(encoding),
    encode: (text) => Buffer.from(text, encoding),
  });
  if (isUtf16(file.head, claimsText)) return inEncoding(file.bytes(), 'utf16le');
  if (isUtf16(swapped(file.head), claimsText)) {
    const text = swapped(file.bytes()).toString('utf16le');
    return { is: 'text', text, encode: (other) => swapped(Buffer.from(other, 'utf16le')) };
  }
  if (!claimsText && CONTROL.test(file.head.toString('latin1'))) return undefined;
  const bytes = file.bytes();
  if (isUtf8(bytes)) return inEncoding(bytes, 'utf8');
  // Latin-1 keeps every byte of any older encoding, and reads its digits and addresses rightly.
  const isLatin = (claimsText || bytes.length >= SHORTEST_UNCLAIMED.latin1) && !CONTROL.test(bytes.toString('latin1'));
  return isLatin ? inEncoding(bytes, 'latin1') : undefined;
}

/** Without its mark it is taken for UTF-16 only where it claims to be text, and is all in Latin letters. */
function isUtf16(head: Buffer, claimsText: boolean): boolean {
  const text = head.toString('utf16le');
  const isLatin = claimsText && text !== '' && !/[\u0100-\uffff]/.test(text);
  return (isLatin || text.startsWith('\ufeff')) && !CONTROL.test(text);
}

/** A copy in the other byte order. */
function swapped(bytes: Buffer): Buffer {
  return Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2))).swap16();
}

export function mediaTypeOf(mimeType: string | undefined): MediaType {
  const family = mimeType?.split('/')[0]?.toLowerCase();
  return family === 'image' || family === 'audio' || family === 'video' ? family : 'file';
}
