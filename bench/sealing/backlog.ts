import { setTimeout } from 'node:timers/promises';
import type { ServerProcess } from '@keystone/testkit';
import type pg from 'pg';

const POLL_MS = 200;

/** Copies the waiting retrievals under new ids and times, until there are `records` of them. */
export async function multiplyOutbox(database: pg.Client, records: number): Promise<void> {
  await database.query(
    `with real as materialized (
      select *, body::json #>> '{facts,time}' as time from evidence_outbox where body like '%"type":"context_attribution"%'),
      copies as materialized (
        select real.*, gen_random_uuid()::text as new_id, copy
        from generate_series(1, (select $1 / count(*) from real)) as copy, real
        order by copy, position
        limit greatest(0, $1 - (select count(*) from real)))
    insert into evidence_outbox (id, organisation_id, body)
    select new_id, organisation_id, replace(replace(body, id, new_id), time,
      to_char((time::timestamptz - (max(copy) over () + 1 - copy) * interval '1 minute') at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
    from copies`,
    [records],
  );
  await database.query('analyze evidence_outbox');
  await database.query('checkpoint');
}

/** Records a second, from now until the outbox is empty. */
export async function sealingRate(database: pg.Client): Promise<number> {
  async function look(): Promise<{ size: number; waiting: boolean; at: number }> {
    const { rows } = await database.query(`
      select sum(size)::integer as size,
        (select true from evidence_outbox order by organisation_id desc, position desc limit 1) as waiting
      from evidence_logs`);
    return { ...rows[0], at: performance.now() };
  }
  const first = await look();
  let last = first;
  while (last.waiting) last = await setTimeout(POLL_MS).then(look);
  return ((last.size - first.size) * 1000) / (last.at - first.at);
}

/** Starts the worker again with an archive, and gives the records that it moves a second until no bundle is left. */
export async function archiveAll(worker: ServerProcess, database: pg.Client, folder: string): Promise<number> {
  async function left(): Promise<number> {
    const { rows } = await database.query(`
      select sum(log.size - log.size % 256 - coalesce(archive.size, 0))::integer as records, min(error) as error
      from evidence_logs log left join evidence_archives archive using (organisation_id)`);
    if (rows[0].error) throw new Error(rows[0].error);
    return rows[0].records;
  }
  await worker.kill('SIGTERM');
  // A worker that ran with no archive has noted that as a failure.
  await database.query('update evidence_archives set error = null');
  await worker.start({ KEYSTONE_ARCHIVE: folder, KEYSTONE_ARCHIVE_AFTER_DAYS: '0' });
  const [records, started] = [await left(), performance.now()];
  while ((await left()) > 0) await setTimeout(POLL_MS);
  return (records * 1000) / (performance.now() - started);
}
