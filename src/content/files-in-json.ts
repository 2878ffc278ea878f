import { JsonDocument } from '../wire/json-document.js';
import type { JsonNode } from '../wire/json-nodes.js';
import { type InlineFile, inlineFileIn } from './inline-files.js';
import type { Defer, WritableText } from './media.js';

/** Spares most texts from being parsed. */
const OPENS_LONG_BASE64 = /"(?:data:[^",]{1,120},)?[\w+/\\-]{100}/;

interface FileInJson extends InlineFile {
  /** Puts a plain text in the file's place. */
  setText(text: string): void;
}

/** The index of each member or item on the way to a value. Unlike keys, they are the same after masking. */
type Route = readonly number[];

/**
 * Takes documents, pictures and recordings out of a JSON text, such as an MCP tool's result. `rest` has empty strings
 * in their places, and writing it puts them back. Other base64 stays in it, since that may be a key.
 */
export function filesInJson(
  whole: WritableText,
  defer: Defer,
): { rest: WritableText; files: FileInJson[] } | undefined {
  const document = OPENS_LONG_BASE64.test(whole.text) ? JsonDocument.tryParse(whole.text) : undefined;
  if (!document) return undefined;
  const files: FileInJson[] = [];
  const values = new Map<Route, string>();
  let edited: string | undefined;
  const writeWhole = (): void => whole.write(withValues(edited ?? emptied, values));
  const route: number[] = [];
  const visit = (node: JsonNode, key: string | undefined): void => {
    if (node.kind === 'string') {
      const setText = (text: string): void => {
        values.set(found, text);
        defer(writeWhole);
      };
      const inline = inlineFileIn(
        node.value,
        { media: undefined, mimeType: undefined, key, isUnknown: false },
        setText,
      );
      if (!inline || !isDocumentOrMedia(inline)) return;
      const found = [...route];
      values.set(found, node.value);
      files.push({ ...inline, setText });
      document.setText(node, '');
    } else if (node.kind === 'array' || node.kind === 'object') {
      const children = node.kind === 'object' ? node.members : node.items.map((value) => ({ key: undefined, value }));
      for (const [index, child] of children.entries()) {
        route.push(index);
        visit(child.value, child.key?.value ?? key);
        route.pop();
      }
    }
  };
  visit(document.root, undefined);
  if (files.length === 0) return undefined;
  const emptied = document.toString();
  const write = (text: string): void => {
    if (text === emptied) return;
    edited = text;
    defer(writeWhole);
  };
  return { rest: { text: emptied, write }, files };
}

function isDocumentOrMedia({ content }: InlineFile): boolean {
  return content.is === 'document' || (content.is === 'bytes' && content.isKnown && content.type !== 'file');
}

/** A file whose place has been cut goes with it. */
function withValues(text: string, values: ReadonlyMap<Route, string>): string {
  const document = JsonDocument.tryParse(text);
  if (!document) return text;
  for (const [route, value] of values) {
    const node = route.reduce(childAt, document.root);
    if (node?.kind === 'string' && node.value === '') document.setText(node, value);
  }
  return document.toString();
}

function childAt(node: JsonNode | undefined, index: number): JsonNode | undefined {
  if (node?.kind === 'array') return node.items[index];
  return node?.kind === 'object' ? node.members[index]?.value : undefined;
}
