import type { getDocumentProxy } from 'unpdf';
import type { ReadDocument } from '../types.js';
import { type Allowance, ENCRYPTED, Unreadable } from '../unreadable.js';
import { metered } from './metered.js';
import { withOffPageText } from './off-page.js';
import { pageText } from './page-text.js';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Annotation {
  fieldName?: string;
  fieldValue?: unknown;
  alternativeText?: string;
  options?: { displayValue?: string }[];
  titleObj?: { str: string };
  contentsObj?: { str: string };
  richText?: { str: string };
  textContent?: string[];
  unsafeUrl?: string;
  file?: unknown;
}

interface OutlineItem {
  title: string;
  unsafeUrl?: string;
  items: OutlineItem[];
}

/** Entries that PDF.js adds, and times and ids, which look like sensitive values and are none. */
const TECHNICAL =
  /^(PDFFormatVersion|Language|EncryptFilterName)$|(Creation|Create|Mod|Modify|Metadata|:)Date$|(Document|Instance)ID$/i;

export async function loadPdfReader(): Promise<(bytes: Buffer, allowance: Allowance) => Promise<ReadDocument>> {
  const { getDocumentProxy, getResolvedPDFJS } = await import('unpdf');
  await getResolvedPDFJS();
  return (bytes, allowance) => {
    const copy = new Uint8Array(bytes);
    return metered(allowance, async () => {
      // Its warnings would go to standard output, and may quote the file.
      const pdf = await getDocumentProxy(copy, { verbosity: 0, isEvalSupported: false }).catch((error: Error) => {
        throw error.name === 'PasswordException' ? new Unreadable(ENCRYPTED) : error;
      });
      return withOffPageText(() => read(pdf, countPictures(bytes), allowance)).finally(() => pdf.destroy());
    });
  };
}

async function read(pdf: Pdf, pictures: number, allowance: Allowance): Promise<ReadDocument> {
  const pages: string[] = [];
  const annotations: Annotation[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const text = pageText(items.filter((item) => 'str' in item));
    pages.push(text);
    for (const annotation of await page.getAnnotations({ intent: 'any' })) annotations.push(annotation);
    allowance.spend(text.length);
  }
  const written = pages.filter((text) => text !== '');
  if (written.length === 0) throw new Unreadable('its pages hold no text, as in a scan');

  const { info, metadata } = await pdf.getMetadata();
  const { Custom = {}, IsXFAPresent, ...standard } = info as Record<string, unknown>;
  const properties = [...Object.entries(standard), ...Object.entries(Custom as object), ...(metadata ?? [])];
  const fields = Object.entries((await pdf.getFieldObjects()) ?? {}) as [string, { value?: unknown }[]][];
  const rest = new Set([
    ...fields.flatMap(([name, widgets]) => widgets.flatMap(({ value }) => labelled(name, value))),
    ...annotations.flatMap(annotationLines),
    ...outlineLines((await pdf.getOutline()) ?? []),
    ...properties.flatMap(([name, value]) => (TECHNICAL.test(name) ? [] : labelled(name, value))),
  ]);
  const attachments =
    Object.keys((await pdf.getAttachments()) ?? {}).length + annotations.filter(({ file }) => file).length;
  return {
    format: 'pdf',
    texts: [written.join('\n\n'), [...rest].join('\n')].filter((text) => text !== ''),
    // A page without text is most often one of the pictures.
    unreadParts: Math.max(pictures, pages.length - written.length) + attachments + Number(IsXFAPresent === true),
  };
}

function annotationLines(annotation: Annotation): string[] {
  const { fieldName, fieldValue, alternativeText, options, titleObj, contentsObj, richText, textContent } = annotation;
  return [
    ...labelled(alternativeText || fieldName || 'field', fieldValue),
    ...labelled('author', titleObj?.str),
    ...[alternativeText, contentsObj?.str, richText?.str, textContent?.join('\n'), annotation.unsafeUrl],
    ...(options ?? []).map(({ displayValue }) => displayValue),
  ].filter((line): line is string => Boolean(line));
}

function outlineLines(items: OutlineItem[]): string[] {
  return items.flatMap(({ title, unsafeUrl, items }) => [
    title,
    ...(unsafeUrl ? [unsafeUrl] : []),
    ...outlineLines(items),
  ]);
}

function labelled(label: string, value: unknown): string[] {
  return [value].flat().flatMap((each) => (typeof each === 'string' && each.trim() ? [`${label}: ${each}`] : []));
}

/** A picture is a stream, and a stream's dictionary is never packed or encrypted. A soft mask is part of a picture. */
function countPictures(bytes: Buffer): number {
  const source = bytes.toString('latin1');
  const count = (pattern: RegExp): number => source.match(pattern)?.length ?? 0;
  const images = count(/\/Subtype\s*\/Image\b/g);
  return Math.max(images - count(/\/SMask\s+\d/g), Math.ceil(images / 2));
}
