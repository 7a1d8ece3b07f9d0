import { type Settings, systemCaller } from '@keystone/contracts';
import { fromNow } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../context.ts';
import type { IndexerContext } from '../indexer.ts';
import { forgetDeletedSources } from './clones.ts';
import { RELEASED } from './lease.ts';
import { unleased } from './request-sync.ts';
import { deleteSomeSegments } from './segments.ts';

function pastGrace({ segmentGraceSeconds }: Settings): RawBuilder<boolean> {
  return sql`retired_at < ${fromNow(-segmentGraceSeconds)}`;
}

/** Deletes a step's worth of a source's replaced segments, and returns whether there were any. */
export function collectRetired(trx: Db, sourceId: string, settings: Settings): Promise<boolean> {
  return deleteSomeSegments(trx, sourceId, pastGrace(settings));
}

/** Removes replaced segments, the index of repositories that stayed gone, and clones that have no source. */
export async function collect(context: IndexerContext): Promise<void> {
  const { db, settings, inTurn, stopping } = context;
  await db.transaction().execute((trx) => purgeHidden(trx, settings));
  const sources = await db.selectFrom('segments').select('source_id').distinct().where(pastGrace(settings)).execute();
  for (const { source_id } of sources) {
    const step = async (trx: Db): Promise<boolean> =>
      (await holdIdle(trx, source_id)) && collectRetired(trx, source_id, settings);
    for (let more = true; more && !stopping.signal.aborted; ) more = await inTurn(() => db.transaction().execute(step));
  }
  await forgetDeletedSources(context);
}

/**
 * A running sync may be reusing a retired segment, so its source is left alone. A sync whose lease has expired may only
 * be slow, so the lease is taken from it.
 */
async function holdIdle(trx: Db, sourceId: string): Promise<boolean> {
  const idle = trx.updateTable('sources').set(RELEASED).where('id', '=', sourceId).where(unleased);
  return (await idle.returning('id').executeTakeFirst()) !== undefined;
}

/** Git's 404 may only mean that the credential lost access, so the connection decides whether a repository is gone. */
const isStillConnected = sql<boolean>`exists (select from connection_repositories r
  where r.connection_id = sources.connection_id and r.space_id = sources.space_id and r.status = 'connected')`;

/** The source itself stays, to say what happened and to index the repository again if it returns. */
async function purgeHidden(trx: Db, settings: Settings): Promise<void> {
  const purged = await trx
    .updateTable('sources')
    .set({
      ...RELEASED,
      commit: null,
      synced_at: null,
      built_with: null,
      indexed_url: null,
      indexed_ref: null,
      refs_built_with: null,
      hidden_since: null,
      index_version: sql`index_version + 1`,
    })
    .where('hidden_since', '<', fromNow(-settings.sourcePurgeSeconds))
    .where(sql<boolean>`not ${isStillConnected}`)
    .where(unleased)
    .returning(['id', 'organisation_id', 'space_id', 'classification'])
    .execute();
  for (const { id, organisation_id, ...place } of purged) {
    await trx.deleteFrom('snapshots').where('source_id', '=', id).execute();
    // They are retired as of long ago, so they are collected next. With no fingerprint, no sync takes one back.
    await trx
      .updateTable('segments')
      .set({ live: false, pooled: false, fingerprint: null, retired_at: new Date(0) })
      .where('source_id', '=', id)
      .execute();
    await recordChange(trx, systemCaller(organisation_id), { type: 'source.purged', subject_id: id, ...place });
  }
}
