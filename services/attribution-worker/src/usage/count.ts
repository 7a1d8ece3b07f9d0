import type { UsageCountsTable } from '@keystone/db';
import type { PendingRecord } from '@keystone/evidence';
import { LINK, RETRIEVAL } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { clientOf } from '../sealing/columns.ts';
import type { OpenLog } from '../sealing/open-log.ts';
import { dayOf, weekOf } from './days.ts';

const FIGURES = ['retrievals', 'empty', 'linked', 'tokens', 'redactions', 'denials'] as const;
type Figures = Record<(typeof FIGURES)[number], number>;
type Place = [dimension: UsageCountsTable['dimension'], day: string, key: string];

const NOTHING: Figures = { retrievals: 0, empty: 0, linked: 0, tokens: 0, redactions: 0, denials: 0 };
/** A client names itself, and a key of an index must fit in a third of a page. */
const CLIENT_LENGTH = 200;

function placesOf({ facts, passages = [] }: PendingRecord): Place[] {
  const day = dayOf(facts.time);
  const week = weekOf(day);
  const people = facts.actor_kind === 'person' ? [`${facts.actor_id}`] : [];
  const sources = [...new Set(passages.map(({ source_id }) => source_id))];
  return [
    ['all', day, ''],
    ['client', day, (clientOf(facts) ?? '').slice(0, CLIENT_LENGTH).toWellFormed()],
    ['tool', day, `${facts.kind}`],
    ['latency', day, `${Math.round(Number(facts.latency_ms))}`],
    ...people.map((id): Place => ['person', week, id]),
    ...sources.map((id): Place => ['source', week, id]),
  ];
}

/** The times of the retrievals that these records are the first to link to a response. */
async function newlyLinked({ trx }: OpenLog, records: PendingRecord[]): Promise<Date[]> {
  const links = records.map(({ facts }) => facts).filter(({ type }) => type === LINK);
  if (links.length === 0) return [];
  const { rows } = await sql<{ time: Date }>`
    select time from evidence_records retrieval
    where id = any(${links.map(({ attribution_id }) => attribution_id)}::text[]) and not exists (
      select from evidence_records
      where type = ${sql.lit(LINK)} and attribution_id = retrieval.id and id <> all(${links.map(({ id }) => id)}::text[]))
  `.execute(trx);
  return rows.map(({ time }) => time);
}

/** Adds records that have just been appended to the sums that the usage and adoption reports read. */
export async function countUsage(log: OpenLog, records: PendingRecord[]): Promise<void> {
  const sums = new Map<string, UsageCountsTable>();
  function add([dimension, day, key]: Place, figures: Partial<Figures>): void {
    const name = `${dimension} ${day} ${key}`;
    const sum = sums.get(name) ?? { organisation_id: log.organisationId, dimension, day, key, ...NOTHING };
    for (const figure of FIGURES) sum[figure] += figures[figure] ?? 0;
    sums.set(name, sum);
  }

  for (const record of records) {
    const { type, time, items, tokens_used, redactions } = record.facts;
    if (type === 'denial') add(['all', dayOf(time), ''], { denials: 1 });
    if (type !== RETRIEVAL) continue;
    const empty = (items ?? record.passages?.length) ? 0 : 1;
    const figures = { retrievals: 1, empty, tokens: Number(tokens_used), redactions: Number(redactions) };
    for (const place of placesOf(record)) add(place, figures);
  }
  for (const time of await newlyLinked(log, records)) add(['all', dayOf(time), ''], { linked: 1 });
  if (sums.size === 0) return;

  await sql`
    insert into usage_counts select * from json_populate_recordset(null::usage_counts, ${JSON.stringify([...sums.values()])})
    on conflict (organisation_id, dimension, day, key) do update
    set ${sql.raw(FIGURES.map((name) => `${name} = usage_counts.${name} + excluded.${name}`).join(', '))}
  `.execute(log.trx);
}
