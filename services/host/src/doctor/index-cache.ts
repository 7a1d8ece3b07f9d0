import { type Finding, ok, warning } from './finding.ts';

const CHECK = 'index cache';
/** Any cache that has filled up misses now and then. */
const MANY_MISSES = 100;
/** Between two sweeps the cache may be a little over its size. */
const OVERFLOW = 1.1;

const size = (bytes: number): string =>
  bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;

/** Judges what `/metrics` gave. A process that does not run retrieval has no cache, and gets no finding. */
export function judgeIndexCache(metrics: string): Finding | undefined {
  const lines = metrics.split('\n');
  const sum = (name: string, label = ''): number =>
    lines
      .filter((line) => line.startsWith(`keystone_index_cache_${name}`) && line.includes(label))
      .reduce((total, line) => total + Number(line.slice(line.lastIndexOf(' '))), 0);
  const missed = (cause: string): number => sum('misses_total', `cause="${cause}"`);
  const [bytes, limit, evicted] = [sum('bytes'), sum('limit_bytes'), missed('evicted')];
  if (limit === 0) return undefined;
  const state = `It holds ${size(bytes)} of ${size(limit)}. Misses since the server started: ${sum('misses_total')}`;
  if (missed('unwritable') > 0)
    return warning(CHECK, `${state}, ${missed('unwritable')} because it could not be written. Make room on its disk.`);
  if (evicted >= MANY_MISSES || bytes > limit * OVERFLOW) {
    const advice = 'It is too small for what people search. Raise KEYSTONE_RETRIEVAL_DISK_CACHE_BYTES.';
    return warning(CHECK, `${state}, ${evicted} of parts that it had dropped for room. ${advice}`);
  }
  if (missed('damaged') > 0)
    return warning(CHECK, `${state}, ${missed('damaged')} because a file was damaged. Check its disk.`);
  return ok(CHECK, `${state}.`);
}
