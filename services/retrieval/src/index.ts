import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { EmbeddingModel } from '@keystone/models';
import { Threads } from '@keystone/runtime/threads';
import { forgetCountedText, loadTokenizer } from '@keystone/search';
import { LRUCache } from 'lru-cache';
import { DiskCache } from './cache/disk-cache.ts';
import { SegmentCache } from './cache/segment-cache.ts';
import { TextCache } from './cache/text-cache.ts';
import type { Retrieval } from './call.ts';
import { Company } from './company.ts';
import type { Context, Service } from './context.ts';
import type { FinderTasks } from './finder.worker.ts';
import { handlers } from './routes.ts';
import { MISSED_EVERY_MS } from './scope/missed-repository.ts';
import { ReaderMasks } from './scope/reader-masks.ts';
import { VectorSearch } from './vector-search.ts';
import { PRESENCE_EVERY_MS } from './work/presence.ts';
import { ShareCache } from './work/share-cache.ts';

/** How long deleted content can stay in the caches. No request reaches it meanwhile: each one lists its segments afresh. */
const EVICTION_MS = 5000;
const MAX_THREADS = 8;

export async function createService(context: Context): Promise<Service<Retrieval>> {
  const { db, queue, settings } = context;
  const model = await EmbeddingModel.open(context, 'answering');
  const half = Math.ceil(settings.retrievalCacheBytes / 2);
  const disk = new DiskCache(join(settings.dataDir, 'cache'), settings.retrievalDiskCacheBytes);
  const segments = new SegmentCache(context, disk, half);
  const texts = new TextCache(db, half);
  const shares = new ShareCache(db, Math.ceil(half / 4));
  const readerMasks = new ReaderMasks(db, Math.ceil(half / 4));
  const threads = new Threads<FinderTasks>('finder.worker.js', Math.min(MAX_THREADS, availableParallelism()), 'heavy');
  const present = new LRUCache<string, true>({ max: 10_000, ttl: PRESENCE_EVERY_MS });
  const missed = new LRUCache<string, true>({ max: 10_000, ttl: MISSED_EVERY_MS });
  return {
    own: {
      missed,
      segments,
      texts,
      shares,
      readerMasks,
      threads,
      company: new Company(),
      present,
      vectors: new VectorSearch(context, model),
    },
    handlers,
    async start() {
      loadTokenizer();
      await model.start();
      queue.sweep('retrieval-caches', EVICTION_MS, async () => {
        if ((await segments.evictRetired()) + (await texts.evictRetired()) > 0) forgetCountedText();
      });
    },
    async stop() {
      await threads.stop();
      await model.stop();
      // What was deleted since the last sweep must not stay on the disk until the next start.
      await segments.evictRetired().catch((err) => context.log.warn({ err }, 'the disk cache was not swept'));
    },
  };
}
