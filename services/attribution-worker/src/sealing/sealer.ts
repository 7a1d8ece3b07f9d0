import { readOutboxRow } from '@keystone/evidence';
import { LINK } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { archivedAmong } from '../archive/search.ts';
import { countUsage } from '../usage/count.ts';
import { append } from './append.ts';
import { eraseDeleted } from './erase.ts';
import type { OpenLog } from './open-log.ts';
import { type Store, withLog } from './with-log.ts';

/** A batch is large enough to share the cost of a signature and a commit, and small enough not to delay requests. */
const BATCH = 500;
const BATCH_BYTES = 400_000;
/** With fewer rows waiting than this there is no hurry, and the embedded database is held for less long. */
const UNHURRIED = { rows: 100, bytes: 80_000 };

export const SEAL_JOB = 'evidence-seal';

interface Taken {
  position: number;
  body: string;
  document_ids: (string | null)[] | null;
  sealed: boolean | null;
  /** How many rows were waiting, up to `BATCH`. */
  waiting: number;
}

/** Moves the oldest rows of the outbox into the log, and says whether more may be waiting up to position `last`. */
async function sealBatch(log: OpenLog, last: number): Promise<boolean> {
  const { trx, organisationId } = log;
  const { rows } = await sql<Taken>`
    with oldest as (
      select id, sum(bytes) over (order by position) - bytes as bytes_before from (
        select id, position, octet_length(body) as bytes from evidence_outbox
        where organisation_id = ${organisationId} order by position limit ${BATCH}) sizes),
    taken as (
      delete from evidence_outbox where id = any(array(select id from oldest where bytes_before < (
        select case when count(*) < ${UNHURRIED.rows} then ${UNHURRIED.bytes}::int else ${BATCH_BYTES}::int end from oldest)))
      returning *)
    select position, body, document_ids, (select count(*) from oldest) as waiting,
      (select true from evidence_records r where r.id = taken.id limit 1) as sealed
    from taken order by position`.execute(trx);
  // A row whose id is already in the log is a retry. Only a link can be sent again after its record is archived.
  const unsealed = rows.filter(({ sealed }) => !sealed).map(readOutboxRow);
  const archived = await archivedAmong(
    trx,
    unsealed.flatMap(({ facts }) => (facts.type === LINK ? facts.id : [])),
  );
  const records = unsealed.filter(({ facts }) => !archived.has(facts.id));
  if (records.length > 0) {
    await append(log, records);
    await countUsage(log, records);
  }
  await eraseDeleted(log, records);
  if (rows.some(({ position }) => position >= last)) return false;
  return rows.length === BATCH || rows.length < (rows[0]?.waiting ?? 0);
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

  /** Later rows are left to the next run, since a busy organisation's outbox may never be empty. */
  async #drain(organisationId: string): Promise<void> {
    const outbox = this.#store.db.selectFrom('evidence_outbox').where('organisation_id', '=', organisationId);
    const newest = await outbox.select('position').orderBy('position', 'desc').limit(1).executeTakeFirst();
    if (!newest) return;
    const step = (log: OpenLog): Promise<boolean> => sealBatch(log, newest.position);
    while (await this.#store.inTurn(() => withLog(this.#store, organisationId, step)));
  }
}
