import t from 'tap';
import { inBatches } from './batches.ts';

t.test('a batch ends at its count, or with the item that reaches its weight', async (t) => {
  const cut = (weights) => [...inBatches(weights, { items: 3, weight: 10 }, Number)];
  t.same(cut([1, 1, 1, 4, 6, 50, 2]), [[1, 1, 1], [4, 6], [50], [2]]);
  t.same(cut([]), []);
});
