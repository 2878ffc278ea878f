const HEAD_BYTES = 1024;

/** `compound` is the container of encrypted Office files, and of the formats from before 2007. */
export function containerOf(bytes: Buffer): 'zip' | 'compound' | 'pdf' | undefined {
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  if (head.startsWith('PK\x03\x04')) return 'zip';
  if (head.startsWith('\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1')) return 'compound';
  // PDF readers allow other bytes before the header.
  return head.startsWith('%PDF-') || /%PDF-\d\.\d[ \t]*[\r\n%]/.test(head) ? 'pdf' : undefined;
}

/** Goes by the first 1,024 bytes, and never by a name or a claimed type. */
export function mayBeDocument(head: Buffer): boolean {
  return containerOf(head) !== undefined;
}
