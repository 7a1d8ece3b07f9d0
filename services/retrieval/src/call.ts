import type { Threads } from '@keystone/runtime/threads';
import type { LRUCache } from 'lru-cache';
import type { SegmentCache } from './cache/segment-cache.ts';
import type { TextCache } from './cache/text-cache.ts';
import type { Company } from './company.ts';
import type { Call } from './context.ts';
import type { FinderTasks } from './finder.worker.ts';
import type { ReaderMasks } from './scope/reader-masks.ts';
import type { VectorSearch } from './vector-search.ts';
import type { ShareCache } from './work/share-cache.ts';

/** What retrieval's handlers share. */
export interface Retrieval {
  segments: SegmentCache;
  texts: TextCache;
  shares: ShareCache;
  readerMasks: ReaderMasks;
  /** For finders that would hold up other requests. */
  threads: Threads<FinderTasks>;
  /** For the ranking of small scopes in a crowd, which must not wait behind those. */
  quickThreads: Threads<FinderTasks>;
  company: Company;
  /** Whose presence was noted lately, and where. */
  present: LRUCache<string, true>;
  /** Who was recorded lately as not finding a repository, and which. */
  missed: LRUCache<string, true>;
  vectors: VectorSearch;
}

export type RetrievalCall = Call<Retrieval>;
