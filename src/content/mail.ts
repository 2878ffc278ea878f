import { createRequire } from 'node:module';
import type { Range } from '../wire/ranges.js';
import { type Edit, splice } from '../wire/splice.js';
import { type AttachedFile, type Defer, HEAD_BYTES, type WritableText } from './media.js';

const OPENS_MAIL = /^(?:[\w-]+:|From )/;
/** The two ways to encode: a header that says so of the body below it, or a run of encoded words (RFC 2047). */
const ENCODED =
  /^content-transfer-encoding:[ \t]*(base64|quoted-printable)|(?:=\?[\w-]{1,20}\?[bq]\?[!->@-~]{1,200}\?=\s{0,9}){1,50}/gim;
const ENCODED_WORD = /=\?([\w-]+)\?([bq])\?([^?]+)\?=/gi;
const BOUNDARY = /\bboundary="?([^"\r\n;]+)/gi;
const CONTENT_TYPE = /^(content-type:\s*)([\w./+-]+)/gim;
const BLANK_LINE = /\r?\n\r?\n/g;
const BASE64_LINE = /[A-Za-z\d+/]+(={0,2})[ \t]*(?:\r?\n|$)/y;
/** A part's boundary, or the line that opens the next mail of a mailbox. */
const SEPARATOR = /\n(?:--([^\r\n]*)|From \S+ +\w{3} \w{3} )/g;
const LINE_LENGTH = 76;
const WORD_CHARACTERS = /.{1,11}/gsu;
const LONGEST_HEAD = 2000;

/** A stretch of a mail: one that is read as it stands, or an encoded one. */
export type MailPart = WritableText | AttachedFile;

interface Encoded extends Range {
  bytes: Buffer;
  mimeType: string;
  encode(bytes: Buffer): string;
}

let libqp: typeof import('libqp') | undefined;

function quotedPrintable(): typeof import('libqp') {
  libqp ??= createRequire(import.meta.url)('libqp') as typeof import('libqp');
  return libqp;
}

/** Takes a MIME message apart at its encoded stretches, which would hide their values. Any other text has no parts. */
export function partsOfMail({ text: mail, write }: WritableText, defer: Defer): MailPart[] | undefined {
  const stretches = OPENS_MAIL.test(mail) ? encodedStretches(mail) : [];
  if (stretches.length === 0) return undefined;
  const edits = new Map<string, Edit>();
  const writeWhole = (): void => write(splice(mail, [...edits.values()]));
  const replace = ({ start, end }: Range, text: string): void => {
    if (text === mail.slice(start, end)) return;
    edits.set(`${start}-${end}`, { start, end, text });
    defer(writeWhole);
  };
  const plain = (start: number, end: number): WritableText => ({
    text: mail.slice(start, end),
    write: (text) => replace({ start, end }, text),
  });
  const parts = stretches.flatMap((stretch, index): MailPart[] => {
    const before = plain(stretches[index - 1]?.end ?? 0, stretch.start);
    let [head, newType] = [before.text, ''];
    const writeHead = (text: string): void => {
      head = text;
      before.write(newType ? withLastType(head, newType) : head);
    };
    const file: AttachedFile = {
      head: stretch.bytes.subarray(0, HEAD_BYTES),
      bytes: () => stretch.bytes,
      mimeType: stretch.mimeType,
      write(bytes, mimeType) {
        replace(stretch, stretch.encode(bytes));
        newType = mimeType ?? '';
        writeHead(head);
      },
    };
    return [{ text: before.text, write: writeHead }, file];
  });
  return [...parts, plain(stretches.at(-1)?.end ?? 0, mail.length)];
}

function withLastType(head: string, mimeType: string): string {
  const last = [...head.matchAll(CONTENT_TYPE)].at(-1);
  if (!last) return head;
  return splice(head, [{ start: last.index, end: last.index + last[0].length, text: last[1] + mimeType }]);
}

function encodedStretches(mail: string): Encoded[] {
  const boundaries = new Set([...mail.matchAll(BOUNDARY)].flatMap(([, name]) => [name, `${name}--`]));
  const lineBreak = mail.includes('\r\n') ? '\r\n' : '\n';
  const stretches: Encoded[] = [];
  // Encoded words may stand between a transfer encoding and its body, so the body waits its turn.
  let body: Encoded | undefined;
  let bodyEnd = 0;
  for (const { 0: match, 1: encoding, index } of mail.matchAll(ENCODED)) {
    if (body && index >= body.start) {
      stretches.push(body);
      [body, bodyEnd] = [undefined, body.end];
    }
    if (index < bodyEnd || (encoding && body)) continue;
    if (!encoding) {
      const words = encodedWords(match.trimEnd(), index, lineBreak);
      if (!body || words.end <= body.start) stretches.push(words);
      continue;
    }
    BLANK_LINE.lastIndex = index;
    if (!BLANK_LINE.test(mail)) break;
    const start = BLANK_LINE.lastIndex;
    const head = mail.slice(Math.max(bodyEnd, start - LONGEST_HEAD), start);
    const mimeType = [...head.matchAll(CONTENT_TYPE)].at(-1)?.[2] ?? 'text/plain';
    body =
      encoding.toLowerCase() === 'base64'
        ? base64Body(mail, start, mimeType, lineBreak)
        : quotedBody(mail, start, mimeType, boundaries);
  }
  return body ? [...stretches, body] : stretches;
}

/** It ends at the first line that is not base64. A decoder would skip such a line, and the model might not. */
function base64Body(mail: string, start: number, mimeType: string, lineBreak: string): Encoded {
  let end = start;
  BASE64_LINE.lastIndex = start;
  for (let line = BASE64_LINE.exec(mail); line; line = line[1] ? null : BASE64_LINE.exec(mail))
    end = line.index + line[0].trimEnd().length;
  return {
    start,
    end,
    mimeType,
    bytes: Buffer.from(mail.slice(start, end), 'base64'),
    encode: (bytes) => bytes.toString('base64').replace(/.{76}(?=.)/g, `$&${lineBreak}`),
  };
}

function quotedBody(mail: string, start: number, mimeType: string, boundaries: ReadonlySet<unknown>): Encoded {
  SEPARATOR.lastIndex = start - 1;
  let next = SEPARATOR.exec(mail);
  while (next?.[1] !== undefined && !boundaries.has(next[1].trimEnd())) next = SEPARATOR.exec(mail);
  const body = mail.slice(start, next?.index).trimEnd();
  const { decode, encode, wrap } = quotedPrintable();
  return {
    start,
    end: start + body.length,
    mimeType,
    bytes: decode(body),
    encode: (bytes) => wrap(encode(bytes), LINE_LENGTH),
  };
}

/** A header's names and subject are written so whenever they are not all ASCII. */
function encodedWords(run: string, start: number, lineBreak: string): Encoded {
  const words = [...run.matchAll(ENCODED_WORD)];
  const charset = words[0]?.[1] ?? '';
  const bytes = words.map(([, , encoding = '', text = '']) =>
    /b/i.test(encoding) ? Buffer.from(text, 'base64') : quotedPrintable().decode(text.replaceAll('_', '=20')),
  );
  // A word is short, and may not end inside a character.
  const written = /^utf-?8$/i.test(charset) ? 'utf8' : 'latin1';
  const wordOf = (text: string): string => `=?${charset}?B?${Buffer.from(text, written).toString('base64')}?=`;
  return {
    start,
    end: start + run.length,
    mimeType: 'text/plain',
    bytes: Buffer.concat(bytes),
    encode: (other) => (other.toString(written).match(WORD_CHARACTERS) ?? []).map(wordOf).join(`${lineBreak} `),
  };
}
