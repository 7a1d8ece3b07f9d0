import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { EmbeddingModel } from '@keystone/models';
import { Threads } from '@keystone/runtime/threads';
import { forgetCountedText, loadTokenizer } from '@keystone/search';
import { LRUCache } from 'lru-cache';
import { DiskCache } from './cache/disk-cache.ts';
import { Preloader } from './cache/preloader.ts';
import { SegmentCache } from './cache/segment-cache.ts';
import { cacheSizes } from './cache/sizes.ts';
import { TextCache } from './cache/text-cache.ts';
import { warmUp } from './cache/warm-up.ts';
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
const PRELOAD_MS = 2000;
const MAX_THREADS = 8;
/** Larger merges make fewer look-ups, but take longer to make again, and four times their size in memory meanwhile. */
const MERGE_BYTES = { least: 8 * 1024 * 1024, most: 64 * 1024 * 1024 };

/** A sweep also runs at once, when it would compete with the first requests. */
function exceptAtStart(task: () => Promise<void>): () => Promise<void> | undefined {
  let runs = 0;
  return () => (runs++ === 0 ? undefined : task());
}

export async function createService(context: Context): Promise<Service<Retrieval>> {
  const { db, queue, settings } = context;
  const model = await EmbeddingModel.open(context, 'answering');
  const { memoryBytes, diskBytes } = await cacheSizes(settings);
  const half = Math.ceil(memoryBytes / 2);
  const disk = new DiskCache(join(settings.dataDir, 'cache'), diskBytes, (bytes) =>
    context.storage.refusal('files', bytes),
  );
  const segments = new SegmentCache(context, disk, half);
  const texts = new TextCache(db, segments, half);
  const shares = new ShareCache(db, Math.ceil(half / 4));
  const readerMasks = new ReaderMasks(db, Math.ceil(half / 4));
  const threads = new Threads<FinderTasks>('finder.worker.js', Math.min(MAX_THREADS, availableParallelism()), 'heavy');
  const quickThreads = new Threads<FinderTasks>('finder.worker.js', 1);
  const mergeBytes = Math.min(MERGE_BYTES.most, Math.max(MERGE_BYTES.least, memoryBytes / 4));
  const preloader = new Preloader({ db, disk, segments, mergeBytes });
  const present = new LRUCache<string, true>({ max: 10_000, ttl: PRESENCE_EVERY_MS });
  const missed = new LRUCache<string, true>({ max: 10_000, ttl: MISSED_EVERY_MS });
  async function evict(): Promise<void> {
    if ((await segments.evictRetired()) + (await texts.evictRetired()) > 0) forgetCountedText();
  }
  return {
    own: {
      missed,
      segments,
      texts,
      shares,
      readerMasks,
      threads,
      quickThreads,
      company: new Company(),
      present,
      vectors: new VectorSearch(context, model),
    },
    handlers,
    async start() {
      loadTokenizer();
      await model.start();
      await evict()
        .then(() => warmUp(db, segments))
        .catch((err) => context.log.warn({ err }, 'the disk cache was not made ready'));
      queue.sweep('retrieval-caches', EVICTION_MS, exceptAtStart(evict));
      queue.sweep(
        'retrieval-preload',
        PRELOAD_MS,
        exceptAtStart(() => preloader.run()),
      );
    },
    async stop() {
      await preloader.stop();
      await threads.stop();
      await quickThreads.stop();
      await model.stop();
      // What was deleted since the last sweep must not stay on the disk until the next start.
      await segments.evictRetired().catch((err) => context.log.warn({ err }, 'the disk cache was not swept'));
    },
  };
}
