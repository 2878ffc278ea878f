import { readFileSync } from 'node:fs';
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { WardgateError } from '../errors.js';
import { decodeTextFile, describeFileError } from '../text-file.js';

export type KeyPath = readonly PropertyKey[];

/** `guard.threshold`, `providers[0].config.url`. */
export function formatPath(path: KeyPath): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}

/** A YAML file that can say on which line a key stands. */
export class YamlFile {
  readonly data: Record<string, unknown>;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    readonly name: string,
    source: string,
  ) {
    // YAML counts a lone CR as a line break. The library does not, and would take the whole file for one comment.
    const text = source.replace(/\r\n?/g, '\n');
    // Without `prettyErrors` a message does not quote the line, which may hold a credential.
    this.document = parseDocument(text, {
      lineCounter: this.lines,
      merge: true,
      prettyErrors: false,
      logLevel: 'error',
    });
    // Text copied from a web page brings these, and YAML reads them as letters.
    const oddSpace = /^(?: *[^\S \t\n]+ *[\w-]+:| *(?:- +)?[\w-]+:[^\S \t\n])/m.exec(text);
    const [error] = this.document.errors;
    if (oddSpace && !this.isInsideText(oddSpace.index)) {
      this.failAt(oddSpace.index, 'This line has a no-break or other special space. Type a plain space in its place.');
    }
    const star = this.unquotedStar();
    if (star !== undefined) this.failAt(star, 'A value that begins with * needs quotes, as in "*.fernhill.example".');
    const fence = /^```/m.exec(text);
    if (error && fence) this.failAt(fence.index, 'This is a Markdown fence. Remove it.');
    if (error) {
      const reason = error.code === 'MULTIPLE_DOCS' ? 'A second document begins here. Remove the ---' : error.message;
      this.failAt(error.pos[0], `${reason}.`);
    }
    const unquoted = /^[^#\n"']*?(?::|-) +\{\{/m.exec(text);
    if (unquoted && this.hasMapAsKey()) {
      this.failAt(unquoted.index, 'A value that begins with {{ needs quotes, as in "{{env.NAME}}".');
    }
    const data = this.toData();
    if (typeof data !== 'object' || Array.isArray(data)) {
      this.failAt(0, 'The file must be a mapping of settings, such as "guard: { threshold: 0.8 }".');
    }
    this.data = data as Record<string, unknown>;
  }

  static read(path: string): YamlFile {
    let bytes: Buffer;
    try {
      bytes = readFileSync(path);
    } catch (error) {
      throw new WardgateError('invalid_config', describeFileError(path, error), { cause: error });
    }
    return new YamlFile(path, decodeTextFile(bytes, path));
  }

  /** `file:line` of the key, or of the nearest key above it that the file has. */
  locate(path: KeyPath): string {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const key of path) {
      if (isAlias(node)) node = node.resolve(this.document);
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
        : undefined;
      const item: unknown = isSeq(node) && typeof key === 'number' ? node.items[key] : pair?.key;
      if (!item) break;
      offset = (item as { range?: number[] }).range?.[0] ?? offset;
      node = pair ? pair.value : item;
    }
    return `${this.name}:${this.lineAt(offset)}`;
  }

  private toData(): unknown {
    try {
      return this.document.toJS() ?? {};
    } catch (error) {
      return this.failAt(0, `${(error as Error).message}.`);
    }
  }

  /** YAML reads an unquoted pattern as an alias, for which there is no anchor. */
  private unquotedStar(): number | undefined {
    let offset: number | undefined;
    visit(this.document, {
      Alias: (_, alias) => {
        if (!alias.resolve(this.document)) offset ??= alias.range?.[0];
      },
    });
    return offset;
  }

  /** YAML reads an unquoted placeholder as a mapping whose key is a mapping. */
  private hasMapAsKey(node: unknown = this.document.contents): boolean {
    if (isSeq(node)) return node.items.some((item) => this.hasMapAsKey(item ?? null));
    return isMap(node) && node.items.some(({ key, value }) => isMap(key) || this.hasMapAsKey(value ?? null));
  }

  private isInsideText(offset: number): boolean {
    let inside = false;
    visit(this.document, {
      Scalar(_, { type, range }) {
        inside ||= type !== 'PLAIN' && Boolean(range && range[0] < offset && offset < range[1]);
      },
    });
    return inside;
  }

  private lineAt(offset: number): number {
    return Math.max(1, this.lines.linePos(offset).line);
  }

  private failAt(offset: number, message: string): never {
    throw new WardgateError('invalid_config', `${this.name}:${this.lineAt(offset)}: ${message}`);
  }
}
