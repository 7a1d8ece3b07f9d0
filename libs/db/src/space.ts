import { statfsSync } from 'node:fs';
import type pg from 'pg';

/** What this user may still write to the disk that holds the folder, and that disk's size. */
export function diskSpace(folder: string): { free: number; total: number } {
  const { bavail, blocks, bsize } = statfsSync(folder);
  return { free: bavail * bsize, total: blocks * bsize };
}

/**
 * A table's file seldom shrinks when rows are deleted: Postgres keeps the space for new rows. Nearly all content is in
 * TOAST tables, whose rows take at most a quarter of a page, so the rest of those files is a lower bound on that space.
 */
const DATABASE_SPACE = `
  select pg_database_size(current_database()) as size,
    coalesce(sum(greatest(pg_relation_size(relid) - 2048 * (n_live_tup + n_dead_tup), 0)), 0)::int8 as reusable
  from pg_stat_all_tables where schemaname = 'pg_toast' and vacuum_count + autovacuum_count > 0`;

export async function databaseSpace(pool: pg.Pool): Promise<{ size: number; reusable: number }> {
  return (await pool.query(DATABASE_SPACE)).rows[0];
}
