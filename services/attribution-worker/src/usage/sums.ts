import type { UsageCountsTable } from '@keystone/db';
import { type RawBuilder, sql } from 'kysely';
import type { Call } from '../context.ts';

export type Sum = Pick<UsageCountsTable, 'key' | 'retrievals' | 'empty'>;

/** The rows of one dimension, from a day on. */
export function counts({ caller }: Call, dimension: UsageCountsTable['dimension'], since: string): RawBuilder<unknown> {
  return sql`usage_counts where organisation_id = ${caller.organisation_id} and dimension = ${dimension} and day >= ${since}::date`;
}

/** The period's sum for each key of a dimension, the most used first. */
export async function sumsByKey(
  call: Call,
  dimension: UsageCountsTable['dimension'],
  since: string,
  top: number | null = null,
): Promise<Sum[]> {
  const { rows } = await sql<Sum>`
    select key, sum(retrievals)::bigint as retrievals, sum(empty)::bigint as empty from ${counts(call, dimension, since)}
    group by key order by 2 desc, key = '', key limit ${top}`.execute(call.db);
  return rows;
}
