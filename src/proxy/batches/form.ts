import { randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import type { Busboy } from 'busboy';
import { WardgateError } from '../../errors.js';

const LIMITS = { files: 1, fields: 32, fieldSize: 8 * 1024 };
const FIELD_NAME = /^[\w.[\]-]{1,64}$/;

/** An upload's form, without the file's bytes. */
export interface Form {
  fields: ReadonlyMap<string, string>;
  filename: string;
  mimeType: string;
}

/** Reads a form with one file. `takeFile` must read it to its end, and is given the fields that came before it. */
export async function readForm<File>(
  headers: IncomingHttpHeaders,
  body: Readable,
  takeFile: (chunks: AsyncIterable<Buffer>, fields: Form['fields']) => Promise<File>,
): Promise<{ form: Form; file: File }> {
  const parser = await parserFor(headers);
  const fields = new Map<string, string>();
  let taking: Promise<{ form: Form; file: File }> | undefined;
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
    // The parser goes on with the chunk that it is in, and must not lose its state meanwhile.
    process.nextTick(() => parser.destroy(failure as Error));
  };
  parser.on('field', (name = '', value, { valueTruncated }) => {
    if (name === 'file') fail(badForm('has text where its file should be'));
    if (!FIELD_NAME.test(name) || fields.has(name)) fail(badForm('has a field whose name is odd or repeated'));
    if (valueTruncated) fail(badForm(`has a field of over ${LIMITS.fieldSize} bytes`));
    fields.set(name, value);
  });
  parser.on('file', (name, chunks, { filename = 'file', mimeType }) => {
    chunks.on('error', () => {});
    if (name !== 'file') return fail(badForm('has its file under another name'));
    taking = takeFile(chunks, fields).then((file) => ({ form: { fields, filename, mimeType }, file }));
    taking.catch(fail);
  });
  parser.on('filesLimit', () => fail(badForm('has more than one file')));
  parser.on('fieldsLimit', () => fail(badForm(`has more than ${LIMITS.fields} fields`)));
  parser.on('error', () => fail(badForm('is broken or cut short')));
  if (body.errored) fail(body.errored);
  body.on('error', fail).pipe(parser);
  await new Promise((resolve) => parser.once('close', resolve));
  const taken = await taking?.catch(() => undefined);
  if (failure || !taken) throw failure ?? badForm('has no file');
  return taken;
}

async function parserFor(headers: IncomingHttpHeaders): Promise<Busboy> {
  const { default: busboy } = await import('busboy');
  try {
    if (/^multipart\//i.test(headers['content-type'] ?? ''))
      return busboy({ headers, limits: LIMITS, defParamCharset: 'utf8' });
  } catch {
    throw badForm('has no boundary in its Content-Type');
  }
  throw badForm('is not a form');
}

function badForm(problem: string): WardgateError {
  return new WardgateError(
    'invalid_request',
    `The upload ${problem}. Send multipart/form-data, with one file in a part named "file".`,
  );
}

/** The form is written anew, so that the upstream reads exactly what was guarded. The file goes after `head`. */
export function writeForm({ fields, filename, mimeType }: Form): { type: string; head: string; tail: string } {
  const boundary = `wardgate-${randomBytes(16).toString('hex')}`;
  const opening = `--${boundary}\r\nContent-Disposition: form-data; name=`;
  const parts = [...fields].map(([name, value]) => `${opening}"${name}"\r\n\r\n${value}\r\n`);
  const quoted = filename.replace(/["\\\p{Cc}]/gu, encodeURIComponent);
  return {
    type: `multipart/form-data; boundary=${boundary}`,
    head: `${parts.join('')}${opening}"file"; filename="${quoted}"\r\nContent-Type: ${mimeType}\r\n\r\n`,
    tail: `\r\n--${boundary}--\r\n`,
  };
}
