import {
  type BulkItem,
  type Decision,
  type ErrorCode,
  errors,
  Health,
  readableClassifications,
  type SourceHealth,
} from '@keystone/contracts';
import { recordChanges } from '@keystone/evidence';
import { pageOfRows } from '@keystone/http';
import { type AliasedRawBuilder, sql } from 'kysely';
import { syncFailure } from '../connections/read-connections.ts';
import type { Call, Handler } from '../context.ts';
import type { SourceRow } from '../indexer.ts';
import { SYNC_WANTED, wakeDueSources } from '../sync/request-sync.ts';
import { SOURCE_TARGET } from './authorise-source.ts';

type Row = Pick<SourceHealth, 'id' | 'space_id' | 'space_name' | 'connection_id' | 'repo_url' | 'status' | 'health'> &
  Pick<SourceRow, 'synced_at' | 'error_code' | 'classification'> & { rank: number; delisted: boolean };

/** Few enough to fit in a request to another process, and to keep nobody else's request waiting for long. */
const DECISIONS_PER_CALL = 250;

async function decisionsOn({ api }: Call, action: string, spaceIds: string[]): Promise<Map<string, Decision>> {
  const questions = spaceIds.map((space_id) => ({ action, space_id, target: SOURCE_TARGET }));
  const decisions: Decision[] = [];
  for (let at = 0; at < questions.length; at += DECISIONS_PER_CALL)
    decisions.push(...(await api.decideEach({ questions: questions.slice(at, at + DECISIONS_PER_CALL) })));
  return new Map(spaceIds.map((id, at) => [id, decisions[at] as Decision]));
}

/** The sources that these decisions reach. A sync's own message and a path on the server are left behind. */
function sourcesWithHealth(decisions: Map<string, Decision>): AliasedRawBuilder<Row, 'watched'> {
  const reach = Object.fromEntries([...decisions].map(([id, decision]) => [id, readableClassifications(decision)]));
  return sql<Row>`(
    select *, array_position(${Health.options}::text[], health) as rank from (
      select s.id, s.space_id, spaces.name as space_name, s.connection_id, s.repo_url, s.status, s.synced_at, s.error_code,
        s.classification, r.status is not distinct from 'gone' as delisted,
        case
          when s.hidden and r.status = 'excluded' then 'excluded'
          when s.hidden then 'gone'
          when s.error_code is not null then case when s.synced_at is null then 'failed' else 'stale' end
          when s.next_sync_at < now() - interval '1 hour' then 'overdue'
          when s.status in ('queued', 'indexing') then 'syncing'
          else 'ok' end as health
      from jsonb_each(${JSON.stringify(reach)}::jsonb) as reach
      join sources s on s.space_id = reach.key and reach.value ? s.classification and s.kind <> 'documents'
      join spaces on spaces.id = s.space_id
      left join connection_repositories r on (r.space_id, r.connection_id) = (s.space_id, s.connection_id)) rated)`.as(
    'watched',
  );
}

function adviceOn({ health, delisted, connection_id }: Row, code: ErrorCode): string {
  if (health === 'excluded') return 'Its connection leaves it out, so there is nothing to do.';
  if (delisted) return 'The host no longer lists it. If that was meant, delete the source or its space.';
  return connection_id ? syncFailure(code) : (errors[code] ?? errors['source.sync.failed'])[1];
}

function present(row: Row): SourceHealth {
  const { rank: _, classification: __, delisted: ___, synced_at, error_code: error, ...source } = row;
  const failure = error !== null && { error, advice: adviceOn(row, error as ErrorCode) };
  return { ...source, synced_at: synced_at?.toISOString() ?? null, ...failure };
}

export const listSourceHealth: Handler<'listSourceHealth'> = async (call, { status, connection_id, ...paging }) => {
  const { db, caller } = call;
  const holders = await db
    .selectFrom('sources')
    .select('space_id')
    .distinct()
    .where('organisation_id', '=', caller.organisation_id)
    .where('kind', '!=', 'documents')
    .$if(connection_id !== undefined, (query) => query.where('connection_id', '=', connection_id ?? ''))
    .execute();
  const spaceIds = holders.map(({ space_id }) => space_id);
  let sources = db.selectFrom(sourcesWithHealth(await decisionsOn(call, 'source:monitor', spaceIds)));
  if (connection_id) sources = sources.where('connection_id', '=', connection_id);
  const counted = await sources
    .select(['health', sql<number>`count(*)::int`.as('count')])
    .groupBy('health')
    .execute();
  const counts = Object.fromEntries(
    Health.options.map((health) => [health, counted.find((row) => row.health === health)?.count ?? 0]),
  ) as Record<Health, number>;
  if (status) sources = sources.where('status', '=', status);
  return { ...(await pageOfRows(sources.selectAll(), paging, { by: ['rank', 'space_name', 'id'] }, present)), counts };
};

export const bulkSync: Handler<'bulkSync'> = async (call, { preview, status, ...selection }) => {
  const { db, api, caller } = call;
  const spaces = await api.selectSpaces(selection);
  const spaceIds = spaces.map(({ space_id }) => space_id);
  const decisions = await decisionsOn(call, 'source:sync', spaceIds);
  if (![...decisions.values()].some(({ allow }) => allow))
    await api.authorise({ action: 'source:sync', space_id: spaceIds[0], target: SOURCE_TARGET });
  let query = db.selectFrom(sourcesWithHealth(decisions)).selectAll().where('health', '!=', 'excluded').orderBy('id');
  if (status) query = query.where('status', '=', status);
  const sources = await query.execute();
  const bySpace = new Map<string, Row[]>(spaceIds.map((id) => [id, []]));
  for (const source of sources) bySpace.get(source.space_id)?.push(source);

  const items = spaces.flatMap((space): BulkItem[] => {
    const held = bySpace.get(space.space_id) ?? [];
    if (!decisions.get(space.space_id)?.allow)
      return [{ ...space, outcome: 'refused', detail: 'You may not sync the sources of this space.' }];
    if (held.length === 0)
      return [
        { ...space, outcome: 'unchanged', detail: `It has no ${status ? `${status} source` : 'source to sync'}.` },
      ];
    return held.map(({ id, repo_url }) => ({
      ...space,
      source_id: id,
      outcome: 'changed',
      detail: `A sync of ${repo_url ?? 'a path on the server'}.`,
    }));
  });
  if (preview || sources.length === 0) return { preview, items };

  await db.transaction().execute(async (trx) => {
    const queued = await trx
      .updateTable('sources')
      .set({ ...SYNC_WANTED, status: 'queued' })
      .where(sql<boolean>`id = any(${sources.map(({ id }) => id)}::text[])`)
      .returning(['id as subject_id', 'space_id', 'classification'])
      .execute();
    await recordChanges(
      trx,
      caller,
      queued.map((source) => ({ type: 'source.sync_requested', ...source })),
    );
  });
  // The sweep wakes those that this batch leaves.
  await wakeDueSources(call);
  return { preview, items };
};
