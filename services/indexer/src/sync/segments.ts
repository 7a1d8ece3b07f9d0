import type { Classification } from '@keystone/contracts';
import type { SegmentsTable, Tables } from '@keystone/db';
import { newId } from '@keystone/runtime';
import { INDEX_FORMAT, PARTS_VERSION } from '@keystone/search';
import { type Expression, type SelectQueryBuilder, type SqlBool, sql } from 'kysely';
import type { Db } from '../context.ts';
import type { BuiltSegment, ScannedFile } from '../files/file.ts';

/** Keeps a statement well under the limit on parameters. */
const CONTENTS_PER_INSERT = 1000;
/** The text that one step of a deletion removes, with its indexes. Every query of the embedded database waits for it. */
export const STEP_BYTES = 512 * 1024;
const SEGMENTS_PER_STEP = 32;

export interface NewSegment extends BuiltSegment {
  classification: Classification;
  content_kind?: SegmentsTable['content_kind'];
  fingerprint: string | null;
  weight: number;
}

/** Stores a segment with its parts, its files and their text, and gives its id. */
export async function insertSegment(trx: Db, source_id: string, segment: NewSegment, live: boolean): Promise<string> {
  const { files, contents, parts, ...columns } = segment;
  const { words, ...otherParts } = parts;
  const id = newId();
  const files_indexed = files.filter(({ status }) => status === 'indexed').length;
  const [dlp_version, ...otherVersions] = new Set(files.map((file) => file.dlp_version));
  await trx
    .insertInto('segments')
    .values({
      ...columns,
      id,
      source_id,
      live,
      data: words,
      format: INDEX_FORMAT,
      parts_version: PARTS_VERSION,
      dlp_version: otherVersions.length === 0 ? dlp_version : null,
      readers_version: Number(files.some((file) => file.reader_list_id)),
      files_indexed,
      files_skipped: files.length - files_indexed,
    })
    .execute();
  const partRows = Object.entries<Uint8Array>(otherParts).map(([name, data]) => ({ segment_id: id, name, data }));
  if (partRows.length > 0) await trx.insertInto('segment_parts').values(partRows).execute();
  await sql`
    insert into segment_files (segment_id, source_id, number, path, stamp, status, reason, detail, content_id, dlp_version, findings,
      reader_list_id, encoding, encoding_guessed)
    select ${id}, ${source_id}, ordinality - 1, path, stamp, status, reason, detail, content_id, dlp_version, findings,
      reader_list_id, encoding, encoding_guessed
    from json_populate_recordset(null::segment_files, ${JSON.stringify(files)}) with ordinality`.execute(trx);
  for (let from = 0; from < contents.length; from += CONTENTS_PER_INSERT) {
    const rows = contents
      .slice(from, from + CONTENTS_PER_INSERT)
      .map(({ id, text, locators }) => ({ source_id, id, text, locators: locators && JSON.stringify(locators) }));
    await trx
      .insertInto('contents')
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  return id;
}

export function selectScannedFiles(db: Db): SelectQueryBuilder<Tables, 'segment_files', ScannedFile> {
  return db
    .selectFrom('segment_files')
    .select(['path', 'stamp', 'status', 'reason', 'detail', 'content_id', 'dlp_version', 'findings', 'reader_list_id'])
    .select(['encoding', 'encoding_guessed'])
    .select(
      sql<
        string | null
      >`(select text from contents c where c.source_id = segment_files.source_id and c.id = content_id)`.as('text'),
    )
    .select(
      sql<
        ScannedFile['locators']
      >`(select locators from contents c where c.source_id = segment_files.source_id and c.id = content_id)`.as(
        'locators',
      ),
    );
}

/**
 * Deletes a step's worth of those segments, and returns whether there were any. The last stored go first, since a vacuum
 * can give back only the end of a table's file.
 */
export async function deleteSomeSegments(trx: Db, sourceId: string, which: Expression<SqlBool>): Promise<boolean> {
  const { rows } = await sql<{ id: string }>`
    select id from (
      select id, sum(weight) over (rows unbounded preceding) - weight as before from (
        select id, weight from segments
        where source_id = ${sourceId} and ${which} order by ctid desc limit ${SEGMENTS_PER_STEP}) next) summed
    where before < ${STEP_BYTES}`.execute(trx);
  if (rows.length > 0) await deleteSegments(trx, sourceId, sql`id = any(${rows.map(({ id }) => id)}::text[])`);
  return rows.length > 0;
}

/** Deletes those of a source's segments, and the text that no other refers to. The caller holds the source's row. */
export async function deleteSegments(trx: Db, sourceId: string, which: Expression<SqlBool>): Promise<void> {
  const { rows } = await sql<{ ids: string[] | null }>`
    with gone as (delete from segments where source_id = ${sourceId} and ${which} returning id)
    select json_agg(distinct content_id) as ids from segment_files
    where segment_id = any(array(select id from gone)) and content_id is not null`.execute(trx);
  const ids = rows[0]?.ids;
  if (!ids) return;
  // `offset 0` keeps this a probe of the index for each id, where a table with no statistics yet would be scanned.
  await sql`
    delete from contents c where source_id = ${sourceId} and id = any(${ids}::text[])
      and not exists (select from segment_files f where f.source_id = c.source_id and f.content_id = c.id offset 0)`.execute(
    trx,
  );
}
