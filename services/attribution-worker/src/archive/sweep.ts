import { KeystoneError } from '@keystone/contracts';
import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { forEachOrganisation } from '../worker.ts';
import { BUNDLE_COLUMNS, BUNDLE_SIZE, readBundle } from './bundle.ts';
import { moveBundle } from './move.ts';
import { removeBundles } from './remove.ts';

const DAY_MS = 86_400_000;

async function moveOldRecords(
  context: Context,
  organisationId: string,
  size: number,
  stop: AbortSignal,
): Promise<void> {
  // This fails if the archive is not the one that holds the earlier records, so that a log is never split over two.
  const newest = await context.db
    .selectFrom('evidence_bundles')
    .select(BUNDLE_COLUMNS)
    .where('organisation_id', '=', organisationId)
    .orderBy('first', 'desc')
    .limit(1)
    .executeTakeFirst();
  if (newest) await readBundle(context, newest);
  if (!context.settings.archive) return;
  const before = new Date(Date.now() - context.settings.archiveAfterDays * DAY_MS);
  let first = newest ? newest.first + BUNDLE_SIZE : 0;
  while (first + BUNDLE_SIZE <= size && !stop.aborted && (await moveBundle(context, organisationId, first, before)))
    first += BUNDLE_SIZE;
}

/** Brings each organisation's archive up to date, and keeps any failure for its administrators and the metrics. */
export async function sweepArchives(context: Context, stop: AbortSignal): Promise<void> {
  const { db, settings } = context;
  if (settings.archive) {
    await sql`insert into evidence_archives (organisation_id)
      select organisation_id from evidence_logs where size >= ${BUNDLE_SIZE} on conflict do nothing`.execute(db);
  }
  const archives = await db
    .selectFrom('evidence_archives as archive')
    .leftJoin('evidence_logs as log', 'log.organisation_id', 'archive.organisation_id')
    .leftJoin('organisations', 'organisations.id', 'archive.organisation_id')
    .select(['archive.organisation_id', 'log.size', 'organisations.id'])
    .execute();
  // The files may be all that is left of a log that has gone from Postgres, so they go only with their organisation.
  const sizes = new Map(archives.map(({ organisation_id, size, id }) => [organisation_id, id && (size ?? 0)]));
  await forEachOrganisation([...sizes.keys()], async (id) => {
    if (stop.aborted) return;
    const note = (error: string | null): Promise<unknown> =>
      db
        .updateTable('evidence_archives')
        .set({ error })
        .where('organisation_id', '=', id)
        .where('error', 'is distinct from', error)
        .execute();
    try {
      const size = sizes.get(id);
      await (typeof size === 'number' ? moveOldRecords(context, id, size, stop) : removeBundles(context, id, stop));
      await note(null);
    } catch (error) {
      await note(error instanceof KeystoneError ? error.message : "Archiving failed. The worker's log says why.");
      throw error;
    }
  });
}
