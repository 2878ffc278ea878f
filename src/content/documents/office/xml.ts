import { decodeXML, escapeUTF8 } from 'entities';
import { Tokenizer } from 'htmlparser2';
import type { Range } from '../../../wire/ranges.js';
import { type Edit, splice } from '../../../wire/splice.js';
import { BROKEN, Unreadable } from '../unreadable.js';

/** Its range is that of the value, inside the quotes. */
export interface Attribute extends Range {
  /** With its prefix. */
  name: string;
}

export interface Element extends Range {
  kind: 'element';
  /** Without its prefix, which each file may choose. */
  name: string;
  /** With its colon, or empty. */
  prefix: string;
  attributes: Attribute[];
  children: XmlNode[];
  /** What stands between its tags. */
  innerStart: number;
  innerEnd: number;
}

/** A `remark` is a comment or a processing instruction. The range leaves out any markup. */
export interface Characters extends Range {
  kind: 'text' | 'cdata' | 'remark';
}

export type XmlNode = Element | Characters;

// biome-ignore lint/suspicious/noControlCharactersInRegex: XML allows none of these, even as escapes.
const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

export function escapeXml(text: string): string {
  return escapeUTF8(text.replace(FORBIDDEN, ' ')).replace(/[\t\n\r]/g, (space) => `&#${space.charCodeAt(0)};`);
}

export function withoutPrefix(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

export function childrenOf(element: Element | undefined, name?: string): Element[] {
  return (element?.children ?? []).filter(
    (child): child is Element => child.kind === 'element' && (name === undefined || child.name === name),
  );
}

export function childOf(element: Element | undefined, name: string): Element | undefined {
  return childrenOf(element, name)[0];
}

/** One XML file of a package. It knows where each node stands, so that edits leave all else as it was. */
export class XmlPart {
  readonly name: string;
  readonly source: string;
  /** Holds the root element and whatever stands round it. */
  readonly top: Element;
  readonly root: Element;
  readonly edits: Edit[] = [];
  readonly #encoding: string;

  constructor(name: string, bytes: Buffer) {
    this.name = name;
    this.#encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
    this.source = new TextDecoder(this.#encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    this.top = parse(this.source);
    const [root] = childrenOf(this.top);
    if (!root) throw new Unreadable(BROKEN);
    this.root = root;
  }

  valueOf(node: Attribute | Characters): string {
    const written = this.source.slice(node.start, node.end);
    return 'kind' in node && node.kind !== 'text' ? written : decodeXML(written);
  }

  attribute(element: Element | undefined, name: string): string | undefined {
    const found = element?.attributes.find((attribute) => withoutPrefix(attribute.name) === name);
    return found && this.valueOf(found);
  }

  /** The text that stands directly in an element. */
  textOf(element: Element | undefined): string {
    let text = '';
    for (const child of element?.children ?? []) {
      if (child.kind === 'text' || child.kind === 'cdata') text += this.valueOf(child);
    }
    return text;
  }

  replace({ start, end }: Range, markup: string): void {
    this.edits.push({ start, end, text: markup });
  }

  toBytes(): Buffer {
    // Where a whole element is replaced, an edit within it falls away.
    let reached = 0;
    const edits = this.edits
      .toSorted((a, b) => a.start - b.start || b.end - a.end)
      .filter(({ start, end }) => {
        if (start < reached) return false;
        reached = end;
        return true;
      });
    const bytes = Buffer.from(splice(this.source, edits), this.#encoding === 'utf-8' ? 'utf8' : 'utf16le');
    return this.#encoding === 'utf-16be' ? bytes.swap16() : bytes;
  }
}

function parse(source: string): Element {
  const newElement = (tag: string, start: number): Element => {
    const name = withoutPrefix(tag);
    const prefix = tag.slice(0, -name.length);
    return { kind: 'element', name, prefix, attributes: [], children: [], start, end: 0, innerStart: 0, innerEnd: 0 };
  };
  const top = newElement('top', 0);
  const outer: Element[] = [];
  let current = top;
  let attributeName = '';
  const leave = (innerEnd: number, end: number): void => {
    current.innerEnd = innerEnd;
    current.end = end;
    // An array that has grown keeps spare room, which would be half of a large sheet's memory.
    current.children = current.children.slice();
    current.attributes = current.attributes.slice();
    current = outer.pop() ?? refuse();
  };
  const ignore = (): void => {};
  const tokenizer = new Tokenizer(
    { xmlMode: true, decodeEntities: false },
    {
      onopentagname(start, end) {
        const element = newElement(source.slice(start, end), start - 1);
        current.children.push(element);
        outer.push(current);
        current = element;
      },
      onattribname(start, end) {
        attributeName = source.slice(start, end);
      },
      onattribdata: (start, end) => current.attributes.push({ name: attributeName, start, end }),
      onopentagend(index) {
        current.innerStart = index + 1;
      },
      onselfclosingtag(index) {
        current.innerStart = index + 1;
        leave(index + 1, index + 1);
      },
      onclosetag(start, end) {
        if (source.slice(start, end) !== current.prefix + current.name) refuse();
        leave(start - 2, source.indexOf('>', end) + 1);
      },
      ontext: (start, end) => current.children.push({ kind: 'text', start, end }),
      oncdata: (start, end, offset) => current.children.push({ kind: 'cdata', start, end: end - offset }),
      oncomment: (start, end, offset) => current.children.push({ kind: 'remark', start, end: end - offset }),
      onprocessinginstruction(start, end) {
        const target = /^\S+\s+/.exec(source.slice(start, end))?.[0];
        if (target && target.trim() !== 'xml')
          current.children.push({ kind: 'remark', start: start + target.length, end });
      },
      // Packages may have no DTD, whose entities could hide text or multiply it.
      ondeclaration: refuse,
      onattribend: ignore,
      onattribentity: ignore,
      ontextentity: ignore,
      onend: ignore,
    },
  );
  tokenizer.write(source);
  tokenizer.end();
  return current === top ? top : refuse();
}

function refuse(): never {
  throw new Unreadable(BROKEN);
}
