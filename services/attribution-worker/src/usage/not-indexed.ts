import type { Adoption } from '@keystone/contracts';
import { sql } from 'kysely';
import type { Call } from '../context.ts';
import { logOf } from '../storage/terms.ts';

/** The remotes that people named in vain, without those that a project or organisation space holds today. */
export async function notIndexed(
  { api, db, caller }: Call,
  since: string,
  top: number,
): Promise<Adoption['not_indexed']> {
  if (!(await api.decide({ action: 'audit:read_queries' })).allow) return null;
  const { rows } = await sql<{ repository: string; people: number; last_asked_at: Date }>`
    select * from (
      select value #>> '{}' as repository, count(distinct leaf::json ->> 'actor_id') as people, max(record.time) as last_asked_at
      from evidence_records record join evidence_texts using (log, index)
      where log = ${logOf(caller.organisation_id)} and type = 'repository_not_found' and record.time >= ${new Date(since)}
      group by 1) asked
    where not exists (
      select from sources join spaces on spaces.id = space_id
      where sources.organisation_id = ${caller.organisation_id} and repo_key = repository and level <> 'personal')
    order by people desc, repository limit ${top}`.execute(db);
  return rows.map((row) => ({ ...row, last_asked_at: row.last_asked_at.toISOString() }));
}
