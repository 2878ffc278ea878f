import { isUtf8 } from 'node:buffer';
import type { MediaType } from './shape.js';

const DATA_URL = /^data:([^,;]{0,200})[^,]{0,200}?(;base64)?,/i;
const BASE64 = /^[\w+/=\r\n-]*$/;
const TEXT_TYPE = /^(?:text\/|application\/(?:[\w.-]+\+)?(?:x-)?(?:json|ndjson|xml|yaml|javascript|python|sql|sh)\b)/i;
const SIGNED_URL = /^https?:\/\/[^?]+\?(?:.*&)?(?:x-amz-signature|x-goog-signature|signature|sig|token)=/i;

/** The text of an attachment, and how to attach another. */
export interface TextFile {
  text: string;
  encode(text: string): string;
}

/** Opens an inline attachment that is text. `mimeType` is for base64 that comes without a data URL. */
export function openTextFile(value: string, mimeType: string | undefined): TextFile | undefined {
  const url = DATA_URL.exec(value);
  const prefix = url?.[0] ?? '';
  if (!TEXT_TYPE.test(url?.[1] ?? mimeType ?? '')) return undefined;
  const content = value.slice(prefix.length);
  if (url && !url[2]) return openPercentEncoded(prefix, content);
  if (!BASE64.test(content)) return undefined;
  const bytes = Buffer.from(content, 'base64');
  if (!isUtf8(bytes)) return undefined;
  return { text: bytes.toString(), encode: (text) => prefix + Buffer.from(text).toString('base64') };
}

function openPercentEncoded(prefix: string, content: string): TextFile | undefined {
  try {
    return { text: decodeURIComponent(content), encode: (text) => prefix + encodeURIComponent(text) };
  } catch {
    return undefined;
  }
}

/** Bytes, ids and signed links stop working when they are changed. Any other link is masked like text. */
export function isOpaque(value: string): boolean {
  return DATA_URL.test(value) || BASE64.test(value) || SIGNED_URL.test(value);
}

export function mediaTypeOf(mimeType: string | undefined): MediaType {
  const family = mimeType?.split('/')[0];
  return family === 'image' || family === 'audio' || family === 'video' ? family : 'file';
}
