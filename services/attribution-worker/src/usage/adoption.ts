import type { Adoption, Use } from '@keystone/contracts';
import { sql } from 'kysely';
import type { Call, Handler } from '../context.ts';
import { catchUp, type Worker } from '../worker.ts';
import { addDays, dayOf, weekOf } from './days.ts';
import { notIndexed } from './not-indexed.ts';
import { counts, type Sum, sumsByKey } from './sums.ts';

function useOf({ retrievals = 0, empty = 0 }: Partial<Sum> = {}): Use {
  return { retrievals, empty_share: retrievals > 0 ? Math.round((1000 * empty) / retrievals) / 1000 : null };
}

/** The figures of each week, and those of the whole period under null. */
async function byWeek(call: Call, since: string): Promise<Map<string | null, Use & { active_people: number }>> {
  const [use, people] = await Promise.all([
    sql<Omit<Sum, 'key'> & { week: string | null }>`
      select to_char(date_trunc('week', day::timestamp), 'YYYY-MM-DD') as week,
        sum(retrievals)::bigint as retrievals, sum(empty)::bigint as empty
      from ${counts(call, 'all', since)} group by rollup (1) having sum(retrievals) > 0`.execute(call.db),
    sql<{ week: string | null; people: number }>`
      select to_char(day, 'YYYY-MM-DD') as week, count(distinct key) as people
      from ${counts(call, 'person', since)} group by rollup (day)`.execute(call.db),
  ]);
  const active = new Map(people.rows.map((row) => [row.week, row.people]));
  return new Map(use.rows.map((row) => [row.week, { active_people: active.get(row.week) ?? 0, ...useOf(row) }]));
}

/** Administrators know of every source outside personal spaces. A key knows only of those within its reach. */
async function repositories(call: Call, since: string, top: number): Promise<Adoption['repositories']> {
  const { rows } = await sql<Adoption['repositories'][number] & { space_id: string }>`
    select sources.id as source_id, space_id, repo_url, retrievals
    from (select key, sum(retrievals)::bigint as retrievals from ${counts(call, 'source', since)} group by key) used
    join sources on sources.id = key join spaces on spaces.id = space_id
    where level <> 'personal' and repo_url is not null
    order by retrievals desc, repo_url`.execute(call.db);
  const space_ids = [...new Set(rows.map(({ space_id }) => space_id))];
  const reached =
    call.caller.kind === 'key' && (await call.api.decideSpaces({ space_ids, target: { type: 'source' } })).spaces;
  const known = new Set(reached ? reached.flatMap(({ id, allow }) => (allow ? id : [])) : space_ids);
  return rows.flatMap(({ space_id, ...row }) => (known.has(space_id) ? row : [])).slice(0, top);
}

async function countPeople({ db, caller }: Call): Promise<number> {
  const { people } = await db
    .selectFrom('users')
    .select(({ fn }) => fn.countAll<number>().as('people'))
    .where((where) => where.and({ organisation_id: caller.organisation_id, disabled: false }))
    .executeTakeFirstOrThrow();
  return people;
}

export const getAdoption: Handler<'getAdoption', Worker> = async (call, { weeks, top }) => {
  await catchUp(call);
  const since = addDays(weekOf(dayOf(new Date())), 7 * (1 - weeks));
  const [figures, people, used, clients, tools, not_indexed] = await Promise.all([
    byWeek(call, since),
    countPeople(call),
    repositories(call, since, top),
    sumsByKey(call, 'client', since, top),
    sumsByKey(call, 'tool', since),
    notIndexed(call, since, top),
  ]);
  const idle = { active_people: 0, ...useOf() };
  const mondays = Array.from({ length: weeks }, (_, week) => addDays(since, 7 * week));
  const first = mondays.findIndex((week) => figures.has(week));
  return {
    since,
    total: { people, ...(figures.get(null) ?? idle) },
    weeks: first < 0 ? [] : mondays.slice(first).map((week) => ({ week, ...(figures.get(week) ?? idle) })),
    repositories: used,
    clients: clients.map((sum) => ({ client: sum.key || null, ...useOf(sum) })),
    tools: tools.map((sum) => ({ tool: sum.key, ...useOf(sum) })),
    not_indexed,
  };
};
