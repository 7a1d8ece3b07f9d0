import type { PendingRecord } from '@keystone/evidence';
import { sql } from 'kysely';
import { countUsage } from '../usage/count.ts';
import { append } from './append.ts';
import { eraseDeleted } from './erase.ts';
import type { OpenLog } from './open-log.ts';
import { type Store, withLog } from './with-log.ts';

/** A batch is large enough to share the cost of a signature and a commit, and small enough not to delay requests. */
const BATCH = 500;

export const SEAL_JOB = 'evidence-seal';

interface Taken {
  body: string;
  document_ids: (string | null)[] | null;
  sealed: boolean | null;
}

function recordOf({ body, document_ids }: Taken): PendingRecord {
  const record = JSON.parse(body) as PendingRecord;
  for (const [at, passage] of (record.passages ?? []).entries()) passage.document_id = document_ids?.[at] ?? undefined;
  return record;
}

/** Moves the oldest rows of the outbox into the log, and returns how many it took. */
async function sealBatch(log: OpenLog): Promise<number> {
  const { trx, organisationId } = log;
  // A row whose id is already in the log is a retry, such as a link that was sent twice.
  const { rows } = await sql<Taken>`
    with taken as (
      delete from evidence_outbox where id = any(array(
        select id from evidence_outbox where organisation_id = ${organisationId} order by position limit ${BATCH}))
      returning *)
    select body, document_ids,
      (select true from evidence_records r where r.id = taken.id) as sealed
    from taken order by position`.execute(trx);
  const records = rows.filter(({ sealed }) => !sealed).map(recordOf);
  if (records.length > 0) {
    await append(log, records);
    await countUsage(log, records);
  }
  await eraseDeleted(log, records);
  return rows.length;
}

export class Sealer {
  readonly #store: Store;
  readonly #turns = new Map<string, { running: Promise<void>; next?: Promise<void> }>();

  constructor(store: Store) {
    this.#store = store;
  }

  /**
   * Resolves once every record that was in the organisation's outbox at the call is in its log. Callers share the next
   * run, so they use one connection however many are waiting.
   */
  seal(organisationId: string): Promise<void> {
    const turn = this.#turns.get(organisationId);
    if (turn) {
      const again = (): Promise<void> => this.seal(organisationId);
      turn.next ??= turn.running.then(again, again);
      return turn.next;
    }
    const running = this.#drain(organisationId).finally(() => this.#turns.delete(organisationId));
    this.#turns.set(organisationId, { running });
    return running;
  }

  /** The organisations that have something to seal, found by skipping along an index. */
  async waiting(): Promise<string[]> {
    const { rows } = await sql<{ id: string }>`
      with recursive found (id) as (
        select min(organisation_id) from evidence_outbox
        union all
        select (select min(organisation_id) from evidence_outbox where organisation_id > found.id)
        from found where id is not null)
      select id from found where id is not null`.execute(this.#store.db);
    return rows.map(({ id }) => id);
  }

  async #drain(organisationId: string): Promise<void> {
    const outbox = this.#store.db.selectFrom('evidence_outbox').where('organisation_id', '=', organisationId);
    if (!(await outbox.select('position').orderBy('position').limit(1).executeTakeFirst())) return;
    let taken: number | undefined;
    do taken = await withLog(this.#store, organisationId, sealBatch);
    while (taken === BATCH);
  }
}
