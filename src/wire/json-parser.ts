import { WardgateError } from '../errors.js';
import type { JsonArray, JsonNode, JsonObject, JsonString } from './json-nodes.js';

export interface JsonLimits {
  maxDepth: number;
  /** A tree takes far more memory than its text, so the number of values is bounded too. */
  maxValues: number;
  /** Servers disagree on which of two equal keys counts, so a request must not have them. */
  uniqueKeys: boolean;
}

const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids exactly these inside a string
const PLAIN_RUN = /[^"\\\u0000-\u001f]*/y;
const SHORT_RUN = 32;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** Parses RFC 8259 JSON into a tree that knows where each value stands. Errors give a position, never the text. */
export function parseJson(source: string, limits: JsonLimits): JsonNode {
  return new JsonParser(source, limits).advance(Number.POSITIVE_INFINITY) as JsonNode;
}

/** Most strings are short keys, for which a loop is quicker than starting the regular expression. */
function endOfPlainRun(source: string, from: number): number {
  const limit = Math.min(source.length, from + SHORT_RUN);
  for (let index = from; index < limit; index++) {
    const code = source.charCodeAt(index);
    if (code === QUOTE || code === BACKSLASH || code < 0x20) return index;
  }
  PLAIN_RUN.lastIndex = limit;
  PLAIN_RUN.test(source);
  return PLAIN_RUN.lastIndex;
}

/** An object or array whose end has not been read yet. */
interface Open {
  node: JsonObject | JsonArray;
  keys: Set<string> | undefined;
}

/** Can stop after any value and go on later, so that a large body need not be parsed in one go. */
export class JsonParser {
  /** How many have been read. */
  values = 0;
  private index = 0;
  private root: JsonNode | undefined;
  private readonly open: Open[] = [];

  constructor(
    private readonly source: string,
    private readonly limits: JsonLimits,
  ) {}

  /** Reads up to `count` more values. Returns the tree once the text has ended. */
  advance(count: number): JsonNode | undefined {
    for (const last = this.values + count; this.values < last; ) {
      const node = this.readInto(this.open.at(-1));
      if (node.kind === 'object' || node.kind === 'array') {
        const isEmpty = this.take(node.kind === 'object' ? '}' : ']');
        if (isEmpty) node.end = this.index;
        else {
          this.open.push({ node, keys: node.kind === 'object' && this.limits.uniqueKeys ? new Set() : undefined });
          continue;
        }
      }
      this.closeFinished();
      if (this.open.length > 0) continue;
      if (this.peek() !== undefined) this.fail('the end of the text');
      return this.root;
    }
    return undefined;
  }

  private readInto(parent: Open | undefined): JsonNode {
    const key = parent?.node.kind === 'object' ? this.key(parent.keys) : undefined;
    const value = this.value();
    if (!parent) this.root = value;
    else if (parent.node.kind === 'array') parent.node.items.push(value);
    else if (key) parent.node.members.push({ key, value });
    return value;
  }

  private key(seen: Set<string> | undefined): JsonString {
    if (this.peek() !== '"') this.fail('a key in double quotes');
    const key = this.string();
    if (seen?.has(key.value)) {
      throw new WardgateError('invalid_json', `The key at character ${key.start} is repeated. Send each key once.`);
    }
    seen?.add(key.value);
    if (!this.take(':')) this.fail('":"');
    return key;
  }

  /** An object or array is only begun. */
  private value(): JsonNode {
    if (++this.values > this.limits.maxValues) {
      throw new WardgateError(
        'body_too_large',
        `The body has more than ${this.limits.maxValues} JSON values. Send less, or raise limits.json_values.`,
      );
    }
    const first = this.peek();
    if (first === '"') return this.string();
    if (first !== '{' && first !== '[') return this.scalar();
    if (this.open.length >= this.limits.maxDepth) {
      throw new WardgateError(
        'nested_too_deep',
        `The JSON is nested more than ${this.limits.maxDepth} deep. Flatten it, or raise limits.json_depth.`,
      );
    }
    const start = this.index++;
    return first === '{'
      ? { kind: 'object', start, end: start, members: [] }
      : { kind: 'array', start, end: start, items: [] };
  }

  /** Reads on to the comma before the next value. */
  private closeFinished(): void {
    for (let parent = this.open.at(-1); parent && !this.take(','); parent = this.open.at(-1)) {
      const bracket = parent.node.kind === 'object' ? '}' : ']';
      if (!this.take(bracket)) this.fail(`"," or "${bracket}"`);
      parent.node.end = this.index;
      this.open.pop();
    }
  }

  private string(): JsonString {
    const { source } = this;
    const start = this.index;
    let escaped = false;
    for (let from = start + 1; ; from = this.index + 2) {
      this.index = endOfPlainRun(source, from);
      const stop = source.charCodeAt(this.index);
      if (stop === QUOTE) break;
      if (stop !== BACKSLASH) this.fail('a closing quote (line breaks and tabs must be escaped)');
      escaped = true;
    }
    const end = ++this.index;
    return { kind: 'string', start, end, value: escaped ? this.unescape(start) : source.slice(start + 1, end - 1) };
  }

  private unescape(start: number): string {
    try {
      return JSON.parse(this.source.slice(start, this.index)) as string;
    } catch {
      this.index = start;
      return this.fail('a string with valid escapes');
    }
  }

  private scalar(): JsonNode {
    const start = this.index;
    SCALAR.lastIndex = start;
    if (!SCALAR.test(this.source)) this.fail('a value');
    this.index = SCALAR.lastIndex;
    const raw = this.source.slice(start, this.index);
    return { kind: raw >= 'a' ? 'literal' : 'number', start, end: this.index, raw };
  }

  /** The next character that is not white space. */
  private peek(): string | undefined {
    let next = this.source[this.index];
    while (next === ' ' || next === '\n' || next === '\r' || next === '\t') next = this.source[++this.index];
    return next;
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.index++;
    return true;
  }

  private fail(expected: string): never {
    throw new WardgateError('invalid_json', `The body is not JSON: expected ${expected} at character ${this.index}.`);
  }
}
