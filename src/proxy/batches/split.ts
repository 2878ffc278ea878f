import { WardgateError } from '../../errors.js';
import { FileDecoder } from '../../text-file.js';

/** One request of a batch, or one result. `place` names it in an error, as `Line 3` or `requests[2]`. */
export interface Line {
  text: string;
  place: string;
}

/** Is told the length of the line so far, and throws if that is too much. */
export type CheckLength = (length: number, place: string) => void;

/** As many lines as are worked on at once. */
const GROUP = { lines: 64, characters: 1024 * 1024 };
const BYTE_ORDER_MARK_BYTES = 3;

/** A file's text, in whichever Unicode encoding it was saved. */
export async function* decoded(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<string> {
  let decoder: FileDecoder | undefined;
  let head: Buffer = Buffer.alloc(0);
  const decode = (bytes: Buffer, isLast: boolean): string => {
    decoder ??= new FileDecoder('batch', bytes);
    try {
      return decoder.decode(bytes, { isLast });
    } catch (error) {
      throw new WardgateError('invalid_json', (error as Error).message.replace(/^batch:/, 'Line '));
    }
  };
  for await (const chunk of chunks) {
    head = head.length > 0 ? Buffer.concat([head, chunk]) : chunk;
    if (!decoder && head.length < BYTE_ORDER_MARK_BYTES) continue;
    yield decode(head, false);
    head = Buffer.alloc(0);
  }
  yield decode(head, true);
}

/** The lines of JSON Lines, numbered as an editor does. Blank ones are dropped. */
export async function* linesOf(texts: AsyncIterable<string>, checkLength: CheckLength): AsyncGenerator<Line> {
  let [pending, number, endsInReturn] = ['', 1, false];
  for await (const text of texts) {
    if (text === '') continue;
    const pieces = (endsInReturn ? text.replace(/^\n/, '') : text).split(/\r\n|\r|\n/);
    endsInReturn = text.endsWith('\r');
    for (const [index, piece] of pieces.entries()) {
      pending += piece;
      if (piece !== '') checkLength(pending.length, `Line ${number}`);
      if (index === pieces.length - 1) break;
      if (/\S/.test(pending)) yield { text: pending, place: `Line ${number}` };
      pending = '';
      number++;
    }
  }
  if (/\S/.test(pending)) yield { text: pending, place: `Line ${number}` };
}

export const REQUEST_LIST = { opening: '{"requests":[', separator: ',', closing: ']}' };

/** The objects in `{"requests": [...]}`. Only their ends are found here; each is parsed on its own. */
export async function* requestsOf(texts: AsyncIterable<string>, checkLength: CheckLength): AsyncGenerator<Line> {
  const { opening, separator, closing } = REQUEST_LIST;
  const scanner = new ObjectScanner();
  /** What has stood since the last object, without white space. */
  let between = '';
  let pending: string | undefined;
  let count = 0;
  for await (const text of texts) {
    for (let position = 0; position < text.length; ) {
      if (pending === undefined) {
        const character = text.charAt(position);
        const expected = count === 0 ? opening : separator;
        if (character === '{' && between === expected) pending = between = '';
        else {
          position++;
          if (' \t\r\n'.includes(character)) continue;
          between += character;
          if (!expected.startsWith(between) && !(count === 0 ? opening + closing : closing).startsWith(between))
            throw notAList(count);
          continue;
        }
      }
      const end = scanner.endIn(text, position);
      pending += text.slice(position, end);
      position = end ?? text.length;
      checkLength(pending.length, `requests[${count}]`);
      if (end === undefined) continue;
      yield { text: pending, place: `requests[${count++}]` };
      pending = undefined;
    }
  }
  if (pending !== undefined || !between.endsWith(closing)) throw notAList(count);
}

function notAList(count: number): WardgateError {
  const place = count === 0 ? 'at its start' : `after requests[${count - 1}]`;
  return new WardgateError(
    'invalid_json',
    `The body is broken ${place}. Send {"requests": [...]}, with an object for each request and no other member.`,
  );
}

/** Follows the braces and strings of JSON objects that arrive in pieces. */
class ObjectScanner {
  private depth = 0;
  private isInString = false;
  private isEscaped = false;

  /** The position after the open object's last brace, if that is in this piece. */
  endIn(text: string, from: number): number | undefined {
    for (let position = from; position < text.length; position++) {
      const character = text[position];
      if (this.isEscaped) this.isEscaped = false;
      else if (character === '"') this.isInString = !this.isInString;
      else if (this.isInString) this.isEscaped = character === '\\';
      else if (character === '{') this.depth++;
      else if (character === '}' && --this.depth === 0) return position + 1;
    }
    return undefined;
  }
}

export async function* inGroups(lines: AsyncIterable<Line>): AsyncGenerator<Line[]> {
  let group: Line[] = [];
  let characters = 0;
  for await (const line of lines) {
    characters += line.text.length;
    if (group.push(line) < GROUP.lines && characters < GROUP.characters) continue;
    yield group;
    [group, characters] = [[], 0];
  }
  if (group.length > 0) yield group;
}
