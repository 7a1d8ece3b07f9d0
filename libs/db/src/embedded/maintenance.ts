import type pg from 'pg';

/**
 * Finds the tables that are past autovacuum's default thresholds. A TOAST table's dead rows count towards its main
 * table.
 */
const UNTIDY_TABLES = `
  select format('%I.%I', own.schemaname, own.relname) as name
  from pg_stat_user_tables own
  join pg_class class on class.oid = own.relid
  left join pg_stat_all_tables toast on toast.relid = class.reltoastrelid
  where own.n_mod_since_analyze > 50 + 0.1 * greatest(class.reltuples, 0)
     or own.n_dead_tup > 50 + 0.2 * own.n_live_tup
     or toast.n_dead_tup > 50 + 0.2 * toast.n_live_tup`;

/** A busy engine takes checkpoints by itself. This clears the log that is left once the writes stop. */
const CHECKPOINT_BYTES = 512 * 1024;

/**
 * PGlite has no background processes. Without this, deleted rows would fill the disk, the planner would have no
 * statistics, and a start after a crash would replay everything since the last clean stop.
 */
export async function maintain(pool: pg.Pool): Promise<void> {
  await pool.query('select pg_stat_force_next_flush()');
  const untidy = await pool.query<{ name: string }>(UNTIDY_TABLES);
  // Tables are vacuumed one at a time, so that requests can run in between.
  for (const { name } of untidy.rows) await pool.query(`vacuum (analyze) ${name}`);

  const due = 'select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > $1';
  if ((await pool.query(due, [CHECKPOINT_BYTES])).rowCount) await pool.query('checkpoint');
}
