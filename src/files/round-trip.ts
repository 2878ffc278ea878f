import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder, latin1fromString, windows1252toString } from '@exodus/bytes/single-byte.js';
import { WardgateError } from '../errors.js';
import { type EncodingFlag, FileDecoder } from '../text-file.js';

/** A file's text, and the way to write a changed text as that file was written. */
export interface DecodedFile {
  text: string;
  encode(text: string): Uint8Array;
}

const MULTIBYTE = /^(big5|euc-|gb|iso-2022|shift_jis)/;

/** Loses nothing: encoding the text again gives the same bytes. Values must not slip past in a form we cannot read. */
export function decodeFile(bytes: Buffer, name: string, flag: EncodingFlag): DecodedFile {
  const refuse = (message: string) => new WardgateError('invalid_input', `${name} ${message}`);
  const decoder = new FileDecoder(name, bytes, flag);
  const text = decoder.decode(bytes, { isLast: true });
  if (text.includes('\0') || text.startsWith('%PDF-')) {
    throw refuse('is not plain text. Unpack or export it as UTF-8 text first.');
  }
  const mend = 'Convert the file to UTF-8 and leave out --encoding.';
  function encode(changed: string): Uint8Array {
    try {
      return encodeAs(decoder.encoding, decoder.hasMark ? `\ufeff${changed}` : changed);
    } catch {
      throw refuse(`needs a character that cannot be written in ${decoder.encoding}. ${mend}`);
    }
  }
  // Some East Asian encodings have two spellings of one character.
  if (!bytes.equals(encode(text))) throw refuse(`would not come back byte for byte in ${decoder.encoding}. ${mend}`);
  return { text, encode };
}

function encodeAs(encoding: string, text: string): Uint8Array {
  if (encoding === 'utf-8' || encoding === 'utf-16le') return Buffer.from(text, encoding);
  if (encoding === 'utf-16be') return Buffer.from(text, 'utf-16le').swap16();
  if (MULTIBYTE.test(encoding)) return createMultibyteEncoder(encoding)(text);
  return createSinglebyteEncoder(encoding)(encoding === 'windows-1252' ? fromControls(text) : text);
}

/** Contexts from the first release hold Windows-1252's curly quotes and the like as the controls U+0080 to U+009F. */
function fromControls(text: string): string {
  return text.replace(/[\x80-\x9f]/g, (control) => windows1252toString(latin1fromString(control)));
}
