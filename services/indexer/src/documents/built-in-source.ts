import { KeystoneError } from '@keystone/contracts';
import { fromNow, notify } from '@keystone/db';
import { newId } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Db } from '../context.ts';
import type { IndexerContext, SourceRow } from '../indexer.ts';
import { INDEX_CHANGED } from '../sync/outcome.ts';
import { deleteSomeSegments, insertSegment } from '../sync/segments.ts';
import type { Replacement } from './document-segments.ts';
import { abandon, makeLive, storeAhead } from './store-ahead.ts';

export interface Place {
  organisation_id: string;
  space_id: string;
}

/** What a change does in its transaction, once everything slow is done. */
export interface Prepared<Result> extends Replacement {
  commit(trx: Db): Promise<Result>;
}

/** Each retry means that another replica's write succeeded, so only a flood of writes reaches this limit. */
const MAX_ATTEMPTS = 25;

/** Past this much replaced text in a space, a write deletes some that was replaced at least `SHORT_GRACE_SECONDS` ago. */
const MOST_RETIRED_BYTES = 1024 * 1024;
const SHORT_GRACE_SECONDS = 1;

/**
 * An edit replaces a whole segment, so a run of edits would keep hundreds of times their own size for the usual grace.
 * A request that finds a segment gone starts again with its successor.
 */
async function retire(trx: Db, sourceId: string, ids: string[]): Promise<void> {
  await trx.updateTable('segments').set({ live: false, retired_at: sql`now()` }).where('id', 'in', ids).execute();
  await deleteSomeSegments(
    trx,
    sourceId,
    sql`retired_at < ${fromNow(-SHORT_GRACE_SECONDS)} and ${MOST_RETIRED_BYTES} < (
      select sum(greatest(weight, 8192)) from segments where source_id = ${sourceId} and retired_at is not null)`,
  );
}

export async function builtInSource(db: Db, place: Place, builtWith: string | null): Promise<SourceRow> {
  const existing = db
    .selectFrom('sources')
    .selectAll()
    .where('space_id', '=', place.space_id)
    .where('kind', '=', 'documents');
  const source = await existing.executeTakeFirst();
  if (source) return source;
  const { organisation_id, space_id } = place;
  await db
    .insertInto('sources')
    .values({ id: newId(), organisation_id, space_id, kind: 'documents', status: 'ready', built_with: builtWith })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return existing.executeTakeFirstOrThrow();
}

/**
 * Changes a space's documents and their index together. `prepare` runs outside any transaction, and again if another
 * replica changed the space meanwhile. `builtWith` is the version that its text was scanned under, if it has any.
 */
export function changeBuiltInSource<Result>(
  context: IndexerContext,
  place: Place,
  builtWith: string | null,
  prepare: (source: SourceRow) => Promise<Prepared<Result>>,
): Promise<Result> {
  const { db, documentWrites } = context;
  const everAhead: string[] = [];
  async function attempt(): Promise<Result> {
    for (let count = 0; count < MAX_ATTEMPTS; count++) {
      const source = await builtInSource(db, place, builtWith);
      const { retired, made, commit } = await prepare(source);
      const from = everAhead.length;
      for await (const id of storeAhead(context, source, made)) everAhead.push(id);
      const ahead = everAhead.slice(from);
      const done = await db.transaction().execute(async (trx) => {
        const won = await trx
          .updateTable('sources')
          .set({ index_version: source.index_version + 1, synced_at: sql`now()` })
          // Text scanned under another policy than the rest marks the source for a rescan.
          .$if(builtWith !== null, (update) =>
            update.set({ built_with: sql`case when built_with = ${builtWith} then built_with end` }),
          )
          .where('id', '=', source.id)
          .where('index_version', '=', source.index_version)
          .returning('id')
          .executeTakeFirst();
        if (!won) return undefined;
        await makeLive(trx, ahead);
        for (const segment of made.slice(ahead.length)) await insertSegment(trx, source.id, segment, true);
        if (retired.length > 0) await retire(trx, source.id, retired);
        if (retired.length + made.length > 0) await notify(trx, INDEX_CHANGED, source.id);
        return { result: await commit(trx) };
      });
      if (done) return done.result;
    }
    throw new KeystoneError('service.unavailable', "The space's documents are being changed too fast.");
  }

  const { space_id } = place;
  const write = (documentWrites.get(space_id) ?? Promise.resolve()).then(attempt).finally(() => abandon(db, everAhead));
  const settled: Promise<unknown> = write
    .catch(() => undefined)
    .then(() => documentWrites.get(space_id) === settled && documentWrites.delete(space_id));
  documentWrites.set(space_id, settled);
  return write;
}
