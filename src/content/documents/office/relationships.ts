import { posix } from 'node:path';
import { childrenOf, type Element, type XmlPart } from './xml.js';

export interface Relationship {
  id: string | undefined;
  /** The last word of its type, such as `notesSlide`. */
  type: string;
  /** The name of the part that it leads to, in lower case. */
  target: string;
  list: XmlPart;
  element: Element;
}

/** What the part of this name refers to within its package. The package itself has the empty name. */
export function relationshipsOf(name: string, parts: ReadonlyMap<string, XmlPart>): Relationship[] {
  const { dir, base } = posix.parse(name);
  const list = parts.get(posix.join(dir, '_rels', `${base}.rels`).toLowerCase());
  if (!list) return [];
  return childrenOf(list.root).map((element) => ({
    id: list.attribute(element, 'Id'),
    type: posix.basename(list.attribute(element, 'Type') ?? ''),
    target: posix
      .resolve('/', dir, list.attribute(element, 'Target') ?? '')
      .slice(1)
      .toLowerCase(),
    list,
    element,
  }));
}
