import { OfficeFile } from './office/office-file.js';
import { loadPdfReader } from './pdf/read-pdf.js';
import { containerOf } from './signatures.js';
import type { Job, Outcome } from './types.js';
import { Allowance, BROKEN, ENCRYPTED, OTHER_FORMAT, Unreadable } from './unreadable.js';

const ENCRYPTED_STREAM = Buffer.from('EncryptedPackage', 'utf16le');

export default async function work({ bytes: view, limits, texts }: Job): Promise<Outcome> {
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  const container = containerOf(bytes);
  const allowance = new Allowance(limits.document_unpacked_bytes);
  // A library that fails to load is our fault, and must not pass for a damaged file.
  const readPdf = container === 'pdf' && !texts ? await loadPdfReader() : undefined;
  try {
    if (readPdf) return await readPdf(bytes, allowance);
    if (container === 'pdf') return { unreadable: 'a PDF cannot be edited' };
    if (container !== 'zip') return { unreadable: bytes.includes(ENCRYPTED_STREAM) ? ENCRYPTED : OTHER_FORMAT };
    const file = await OfficeFile.open(bytes, allowance);
    if (texts) return { rewritten: file.rewrite(texts) };
    return { format: file.format, texts: file.texts, unreadParts: file.unreadParts };
  } catch (error) {
    return { unreadable: error instanceof Unreadable ? error.message : BROKEN };
  }
}
