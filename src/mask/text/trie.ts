/** A node of a radix tree, so that a private key of thousands of characters costs one node. */
export class TrieNode<T> {
  label: string;
  children: Map<number, TrieNode<T>> | undefined;
  values: T[] | undefined;

  constructor(label: string) {
    this.label = label;
  }

  /** Files `value` under `key`, which continues from this node. */
  insert(key: string, value: T): void {
    let node: TrieNode<T> = this;
    for (let index = 0; index < key.length; index += node.label.length) {
      node.children ??= new Map();
      let child = node.children.get(key.charCodeAt(index));
      if (child) child.#endAtDifference(key, index);
      else {
        child = new TrieNode<T>(key.slice(index));
        node.children.set(key.charCodeAt(index), child);
      }
      node = child;
    }
    if (node.values) node.values.push(value);
    else node.values = [value];
  }

  #endAtDifference(key: string, index: number): void {
    let shared = 1;
    while (shared < this.label.length && this.label.charCodeAt(shared) === key.charCodeAt(index + shared)) shared++;
    if (shared === this.label.length) return;
    const rest = new TrieNode<T>(this.label.slice(shared));
    rest.children = this.children;
    rest.values = this.values;
    this.label = this.label.slice(0, shared);
    this.children = new Map<number, TrieNode<T>>().set(rest.label.charCodeAt(0), rest);
    this.values = undefined;
  }
}
