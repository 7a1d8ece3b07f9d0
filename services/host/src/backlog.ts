import type { Db } from '@keystone/db';
import { sql } from 'kysely';

/** Background work that is behind, over all organisations. */
export interface Backlog {
  unsealed: number;
  oldestUnsealedSeconds: number;
  archived: number;
  /** The logs whose archive failed when it was last used, and why one of them did. */
  archivesFailing: number;
  archiveError: string | null;
  queued: number;
  indexing: number;
  ready: number;
  failed: number;
  stale: number;
  purging: number;
}

export async function readBacklog(db: Db): Promise<Backlog> {
  const { rows } = await sql<Backlog>`
    select
      (select count(*) from evidence_outbox) as unsealed,
      coalesce((
        select greatest(extract(epoch from now() - (body::json #>> '{facts,time}')::timestamptz), 0)::float8
        from evidence_outbox
        where id = (select id from evidence_outbox order by position limit 1)
      ), 0) as "oldestUnsealedSeconds",
      (select coalesce(sum(size), 0)::bigint from evidence_archives) as archived,
      (select count(error) from evidence_archives) as "archivesFailing",
      (select min(error) from evidence_archives) as "archiveError",
      count(*) filter (where status = 'queued') as queued,
      count(*) filter (where status = 'indexing') as indexing,
      count(*) filter (where status = 'ready') as ready,
      count(*) filter (where status = 'failed') as failed,
      (select count(*) from deleted_sources) as purging,
      count(stale_since) as stale
    from sources
    where kind <> 'documents'`.execute(db);
  return rows[0] as Backlog;
}
