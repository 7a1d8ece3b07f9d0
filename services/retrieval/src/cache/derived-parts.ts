import { inFileOrder, type SegmentEntry } from '@keystone/search';
import { sql } from 'kysely';
import type { Db } from '../context.ts';
import { type StoredText, writeTexts } from './text-part.ts';

/** Gives undefined for a segment that has been deleted. */
type Derive = (db: Db, segmentId: string) => Promise<Uint8Array | undefined>;

/**
 * Parts that are made from a segment's rows on first need, and kept only in the disk cache. Every segment has them,
 * however old it is. The cache outlives an upgrade, so one whose layout changes after a release takes a new name.
 */
export const DERIVED_PARTS: Readonly<Record<string, Derive>> = {
  files: listFiles,
  async text(db, segmentId) {
    const texts = await storedTexts(db, segmentId);
    return texts && writeTexts(texts);
  },
};

const FILE_COLUMNS = ['path', 'stamp', 'content_id', 'reason'] as const;

async function listFiles(db: Db, segmentId: string): Promise<Uint8Array | undefined> {
  const rows = await db.selectFrom('segment_files').select(FILE_COLUMNS).where('segment_id', '=', segmentId).execute();
  const entries = inFileOrder(rows).map(
    ({ path, content_id, reason }): SegmentEntry => ({ path, contentId: content_id, reason }),
  );
  return entries.length > 0 ? Buffer.from(JSON.stringify(entries)) : undefined;
}

/** Reads the `files` part: every file of the segment, by number. */
export function parseEntries(bytes: Uint8Array): SegmentEntry[] {
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** The stored text of each file that has any, by file number. Undefined if the segment has been deleted. */
export async function storedTexts(db: Db, segmentId: string): Promise<StoredText[] | undefined> {
  const stored = <Column extends keyof StoredText>(column: Column) =>
    sql<StoredText[Column] | null>`(
      select ${sql.ref(column)} from contents c where c.source_id = f.source_id and c.id = content_id)`.as(column);
  const rows = await db
    .selectFrom('segment_files as f')
    .select([...FILE_COLUMNS, stored('text'), stored('locators')])
    .where('segment_id', '=', segmentId)
    .execute();
  return rows.length > 0
    ? inFileOrder(rows).flatMap((row) =>
        row.content_id === null ? [] : { text: row.text ?? '', locators: row.locators },
      )
    : undefined;
}
