import { tokenAt } from './sentences.js';

/** A trie of phrases by token. A look-up costs the same however many phrases there are. */
export class Phrases {
  private readonly edges = new Map<string, number>();
  private readonly whole = new Set<number>();

  /** Returns the phrase's number, which is the same for any spacing, and 0 for a blank one. */
  add(phrase: string): number {
    let node = 0;
    for (let token = tokenAt(phrase, 0); token; token = tokenAt(phrase, token.end)) {
      const edge = `${node} ${token.text}`;
      if (!this.edges.has(edge)) this.edges.set(edge, this.edges.size + 1);
      node = this.edges.get(edge) as number;
    }
    this.whole.add(node);
    return node;
  }

  /** The phrases that begin at the first token after `from`, the shortest first. */
  at(text: string, from: number): { phrase: number; end: number }[] {
    const found = [];
    let node: number | undefined = 0;
    for (let token = tokenAt(text, from); token; token = tokenAt(text, token.end)) {
      node = this.edges.get(`${node} ${token.text}`);
      if (node === undefined) break;
      if (this.whole.has(node)) found.push({ phrase: node, end: token.end });
    }
    return found;
  }
}
