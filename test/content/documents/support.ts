import { DEFAULT_DOCUMENT_LIMITS } from '../../../src/content/documents/documents.js';
import work from '../../../src/content/documents/worker.js';

export const limits = DEFAULT_DOCUMENT_LIMITS;
export const EMAIL = 'odile@fernhill.example';

/** The worker's own function, run on this thread. */
export const read = (bytes, changed = {}) => work({ bytes, limits: { ...limits, ...changed } });

/** The file after `change` has been applied to each of its texts. */
export async function edit(bytes, change) {
  const { texts } = await read(bytes);
  return Buffer.from((await work({ bytes, limits, texts: texts.map(change) })).rewritten);
}

export const run = (text, tag = 't') => `<w:r><w:${tag}>${text}</w:${tag}></w:r>`;
export const paragraph = (text) => `<w:p>${run(text)}</w:p>`;
export const table = (rows) => ({
  xml: `<w:tbl>${rows.map((cells) => `<w:tr>${cells.map((text) => `<w:tc>${paragraph(text)}</w:tc>`).join('')}</w:tr>`).join('')}</w:tbl>`,
});
