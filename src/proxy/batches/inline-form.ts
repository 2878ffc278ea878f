import { applyAllEdits, type RequestBody, readRequestBody } from '../../content/body.js';
import type { Field } from '../../content/content.js';
import { LABEL, object } from '../../content/shape.js';
import type { Arrived } from '../exchange.js';
import type { Form } from './form.js';

export const INLINE_FORM = object({ filename: LABEL, fields: LABEL, file: { media: 'file' } });

/** A form, with its file unless that is a batch. */
export interface Upload extends Form {
  bytes?: Buffer;
}

/** An upload as a request with an inline file, so that it is read and edited exactly as those are. */
export function readAsInline({ snapshot, context }: Arrived, upload: Upload): Promise<RequestBody> {
  const { filename, fields, mimeType, bytes } = upload;
  const file = bytes && `data:${mimeType};base64,${bytes.toString('base64')}`;
  const json = JSON.stringify({ filename: splitName(filename).stem, fields: [...fields.values()], file });
  return readRequestBody(Buffer.from(json), INLINE_FORM, snapshot.settings.limits, context);
}

/** The upload with the edits to its `body` in it. */
export async function withEdits(upload: Upload, body: RequestBody, edits: ReadonlyMap<Field, string>): Promise<Upload> {
  const json = await applyAllEdits(body, edits);
  if (json === undefined) return upload;
  const { filename, fields, file } = JSON.parse(json) as { filename: string; fields: string[]; file?: string };
  const base64 = file?.slice(file.indexOf(',') + 1);
  const isNowText = [...edits.keys()].some(({ isPdf }) => isPdf);
  return {
    filename: filename + splitName(upload.filename).ending + (isNowText ? '.txt' : ''),
    fields: new Map([...upload.fields.keys()].map((name, index) => [name, fields[index] ?? ''])),
    mimeType: isNowText ? 'text/plain' : upload.mimeType,
    bytes: base64 === undefined ? undefined : Buffer.from(base64, 'base64'),
  };
}

/** Providers tell a file's format by its name's ending, so that is kept out of masking, unless it ends an address. */
function splitName(name: string): { stem: string; ending: string } {
  const [ending = ''] = /@[\w-]+\.\w+$/.test(name) ? [] : (/\.[a-z][a-z\d]{0,5}$/i.exec(name) ?? []);
  return { stem: name.slice(0, name.length - ending.length), ending };
}
