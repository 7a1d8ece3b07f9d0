import { availableParallelism } from 'node:os';
import type { SourcesTable } from '@keystone/db';
import { Threads } from '@keystone/runtime/threads';
import type { Selectable } from 'kysely';
import type { Context } from './context.ts';
import type { Tasks } from './files/index.worker.ts';
import { FolderWatch } from './sync/folder-watch.ts';
import { requestSync } from './sync/request-sync.ts';

export type SourceRow = Selectable<SourcesTable>;

/** What the indexer keeps in memory. */
export interface Indexer {
  syncThreads: Threads<Tasks>;
  /** Apart from the others, since a caller waits for a document and must not wait behind a sync. */
  documentThreads: Threads<Tasks>;
  historyThreads: Threads<Tasks>;
  /** The syncs running in this process, by source. */
  running: Map<string, AbortController>;
  /** The last write in line for each space's documents. */
  documentWrites: Map<string, Promise<unknown>>;
  watch: FolderWatch;
  /** Once aborted, no sync starts. */
  stopping: AbortController;
}

export type IndexerContext = Context & Indexer;

const MAX_DEFAULT_THREADS = 4;

export function createIndexer(context: Context): Indexer {
  const { settings, log } = context;
  const cores = Math.min(MAX_DEFAULT_THREADS, availableParallelism());
  return {
    syncThreads: new Threads('index.worker.js', settings.indexThreads ?? cores, 'background'),
    documentThreads: new Threads('index.worker.js', settings.indexThreads ?? cores, 'heavy'),
    historyThreads: new Threads('index.worker.js', 1, 'heavy'),
    running: new Map(),
    stopping: new AbortController(),
    documentWrites: new Map(),
    watch: new FolderWatch((id) =>
      requestSync(context, id, 'quietly').catch((err) => log.error({ err }, 'a changed folder could not be queued')),
    ),
  };
}
