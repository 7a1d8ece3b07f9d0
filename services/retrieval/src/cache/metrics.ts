import { Counter, Gauge } from 'prom-client';

/** Why the cache lacks a part: it never had it, removed it to make room, found it damaged, or could not write it. */
export type MissCause = 'new' | 'evicted' | 'damaged' | 'unwritable';

const misses = new Counter({
  name: 'keystone_index_cache_misses_total',
  help: 'Parts of the index that a request had to wait for, because the disk cache lacked them',
  labelNames: ['part', 'cause'],
});

/** `file` is the part's name in the disk cache. */
export function countMiss(file: string, cause: MissCause): void {
  misses.inc({ part: /\.(\w*)/.exec(file)?.[1] ?? '', cause });
}

export const diskBytes = new Gauge({
  name: 'keystone_index_cache_bytes',
  help: 'The size of the disk cache of the index',
});

export const diskLimit = new Gauge({
  name: 'keystone_index_cache_limit_bytes',
  help: 'The size that the disk cache of the index is kept to',
});

export const filling = new Gauge({
  name: 'keystone_index_cache_filling',
  help: 'Whether large sources are being copied to the disk cache and merged',
});

new Counter({
  name: 'keystone_major_page_faults_total',
  help: 'Pages, mostly of the index, that the process had to wait for because they were not in memory',
  collect() {
    this.reset();
    this.inc(process.resourceUsage().majorPageFault);
  },
});
