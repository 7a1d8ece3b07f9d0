// PGlite has no background processes. Without this, deleted rows would fill the disk and the planner would have no
// statistics. Nothing else runs during a vacuum, so a busy database gets many short ones instead of a few long ones.
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';

const CHECK_MS = 250;
const ROUND_MS = 5000;
const FULL_ROUND_MS = 30_000;
/** A busy engine takes checkpoints by itself. This clears the log that is left once the writes stop. */
const CHECKPOINT_BYTES = 512 * 1024;

/**
 * The statements for the tables that are past autovacuum's default thresholds, which are capped here so that no vacuum
 * has much to do. New rows count too, since the first vacuum of a page writes it to the log. A TOAST table is vacuumed
 * apart from its main table.
 */
const CHORES = `
  select format('vacuum (process_%s false) %I.%I', other, own.schemaname, own.relname) as statement
  from pg_stat_user_tables own
  join pg_class class on class.oid = own.relid,
  lateral (values (class.oid, 'toast', 20000), (class.reltoastrelid, 'main', 3000)) as part (oid, other, most)
  where pg_stat_get_dead_tuples(part.oid) > least(50 + 0.2 * pg_stat_get_live_tuples(part.oid), most)
     or pg_stat_get_ins_since_vacuum(part.oid) > most
  union all
  select format('analyze %I.%I', own.schemaname, own.relname)
  from pg_stat_user_tables own
  join pg_class class on class.oid = own.relid
  where $1 and own.n_mod_since_analyze > 50 + 0.1 * greatest(class.reltuples, 0)`;

/** One round. A `full` one also updates the statistics and takes a checkpoint. */
export async function maintain(pool: pg.Pool, full = true): Promise<void> {
  await pool.query('select pg_stat_force_next_flush()');
  for (const { statement } of (await pool.query<{ statement: string }>(CHORES, [full])).rows) {
    const started = performance.now();
    await pool.query(statement);
    // A request is several queries, and should not wait behind a chore for each of them.
    await sleep(Math.min(performance.now() - started, CHECK_MS));
  }
  const due = 'select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > $1';
  if (full && (await pool.query(due, [CHECKPOINT_BYTES])).rowCount) await pool.query('checkpoint');
}

/** Runs rounds until the returned function is called. Each of the engine's own `checkpoints` also starts one. */
export function startMaintenance(
  pool: pg.Pool,
  checkpoints: () => number,
  onError: (error: Error) => void,
): () => void {
  let [last, lastFull, seen, busy] = [performance.now(), performance.now(), checkpoints(), false];
  const timer = setInterval(async () => {
    const full = performance.now() - lastFull > FULL_ROUND_MS;
    if (busy || (performance.now() - last < ROUND_MS && checkpoints() === seen)) return;
    busy = true;
    seen = checkpoints();
    await maintain(pool, full).catch(onError);
    last = performance.now();
    if (full) lastFull = last;
    busy = false;
  }, CHECK_MS);
  return () => clearInterval(timer);
}
