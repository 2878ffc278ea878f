// Node's own TextDecoder reads Windows-1252 as Latin-1 in some of the versions that Wardgate supports.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { WardgateError } from './errors.js';

/** The flags of a command that has `--encoding`. Left out for settings and reports, which are always Unicode. */
export interface EncodingFlag {
  encoding?: string | undefined;
}

/** The one way from a file's bytes to its text: by its byte order mark, or else `--encoding`, or else as UTF-8. */
export class FileDecoder {
  readonly encoding: string;
  readonly hasMark: boolean;
  readonly #decoder: InstanceType<typeof TextDecoder>;
  #line = 1;
  #endsInReturn = false;

  /** `head` is the file's first three bytes, or more. */
  constructor(
    private readonly name: string,
    head: Uint8Array,
    private readonly flag?: EncodingFlag,
  ) {
    const marked = getBOMEncoding(head);
    this.#decoder = new TextDecoder(marked ?? flag?.encoding, { fatal: true });
    this.encoding = this.#decoder.encoding;
    this.hasMark = marked !== null;
  }

  /** The text of the next piece of the file, without the mark. */
  decode(bytes: Uint8Array, { isLast }: { isLast: boolean }): string {
    let text: string;
    try {
      text = this.#decoder.decode(bytes, { stream: !isLast });
    } catch {
      // The first few characters may be the end of one that the last piece began.
      const lenient = new TextDecoder(this.encoding).decode(bytes).replace(/^\ufffd{1,3}/, '');
      const before = lenient.slice(0, Math.max(0, lenient.indexOf('\ufffd')));
      const examples = 'windows-1252, utf-16le or utf-16be';
      throw this.#refusal(before, `The text is not ${this.encoding.toUpperCase()}`, examples);
    }
    // UTF-16 without a mark passes for UTF-8, with a zero beside each letter that would hide every word.
    const zero = this.flag?.encoding === 'utf-8' ? -1 : text.indexOf('\0');
    if (zero >= 0) {
      const problem = 'The file has zero bytes, so it is not plain text, or is UTF-32 or unmarked UTF-16';
      throw this.#refusal(text.slice(0, zero), problem, 'utf-16le, utf-16be or, if the zeros belong there, utf-8');
    }
    this.#countLines(text);
    return text;
  }

  #countLines(text: string): void {
    this.#line += countLineBreaks(text) - Number(this.#endsInReturn && text.startsWith('\n'));
    if (text) this.#endsInReturn = text.endsWith('\r');
  }

  #refusal(before: string, problem: string, examples: string): WardgateError {
    this.#countLines(before);
    const option = this.flag?.encoding ? '--encoding' : `an option such as --encoding ${examples}`;
    const mend = this.flag && !this.hasMark ? `, or name its encoding with ${option}` : '';
    return new WardgateError('invalid_input', `${this.name}:${this.#line}: ${problem}. Save the file as UTF-8${mend}.`);
  }
}

export function decodeTextFile(bytes: Uint8Array, name: string): string {
  return new FileDecoder(name, bytes).decode(bytes, { isLast: true });
}

export function countLineBreaks(text: string): number {
  return text.match(/\r\n|\r|\n/g)?.length ?? 0;
}

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path',
  EISDIR: 'it is a folder. Name a file',
  EACCES: 'permission is denied. Check its owner and mode',
};

export function describeFileError(path: string, error: unknown): string {
  const { code = 'unknown error' } = error as NodeJS.ErrnoException;
  return `Cannot read ${path}: ${REASONS[code] ?? code}.`;
}
