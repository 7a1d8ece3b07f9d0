import { sql } from 'kysely';
import { rescanDocuments } from '../documents/rescan-documents.ts';
import type { IndexerContext } from '../indexer.ts';
import { forgetDeletedSources, forgetSource } from './clones.ts';
import { collect } from './collect.ts';
import { RELEASED, SyncCancelled } from './lease.ts';
import { purgeDeletedSources } from './purge.ts';
import { SYNC_JOB, wakeDueSources } from './request-sync.ts';
import { RESCAN_DOCUMENTS_JOB, rescanEverywhere } from './rescan.ts';
import { runSync } from './run-sync.ts';

const DUE_SWEEP_MS = 2000;
const PURGE_SWEEP_MS = 1000;
const RESCAN_SWEEP_MS = 60_000;
const MAX_COLLECT_SWEEP_MS = 30_000;

export async function startSyncing(context: IndexerContext): Promise<void> {
  const { db, database, queue, settings, log } = context;
  // The embedded database has one process, so whatever held a lease is dead.
  if (database.embedded) await db.updateTable('sources').set(RELEASED).where('lease', 'is not', null).execute();
  // A folder is watched from its first sync in this process, and may have changed while nothing watched it.
  await db
    .updateTable('sources')
    .set({ next_sync_at: sql`now()` })
    .where('kind', '=', 'folder')
    .where('status', '=', 'ready')
    .execute();

  await database.listen('source_deleted', (id) => {
    const forgotten = /^[\w-]+$/.test(id) ? forgetSource(context, id) : forgetDeletedSources(context);
    forgotten.catch((err) => log.error({ err }, 'a clone could not be removed'));
  });
  type Job = { source_id: string };
  queue.work<Job>(SYNC_JOB, ({ source_id }) => runSync(context, source_id), { concurrency: settings.syncConcurrency });
  queue.work<Job>(RESCAN_DOCUMENTS_JOB, ({ source_id }) => rescanDocuments(context, source_id));
  queue.sweep('due-sources', DUE_SWEEP_MS, () => wakeDueSources(context));
  queue.sweep('deleted-sources', PURGE_SWEEP_MS, () => purgeDeletedSources(context));
  queue.sweep('outdated-sources', RESCAN_SWEEP_MS, () => rescanEverywhere(context));
  queue.sweep('retired-segments', Math.min(MAX_COLLECT_SWEEP_MS, settings.segmentGraceSeconds * 1000), () =>
    collect(context),
  );
}

/** What a sync has staged is kept, and the next start goes on from there. */
export async function stopSyncing(context: IndexerContext): Promise<void> {
  const { stopping, running, watch, syncThreads, documentThreads, historyThreads } = context;
  stopping.abort();
  for (const sync of running.values()) sync.abort(new SyncCancelled());
  for (const id of watch.sourceIds()) watch.forget(id);
  await Promise.all([syncThreads.stop(), documentThreads.stop(), historyThreads.stop()]);
}
