import { KeystoneError, systemCaller } from '@keystone/contracts';
import { pendingRecord } from '@keystone/evidence';
import { ERASURE } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Handler } from './context.ts';
import { append } from './sealing/append.ts';
import { eraseOwners } from './sealing/erase.ts';
import { type Store, withLog } from './sealing/with-log.ts';
import { logOf } from './storage/terms.ts';
import { catchUp, forEachOrganisation, type Worker } from './worker.ts';

/** Erases the queries that are older than the organisation keeps them for, and says so in the log. */
export async function expireQueries(store: Store, organisationId: string): Promise<void> {
  await withLog(store, organisationId, async (log) => {
    const queries = sql`log = ${logOf(organisationId)} and name = 'query'
      and index >= (select queries_before from evidence_logs where organisation_id = ${organisationId})`;
    const { rows } = await sql<{ before: number }>`
      with bound as (
        select coalesce((
          select index from evidence_texts
          where ${queries} and query_retention_days > 0 and time > now() - make_interval(days => query_retention_days)
          order by index limit 1), ${log.tree.size}) as before
        from evidence_settings where organisation_id = ${organisationId} and query_retention_days is not null),
      erased as (delete from evidence_texts where ${queries} and index < (select before from bound) returning index)
      update evidence_logs set queries_before = before from bound
      where organisation_id = ${organisationId} and exists (select from erased)
      returning before`.execute(log.trx);
    if (!rows[0]) return;
    const fields = { queries_before: rows[0].before };
    await append(log, [pendingRecord(systemCaller(organisationId), { type: ERASURE, fields })]);
  });
}

export async function expireAllQueries(store: Store): Promise<void> {
  const limited = await store.db
    .selectFrom('evidence_settings')
    .select('organisation_id')
    .where('query_retention_days', 'is not', null)
    .execute();
  const ids = limited.map(({ organisation_id }) => organisation_id);
  await forEachOrganisation(ids, (id) => store.inTurn(() => expireQueries(store, id)));
}

export const eraseEvidenceText: Handler<'eraseEvidenceText', Worker> = async (call, { user_id }) => {
  const { db, caller } = call;
  await db
    .selectFrom('users')
    .select('id')
    .where((where) => where.and({ id: user_id, organisation_id: caller.organisation_id }))
    .executeTakeFirstOrThrow(() => new KeystoneError('user.not_found'));
  await catchUp(call);
  await withLog(call, caller.organisation_id, (log) => eraseOwners(log, caller, [`user:${user_id}`]));
};
