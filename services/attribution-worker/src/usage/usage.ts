import type { UsageFigures } from '@keystone/contracts';
import { sql } from 'kysely';
import type { Handler } from '../context.ts';
import { catchUp, type Worker } from '../worker.ts';
import { addDays, dayOf } from './days.ts';
import { counts, sumsByKey } from './sums.ts';

const TOP_CLIENTS = 10;

/** `date` is null on the row for the whole period. */
type Dated<Row> = Row & { date: string | null };
type Counts = Pick<UsageFigures, 'retrievals' | 'linked' | 'tokens' | 'redactions' | 'denials'>;
type Latencies = Pick<UsageFigures, 'latency_p50_ms' | 'latency_p95_ms' | 'latency_p99_ms'>;

function figuresOf(sums?: Counts, latencies?: Latencies): UsageFigures {
  const { retrievals = 0, linked = 0, tokens = 0, redactions = 0, denials = 0 } = sums ?? {};
  const { latency_p50_ms = null, latency_p95_ms = null, latency_p99_ms = null } = latencies ?? {};
  const linked_share = retrievals > 0 ? linked / retrievals : null;
  const figures = { retrievals, linked, linked_share, tokens, redactions, denials };
  return { ...figures, latency_p50_ms, latency_p95_ms, latency_p99_ms };
}

export const getUsage: Handler<'getUsage', Worker> = async (call, { days }) => {
  await catchUp(call);
  const since = addDays(dayOf(new Date()), 1 - days);
  const [sums, latencies, clients] = await Promise.all([
    sql<Dated<Counts>>`
      select to_char(day, 'YYYY-MM-DD') as date, sum(retrievals)::bigint as retrievals, sum(linked)::bigint as linked,
        sum(tokens)::bigint as tokens, sum(redactions)::bigint as redactions, sum(denials)::bigint as denials
      from ${counts(call, 'all', since)} group by rollup (day) having count(*) > 0`.execute(call.db),
    sql<Dated<Latencies>>`
      select to_char(day, 'YYYY-MM-DD') as date, min(ms) filter (where share >= 0.5) as latency_p50_ms,
        min(ms) filter (where share >= 0.95) as latency_p95_ms, min(ms) filter (where share >= 0.99) as latency_p99_ms
      from (
        select day, key::bigint as ms,
          sum(sum(retrievals)) over (partition by day order by key::bigint) / sum(sum(retrievals)) over (partition by day) as share
        from ${counts(call, 'latency', since)} group by key, rollup (day)) reached
      group by day`.execute(call.db),
    sumsByKey(call, 'client', since, TOP_CLIENTS),
  ]);

  const on = (date: string | null): UsageFigures =>
    figuresOf(
      sums.rows.find((row) => row.date === date),
      latencies.rows.find((row) => row.date === date),
    );
  return {
    total: on(null),
    days: Array.from({ length: days }, (_, day) => addDays(since, day)).map((date) => ({ date, ...on(date) })),
    clients: clients.map(({ key, retrievals }) => ({ client: key || null, retrievals })),
  };
};
