/** Cuts items into runs, in order. A run ends with the item that brings it to either limit. */
export function* inBatches<Item>(
  items: readonly Item[],
  most: { items: number; weight: number },
  weigh: (item: Item) => number,
): Generator<Item[]> {
  let [start, weight] = [0, 0];
  for (const [index, item] of items.entries()) {
    const end = index + 1;
    weight += weigh(item);
    if (end < items.length && end - start < most.items && weight < most.weight) continue;
    yield items.slice(start, end);
    [start, weight] = [end, 0];
  }
}
