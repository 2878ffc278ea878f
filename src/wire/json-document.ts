import { WardgateError } from '../errors.js';
import type { JsonNode } from './json-nodes.js';
import { type JsonLimits, parseJson } from './json-parser.js';
import { type Edit, splice } from './splice.js';

const LENIENT: JsonLimits = { maxDepth: 256, maxValues: 200_000, uniqueKeys: false };
/** How many times over a string that holds JSON is parsed again. Each time costs a pass over all of it. */
export const DEEPEST_NESTING = 4;

const OPENS_CONTAINER = /^[ \t\r\n]*[[{]/;

/** Whether a text begins as a JSON object or array does. */
export function mayBeJson(text: string): boolean {
  return OPENS_CONTAINER.test(text);
}

/** JSON whose edits are spliced into its source, so big integers, key order and spacing survive. */
export class JsonDocument {
  private edits: Map<JsonNode, Edit> | undefined;
  private replacedWhole = false;

  constructor(
    readonly source: string,
    limits: JsonLimits = LENIENT,
    readonly root: JsonNode = parseJson(source, limits),
  ) {}

  /** The document, if the text is a JSON object or array of at most `maxValues` values. */
  static tryParse(text: string, maxValues = LENIENT.maxValues): JsonDocument | undefined {
    if (!mayBeJson(text)) return undefined;
    try {
      return new JsonDocument(text, { maxDepth: LENIENT.maxDepth, maxValues, uniqueKeys: false });
    } catch (error) {
      if (error instanceof WardgateError) return undefined;
      throw error;
    }
  }

  get changed(): boolean {
    return this.edits !== undefined;
  }

  changedBeyond(node: JsonNode): boolean {
    return (this.edits?.size ?? 0) > (this.edits?.has(node) ? 1 : 0);
  }

  sourceOf(node: JsonNode): string {
    return this.source.slice(node.start, node.end);
  }

  /** Edited nodes must not hold one another. A second edit of a node replaces the first. */
  replace(node: JsonNode, json: string): void {
    this.edits ??= new Map();
    this.edits.set(node, { start: node.start, end: node.end, text: json });
  }

  /** Like `replace`, for a node that holds others. Their edits, earlier or later, are dropped. */
  replaceWhole(node: JsonNode, json: string): void {
    this.replace(node, json);
    this.replacedWhole = true;
  }

  /** Puts a new item before this item of an array, which may itself be edited. */
  insertBefore(item: JsonNode, json: string): void {
    this.replace({ ...item, end: item.start }, `${json},`);
  }

  /** Gives an object a new first member. */
  addMember(object: JsonNode, key: string, json: string): void {
    const comma = object.kind === 'object' && object.members.length > 0 ? ',' : '';
    this.replace(
      { ...object, start: object.start + 1, end: object.start + 1 },
      `${JSON.stringify(key)}:${json}${comma}`,
    );
  }

  /** Sets a string, or a number that stays a number if the text is one. An equal value is left as it was written. */
  setText(node: JsonNode, text: string): void {
    if (text === (node.kind === 'string' ? node.value : this.sourceOf(node))) return;
    this.replace(
      node,
      node.kind === 'number' && /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(text) ? text : JSON.stringify(text),
    );
  }

  revert(): void {
    this.edits = undefined;
  }

  toString(): string {
    if (!this.edits) return this.source;
    const edits = [...this.edits.values()];
    return splice(this.source, this.replacedWhole ? outermost(edits) : edits);
  }
}

function outermost(edits: readonly Edit[]): Edit[] {
  const kept: Edit[] = [];
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (edit.start >= (kept.at(-1)?.end ?? 0)) kept.push(edit);
  }
  return kept;
}
