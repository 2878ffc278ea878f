/** Counts keys in bounded memory. Once it holds twice `most`, it keeps the `most` commonest. */
export class Tally {
  counts = new Map<string, number>();
  /** Some rare keys were forgotten. */
  isPartial = false;

  constructor(private readonly most: number) {}

  add(key: string): void {
    const count = this.counts.get(key);
    // A slice of a string keeps all of that string in memory, and a copy does not.
    this.counts.set(count ? key : structuredClone(key), (count ?? 0) + 1);
    if (this.counts.size < 2 * this.most) return;
    this.counts = new Map(this.commonest().slice(0, this.most));
    this.isPartial = true;
  }

  commonest(): [key: string, count: number][] {
    return [...this.counts].sort(([, one], [, other]) => other - one);
  }
}
