import t from 'tap';
import { judgeIndexCache } from './index-cache.ts';

const judge = (gigabytes, misses) =>
  judgeIndexCache(
    [
      '# HELP keystone_index_cache_bytes The size 5',
      `keystone_index_cache_bytes ${gigabytes * 2 ** 30}`,
      `keystone_index_cache_limit_bytes ${4 * 2 ** 30}`,
      ...Object.entries(misses).flatMap(([cause, count]) =>
        ['words', 'text'].map((part) => `keystone_index_cache_misses_total{part="${part}",cause="${cause}"} ${count}`),
      ),
    ].join('\n'),
  );

t.test('the index cache is judged by why it missed', async (t) => {
  t.match(judge(0.5, { new: 5000, evicted: 1 }), { status: 'ok', detail: /512 MB of 4.0 GB.*: 10002\.$/ });
  t.match(judge(4, { evicted: 50 }), { status: 'warning', detail: /100 of parts.*DISK_CACHE_BYTES/ });
  t.match(judge(6, {}), { status: 'warning', detail: /too small/ });
  t.match(judge(1, { unwritable: 1 }), { status: 'warning', detail: /could not be written/ });
  t.match(judge(1, { damaged: 1 }), { status: 'warning', detail: /damaged/ });
  t.equal(judgeIndexCache('keystone_index_cache_limit_bytes 0'), undefined);
});
