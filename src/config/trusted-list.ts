import { type Document, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { lineError } from '../files/text.js';

export const TRUSTED_LIST = 'trusted.yaml';
export const TRUSTED_LIST_HEAD = `# Your application's own sentences, which Wardgate does not score. \`wardgate review\` adds to this list.
# Each is a line such as - "Use only the notes on {topic} below." A {slot} stands for any text, which is still scored.
`;

const MEND = 'Write each passage on a line of its own, in straight double quotes: - "A passage."';

/** A file of such a name is a list of passages. Any other file is one passage. */
export function isTrustedList(path: string): boolean {
  return /(?:^|[./\\_-])trusted\.ya?ml$/i.test(path);
}

export function parseTrustedList(source: string, path: string): { document: Document; passages: string[] } {
  const text = source.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  // Every value is text here, even one such as `no` or `42`.
  const document = parseDocument(text, { lineCounter, schema: 'failsafe' });
  const fail = (offset: number | undefined, problem: string): never => {
    throw lineError(path, Math.max(1, lineCounter.linePos(offset ?? 0).line), `${problem} ${MEND}`);
  };
  const { contents, errors } = document;
  if (errors[0] && /^```/m.test(text)) fail(text.search(/^```/m), 'This is a Markdown fence. Remove it.');
  if (errors[0]) fail(errors[0].pos[0], 'This is not valid YAML.');
  if (contents === null || (isScalar(contents) && contents.value === '')) return { document, passages: [] };
  if (!isSeq(contents)) return fail(contents.range[0], 'This is not a list.');
  const passages = contents.items.map((item) => {
    if (!isScalar(item)) return fail(item.range[0], 'This entry is not text.');
    const passage = String(item.value);
    // Curly quotes would become part of the passage, which would then match nothing.
    if (item.type === 'PLAIN' && /^[“‘„].*[”’“]$/s.test(passage)) fail(item.range[0], 'These quotes are curly.');
    return passage;
  });
  return { document, passages };
}
