import { parseHttpUrl } from '../../upstreams/upstreams.js';
import {
  type Placeholder,
  parseTemplate,
  percentEncode,
  type Render,
  SAMPLE_VALUES,
  type TemplateSource,
  writerOf,
} from './template.js';

export interface UrlTemplate {
  origin: string;
  /** The path and query. */
  target: Render;
  /** `user:password`, where the URL has them. */
  login: string | undefined;
}

const MARK = /wardgateslot(\d+)x/;

/** The URL is parsed once, with marks for the prompt, so that no prompt can change the host or be normalised away. */
export function compileUrl(text: string, source: TemplateSource): UrlTemplate {
  const { filled, writers } = markSlots(text.trim(), source);
  const url = parseHttpUrl(filled) ?? source.fail('must be an http or https URL, such as https://example.com/chat.');
  const login = url.username || url.password ? `${decode(url.username)}:${decode(url.password)}` : undefined;
  if (MARK.test(`${url.origin}${login}`)) source.fail('has a prompt in its host. Put it in the path or the query.');
  return { origin: url.origin, target: fillMarks(url.pathname + url.search, writers), login };
}

/** The target of a request line. It stays as written, but for characters that cannot be sent. */
export function compileTarget(text: string, source: TemplateSource): Render {
  const { filled, writers } = markSlots(text, source);
  return fillMarks(filled.replace(/[^!-~]+/g, percentEncode), writers);
}

function markSlots(text: string, source: TemplateSource): { filled: string; writers: Render[] } {
  const { texts, placeholders } = parseTemplate(text, source);
  const writers: Render[] = [];
  let filled = texts[0] ?? '';
  for (const [index, placeholder] of placeholders.entries()) {
    if (placeholder.slot) filled += `wardgateslot${writers.push(writerOf(placeholder, percentEncode)) - 1}x`;
    else filled += variableIn(filled, placeholder, texts.slice(index + 1).join(''));
    filled += texts[index + 1];
  }
  return { filled, writers };
}

/** A variable may stand for a whole base URL, a host or several segments of the path. */
function variableIn(before: string, placeholder: Placeholder, after: string): string {
  const value = writerOf(placeholder, (text) => text)(SAMPLE_VALUES);
  const inAuthority = /^(?:\w+:\/\/)?[^/?]*$/.test(before);
  if (before.includes('?') || (inAuthority && /^[^/?]*@/.test(after))) return percentEncode(value);
  if (inAuthority) return after.startsWith('/') ? value.replace(/\/$/, '') : value;
  return value.replace(/[^\w/:@.~=,+-]+/g, percentEncode);
}

function fillMarks(target: string, writers: readonly Render[]): Render {
  const parts = target.split(MARK);
  return (values) => parts.map((part, index) => (index % 2 ? writers[Number(part)]?.(values) : part)).join('');
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
