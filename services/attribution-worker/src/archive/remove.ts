import { KeystoneError } from '@keystone/contracts';
import { openArchive } from '@keystone/evidence/archive';
import type { Context } from '../context.ts';
import { BUNDLE_COLUMNS, nameOf } from './bundle.ts';

const REMOVED_AT_ONCE = 16;

/**
 * Removes the files of an organisation that has been deleted. A row goes after its file, so a crash forgets none.
 * Removing an absent file succeeds, so the first file goes last, and shows until then that this is the right archive.
 */
export async function removeBundles(
  { db, settings }: Context,
  organisation_id: string,
  stop: AbortSignal,
): Promise<void> {
  const bundles = db
    .selectFrom('evidence_bundles')
    .select(BUNDLE_COLUMNS)
    .where('organisation_id', '=', organisation_id);
  const first = await bundles
    .select((row) =>
      row.selectFrom('evidence_archives').select('size').where('organisation_id', '=', organisation_id).as('size'),
    )
    .where('first', '=', 0)
    .executeTakeFirst();
  if (first?.size && !(await openArchive(settings).get(nameOf(first))))
    throw new KeystoneError(
      'evidence.archive.damaged',
      `The archive has no file ${nameOf(first)}, so a deleted organisation's files were not removed.`,
    );

  for (;;) {
    if (stop.aborted) return;
    const newest = await bundles.where('first', '>', 0).orderBy('first', 'desc').limit(REMOVED_AT_ONCE).execute();
    const last = newest.at(-1);
    if (!last) break;
    await Promise.all(newest.map((bundle) => openArchive(settings).remove(nameOf(bundle))));
    await db
      .deleteFrom('evidence_bundles')
      .where('organisation_id', '=', organisation_id)
      .where('first', '>=', last.first)
      .execute();
  }
  // After a crash, a size of 0 says that the first file may be gone already.
  await db.updateTable('evidence_archives').set({ size: 0 }).where('organisation_id', '=', organisation_id).execute();
  if (first) await openArchive(settings).remove(nameOf(first));
  await db.deleteFrom('evidence_archives').where('organisation_id', '=', organisation_id).execute();
}
