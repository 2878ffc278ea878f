import { type AttachedFile, contentOf, type FileContent, HEAD_BYTES } from './media.js';
import type { MediaType } from './shape.js';

const DATA_URL = /^data:([^,;]{0,200})[^,]{0,200}?(;base64)?,/i;
/** Elsewhere than in a field for media, nothing else may pass unread in a data URL's head. */
const PLAIN_DATA_URL =
  /^data:(?:image|audio|video|text|application|message|font)\/[\w.+-]{1,80}(?:;charset=[\w-]{1,20})?(?:;base64)?,$/i;
const BASE64 = /^[\w+/=\r\n-]*$/;
/** Those who read a data URL skip any white space in it. */
const BASE64_OF_URL = /^[\w+/= \t\r\n-]*$/;
const SIGNED_URL = /^https?:\/\/[^?]+\?(?:.*&)?(?:x-amz-signature|x-goog-signature|signature|sig|token)=/i;
const FILE_KEY = /audio|image|video|file|document|media|attachment|bytes|blob|base64|b64|^data$/i;
/** Keys and tokens are written in base64 too, and must be masked. None is as long as `unknown`. */
const SHORTEST = { text: 12, known: 24, underFileKey: 100, unknown: 8192, line: 60 };
const DER_SEQUENCE = 0x30;

/** Where a string stands. */
export interface Site {
  /** The type of media that the API keeps there. */
  media: MediaType | undefined;
  mimeType: string | undefined;
  key: string | undefined;
  /** The dialect does not list it, so it is not known to be a message's text. */
  isUnknown: boolean;
}

export interface InlineFile {
  file: AttachedFile;
  content: FileContent;
  /** It stands where files do, and not in place of a message's text. */
  isAttachment: boolean;
}

/** The file that a string holds, as a data URL or as bare base64, in whatever field. */
export function inlineFileIn(value: string, site: Site, write: (value: string) => void): InlineFile | undefined {
  const url = DATA_URL.exec(value);
  const prefix = url?.[0] ?? '';
  const payload = value.slice(prefix.length);
  const isPercentEncoded = url !== null && !url[2];
  const isAttachment = site.media !== undefined || FILE_KEY.test(site.key ?? '');
  if (!site.media && !(url ? PLAIN_DATA_URL.test(prefix) : looksEncoded(value))) return undefined;
  if (isPercentEncoded ? !isAttachment : !(url && isAttachment ? BASE64_OF_URL : BASE64).test(payload))
    return undefined;
  const decode = (text: string): Buffer => (isPercentEncoded ? percentDecode(text) : Buffer.from(text, 'base64'));
  const file: AttachedFile = {
    head: decode(payload.slice(0, 3 * HEAD_BYTES)).subarray(0, HEAD_BYTES),
    bytes: () => decode(payload),
    mimeType: url?.[1] || site.mimeType,
    write(bytes, mimeType) {
      if (isPercentEncoded && !mimeType) write(prefix + bytes.toString('latin1').replace(/[^\w.~-]/g, percentEscape));
      else write((url && mimeType ? `data:${mimeType};base64,` : prefix) + bytes.toString('base64'));
    },
  };
  const content = contentOf(file, site.media);
  const isFile = url !== null || site.media !== undefined || isBareFile(value, file, content, isAttachment, site);
  return isFile ? { file, content, isAttachment } : undefined;
}

/** A column of ids or numbers is written in base64's letters too, but not in its long, even lines of both cases. */
function looksEncoded(value: string): boolean {
  const head = value.slice(0, HEAD_BYTES);
  if (head.length < SHORTEST.text || !BASE64.test(head) || !/[A-Z]/.test(head)) return false;
  const lines = head.trimEnd().split(/\r?\n/).slice(0, -1);
  const isWrapped = lines.every(({ length }) => length >= SHORTEST.line && length === lines[0]?.length);
  return isWrapped && /[a-z/]|AAAAAAAA/.test(head);
}

function isBareFile(
  { length }: string,
  { head }: AttachedFile,
  content: FileContent,
  isUnderFileKey: boolean,
  site: Site,
): boolean {
  if (length >= SHORTEST.unknown && (isUnderFileKey || site.isUnknown)) return true;
  if (content.is === 'text') return isUnderFileKey && content.text.includes(' ');
  if (content.is === 'document') return true;
  if (content.isKnown) return length >= (isUnderFileKey ? SHORTEST.known : SHORTEST.underFileKey);
  return isUnderFileKey && length >= SHORTEST.underFileKey && head[0] !== DER_SEQUENCE;
}

function percentDecode(text: string): Buffer {
  const bytes = Buffer.from(text).toString('latin1');
  return Buffer.from(
    bytes.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
    'latin1',
  );
}

function percentEscape(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

/** Signed links stop working when they are changed. Any other link is masked like text. */
export function isOpaqueLink(value: string): boolean {
  return DATA_URL.test(value) || SIGNED_URL.test(value);
}
