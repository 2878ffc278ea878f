/**
 * A node of a radix tree, so that a private key of thousands of characters costs one node.
 * A node's children are linked as a binary tree over the bits of their first characters, which is at most 16 deep.
 * Most trees are built for one request, and a map for each node would cost more than all the searches in it.
 */
export class TrieNode<T> {
  label: string;
  firstChild: TrieNode<T> | undefined;
  values: T[] | undefined;
  /** The label's first character. */
  readonly #code: number;
  #evenSibling: TrieNode<T> | undefined;
  #oddSibling: TrieNode<T> | undefined;

  constructor(label: string) {
    this.label = label;
    this.#code = label === '' ? 0 : label.charCodeAt(0);
  }

  /** The child whose label starts with this character. */
  child(code: number): TrieNode<T> | undefined {
    let node = this.firstChild;
    for (let bits = code; node && node.#code !== code; bits >>= 1)
      node = bits & 1 ? node.#oddSibling : node.#evenSibling;
    return node;
  }

  /** Files `value` under `key`, which continues from this node. */
  insert(key: string, value: T): void {
    let node: TrieNode<T> = this;
    for (let index = 0; index < key.length; index += node.label.length) {
      let child = node.child(key.charCodeAt(index));
      if (child) child.#endAtDifference(key, index);
      else {
        child = new TrieNode<T>(key.slice(index));
        node.#adopt(child);
      }
      node = child;
    }
    if (node.values) node.values.push(value);
    else node.values = [value];
  }

  #adopt(child: TrieNode<T>): void {
    this.firstChild ??= child;
    for (let node = this.firstChild, bits = child.#code; node !== child; bits >>= 1) {
      if (bits & 1) node.#oddSibling ??= child;
      else node.#evenSibling ??= child;
      node = (bits & 1 ? node.#oddSibling : node.#evenSibling) as TrieNode<T>;
    }
  }

  #endAtDifference(key: string, index: number): void {
    const longest = Math.min(this.label.length, key.length - index);
    let shared = 1;
    while (shared < longest && this.label.charCodeAt(shared) === key.charCodeAt(index + shared)) shared++;
    if (shared === this.label.length) return;
    const rest = new TrieNode<T>(this.label.slice(shared));
    rest.firstChild = this.firstChild;
    rest.values = this.values;
    this.label = this.label.slice(0, shared);
    this.firstChild = rest;
    this.values = undefined;
  }
}
