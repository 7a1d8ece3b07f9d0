// The embedded database runs one transaction at a time, so a large change stores its segments before the one that
// makes it visible. Until then they count as retired: no request lists them, and a deletion still reaches them.
import { fromNow } from '@keystone/db';
import { sql } from 'kysely';
import type { Db } from '../context.ts';
import type { IndexerContext, SourceRow } from '../indexer.ts';
import { insertSegment, type NewSegment } from '../sync/segments.ts';

/** A change to one document makes no more segments than this, and stores them in its own transaction. */
const MOST_IN_ONE_TRANSACTION = 2;
/** What a process that died has stored ahead is collected after this long. */
const KEPT_SECONDS = 600;

/**
 * Gives the ids of the first segments of `made`. It stops if the source changes, since they may then hold a document
 * that has been deleted.
 */
export async function* storeAhead(
  { db, inTurn }: IndexerContext,
  source: SourceRow,
  made: readonly NewSegment[],
): AsyncGenerator<string> {
  async function store(trx: Db, segment: NewSegment): Promise<string | undefined> {
    const unchanged = trx
      .selectFrom('sources')
      .select('id')
      .where('id', '=', source.id)
      .where('index_version', '=', source.index_version);
    if (!(await unchanged.forUpdate().executeTakeFirst())) return undefined;
    const id = await insertSegment(trx, source.id, segment, false);
    await trx
      .updateTable('segments')
      .set({ retired_at: fromNow(KEPT_SECONDS) })
      .where('id', '=', id)
      .execute();
    return id;
  }
  for (const segment of made.length > MOST_IN_ONE_TRANSACTION ? made : []) {
    const id = await inTurn(() => db.transaction().execute((trx) => store(trx, segment)));
    if (!id) return;
    yield id;
  }
}

export async function makeLive(trx: Db, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const { numAffectedRows } = await sql`
    update segments set live = true, retired_at = null where id = any(${ids}::text[])`.execute(trx);
  if (Number(numAffectedRows) < ids.length) throw new Error('Segments were collected before they were made live.');
}

/** Leaves those that are not live to the next collection. If this fails, they are collected later. */
export async function abandon(db: Db, ids: readonly string[]): Promise<void> {
  if (ids.length > 0)
    await sql`update segments set retired_at = 'epoch' where id = any(${ids}::text[]) and not live`
      .execute(db)
      .catch(() => undefined);
}
