import type { TracedText } from './traced-text.js';

const BACKSLASH_ESCAPE = /\\{1,8}(?:u([\da-fA-F]{4})|u\{([\da-fA-F]{1,6})\}|U([\da-fA-F]{8})|([nrt])|(["'/]))/g;
const BYTE_ESCAPES = /(?:(?:%|\\{1,4}x)[\da-fA-F]{2})+/g;
const FORM_ENCODED = /(?<![\w%+.,'-])[\w%.,'-]+(?:\+[\w%.,'-]+){3,}/g;
const ENTITY = /&(?:#(\d{1,7})|#[xX]([\da-fA-F]{1,6})|(amp|lt|gt|quot|apos|nbsp));/g;
const NAMED_ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ' };

const BINARY = /\b[01]{8}(?: ?[01]{8}){5,}\b/g;
const HEX = /\b(?:0x)?[\da-fA-F]{2}(?:(?:, |[\s:,-])?(?:0x)?[\da-fA-F]{2}){7,}\b/g;
// Mail and the base64 command wrap their lines at 60 to 76 characters.
const BASE64 = /(?<![\w+/-])(?=[\w+/-]{14})(?:[\w+/-]{60,76}\r?\n)*[\w+/-]*={0,2}/g;
const UNREADABLE = /[^\P{Cc}\t\n\r]|\ufffd/gu;
// Words, or another layer of encoding.
const WORDS = /\p{L}\p{P}?[\s_+-]\p{L}|[^\P{L}a-zA-Z]{4}|%20|^[\w+/]{16,}=*$/u;

/** JSON, JavaScript, URL and HTML escapes. */
export function decodeEscapes(text: TracedText): TracedText {
  const unescaped = text
    .replace(BACKSLASH_ESCAPE, (_, [, unit, braced, long, space, literal]) =>
      space ? '\n' : (literal ?? character(Number.parseInt(unit ?? braced ?? long ?? '', 16))),
    )
    .replace(ENTITY, (_, [, decimal, hex, name]) =>
      name ? NAMED_ENTITIES[name] : character(hex ? Number.parseInt(hex, 16) : Number(decimal)),
    );
  const spaced = text.text.includes('+')
    ? unescaped.replace(FORM_ENCODED, (run) => run.replaceAll('+', ' '))
    : unescaped;
  return spaced.replace(BYTE_ESCAPES, (run) => {
    const bytes = Buffer.from(run.replace(/[%\\x]/g, ''), 'hex');
    const decoded = bytes.toString();
    return decoded.includes('\ufffd') ? bytes.toString('latin1') : decoded;
  });
}

/** Base64, hex and binary, where they hold words. Hashes, keys and images stay as they are. */
export function decodeBlobs(text: TracedText): TracedText {
  return text
    .replace(BINARY, (run) =>
      asWords(Buffer.from((run.match(/[01]{8}/g) ?? []).map((bits) => Number.parseInt(bits, 2)))),
    )
    .replace(HEX, (run) => asWords(Buffer.from(run.replace(/0x|[\s:,-]/g, ''), 'hex')))
    .replace(BASE64, (run) => asWords(Buffer.from(run, 'base64')));
}

function character(code: number): string | undefined {
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}

/** A few stray bytes are let pass, or adding one would hide the rest. */
export function asWords(bytes: Buffer): string | undefined {
  const decoded = bytes.toString();
  const readable = decoded.replace(UNREADABLE, '');
  return readable.length >= 0.92 * decoded.length && WORDS.test(readable.replace(/\p{Cf}/gu, ''))
    ? ` ${readable} `
    : undefined;
}
