/** Reads and edits documents under the configured limits. No thread starts before the first document. */
export async function openDocuments({ config }: { config?: string }) {
  const { loadConfig } = await import('../config/load.js');
  const { DEFAULT_DOCUMENT_LIMITS, Documents } = await import('../content/documents/documents.js');
  const limits = { ...DEFAULT_DOCUMENT_LIMITS, ...loadConfig({ config }).settings.limits };
  const documents = new Documents();
  return {
    read: (bytes: Buffer) => documents.read(bytes, { limits }),
    rewrite: (bytes: Buffer, texts: string[]) => documents.rewrite(bytes, texts, { limits }),
    close: () => documents.close(),
  };
}

export function describeUnread(count: number): string {
  return count === 1 ? '1 picture or other part was' : `${count} pictures or other parts were`;
}
