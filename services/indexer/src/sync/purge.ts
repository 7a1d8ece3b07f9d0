import { sql } from 'kysely';
import type { Db } from '../context.ts';
import type { IndexerContext } from '../indexer.ts';
import { deleteSomeSegments, STEP_BYTES } from './segments.ts';

const DOCUMENTS_PER_STEP = 100;

/** Returns whether there were any. */
async function deleteSomeDocuments(trx: Db, sourceId: string): Promise<boolean> {
  const { numAffectedRows } = await sql`
    delete from documents where id = any(array(
      select id from (
        select id, sum(size) over (rows unbounded preceding) - size as before from (
          select id, pg_column_size(body) as size from documents
          where source_id = ${sourceId} order by path limit ${DOCUMENTS_PER_STEP}) next) summed
      where before < ${STEP_BYTES}))`.execute(trx);
  return Boolean(numAffectedRows);
}

/** Deletes a little of the source that has waited longest and that no other replica is working on. */
async function purgeStep(trx: Db): Promise<{ source_id: string; done: boolean } | undefined> {
  const { source_id } =
    (await trx
      .selectFrom('deleted_sources')
      .select('source_id')
      .orderBy('deleted_at')
      .orderBy('source_id')
      .limit(1)
      .forUpdate()
      .skipLocked()
      .executeTakeFirst()) ?? {};
  if (!source_id) return undefined;
  if ((await deleteSomeSegments(trx, source_id, sql`true`)) || (await deleteSomeDocuments(trx, source_id)))
    return { source_id, done: false };
  // Text goes with its last segment, so this finds only what no segment referred to.
  await trx.deleteFrom('contents').where('source_id', '=', source_id).execute();
  await trx.deleteFrom('deleted_sources').where('source_id', '=', source_id).execute();
  return { source_id, done: true };
}

/** Removes what large deleted sources have left. Each step is a transaction, so the next start goes on after a crash. */
export async function purgeDeletedSources({ db, log, inTurn, stopping }: IndexerContext): Promise<void> {
  if (!(await db.selectFrom('deleted_sources').select('source_id').limit(1).executeTakeFirst())) return;
  while (!stopping.signal.aborted) {
    const step = await inTurn(() => db.transaction().execute(purgeStep));
    if (!step) return;
    if (step.done) log.info({ source_id: step.source_id }, 'a deleted source is purged');
  }
}
