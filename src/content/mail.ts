import * as quotedPrintable from 'libqp';
import type { Range } from '../wire/ranges.js';
import { splice } from '../wire/splice.js';
import { type AttachedFile, HEAD_BYTES } from './media.js';

const TRANSFER_ENCODING = /^content-transfer-encoding:[ \t]*(base64|quoted-printable)/gim;
const BOUNDARY = /\bboundary="?([^"\r\n;]+)/gi;
const BLANK_LINE = /\r?\n\r?\n/g;
const LINE_LENGTH = 76;
const LONGEST_HEAD = 2000;
/** Each edit writes the whole mail again. Further parts are read as they stand. */
const MOST_PARTS = 50;

/** A stretch of a mail: one that is read as it stands, or an encoded body. */
export type MailPart = { text: string; write(text: string): void } | AttachedFile;

/** Takes a MIME message apart at its encoded bodies, which would hide their values. Any other text has no parts. */
export function partsOfMail(mail: string, write: (mail: string) => void): MailPart[] | undefined {
  const bodies = /^[\w-]+:/.test(mail) || mail.startsWith('From ') ? encodedBodies(mail) : [];
  if (bodies.length === 0) return undefined;
  const lineBreak = mail.includes('\r\n') ? '\r\n' : '\n';
  const edits = new Map<number, Range & { text: string }>();
  const writer = (range: Range) => (text: string) => {
    edits.set(range.start, { ...range, text });
    write(splice(mail, [...edits.values()]));
  };
  const plain = (start: number, end: number): MailPart => ({
    text: mail.slice(start, end),
    write: writer({ start, end }),
  });
  const parts = bodies.flatMap(({ start, end, isBase64, mimeType }, index): MailPart[] => {
    const body = mail.slice(start, end);
    const bytes = isBase64 ? Buffer.from(body, 'base64') : quotedPrintable.decode(body);
    const encode = (other: Buffer): string =>
      isBase64
        ? other.toString('base64').replace(/.{76}(?=.)/g, `$&${lineBreak}`)
        : quotedPrintable.wrap(quotedPrintable.encode(other), LINE_LENGTH);
    const file: AttachedFile = {
      head: bytes.subarray(0, HEAD_BYTES),
      bytes: () => bytes,
      mimeType,
      write: (other) => writer({ start, end })(encode(other)),
    };
    return [plain(bodies[index - 1]?.end ?? 0, start), file];
  });
  return [...parts, plain(bodies.at(-1)?.end ?? 0, mail.length)];
}

function encodedBodies(mail: string): (Range & { isBase64: boolean; mimeType: string })[] {
  const boundaries = [...mail.matchAll(BOUNDARY)].slice(0, MOST_PARTS).map(([, name]) => `\n--${name}`);
  const bodies: ReturnType<typeof encodedBodies> = [];
  for (const { 1: encoding = '', index } of mail.matchAll(TRANSFER_ENCODING)) {
    if (index < (bodies.at(-1)?.end ?? 0)) continue;
    BLANK_LINE.lastIndex = index;
    if (bodies.length >= MOST_PARTS || !BLANK_LINE.test(mail)) break;
    const start = BLANK_LINE.lastIndex;
    const next = Math.min(mail.length, ...boundaries.map((one) => mail.indexOf(one, start)).filter((at) => at >= 0));
    const body = mail.slice(start, next).trimEnd();
    const isBase64 = encoding.toLowerCase() === 'base64';
    // A decoder skips what does not belong, and the model might not.
    if (isBase64 && /[^\w+/=\r\n]/.test(body)) break;
    const types = mail
      .slice(Math.max(bodies.at(-1)?.end ?? 0, start - LONGEST_HEAD), start)
      .match(/^content-type:\s*[\w./+-]+/gim);
    const mimeType = types?.at(-1)?.replace(/^.*:\s*/, '') ?? 'text/plain';
    bodies.push({ start, end: start + body.length, isBase64, mimeType });
  }
  return bodies;
}
