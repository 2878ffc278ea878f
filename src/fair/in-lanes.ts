import pMap from 'p-map';

/** `items.map`, with at most `lanes` under way. Most lists are short, and a queue would cost more than their work. */
export function inLanes<Item, Result>(
  items: readonly Item[],
  work: (item: Item, index: number) => Promise<Result>,
  lanes: number,
): Promise<Result[]> {
  return items.length <= lanes ? Promise.all(items.map(work)) : pMap(items, work, { concurrency: lanes });
}
