import { statfsSync } from 'node:fs';
import t from 'tap';
import { cacheSizes } from './sizes.ts';

const [MB, GB] = [2 ** 20, 2 ** 30];

t.test('the caches follow the machine, unless they are set', async (t) => {
  const dataDir = import.meta.dirname;
  const memoryOf = async (memory) => (await cacheSizes({ dataDir }, memory)).memoryBytes;
  t.same(await Promise.all([256 * MB, 2 * GB, 64 * GB].map(memoryOf)), [64 * MB, 256 * MB, GB]);
  const { blocks, bsize } = statfsSync(dataDir);
  t.equal((await cacheSizes({ dataDir })).diskBytes, (blocks * bsize) / 4);
  t.same(await cacheSizes({ dataDir, retrievalCacheBytes: 5, retrievalDiskCacheBytes: 7 }), {
    memoryBytes: 5,
    diskBytes: 7,
  });
});
