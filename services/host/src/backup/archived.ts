import type { Db } from '@keystone/db';
import { sql } from 'kysely';

/** How many records are in the archive, which a backup names but does not hold. */
export async function archivedRecords(db: Db): Promise<number> {
  const { rows } = await sql<{
    size: number;
  }>`select coalesce(sum(size), 0)::bigint as size from evidence_archives`.execute(db);
  return rows[0]?.size ?? 0;
}
