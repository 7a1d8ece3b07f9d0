import { LINK } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import { searchArchive } from '../archive/search.ts';
import type { Call } from '../context.ts';
import { LEAF_COLUMNS, requireReadable, type StoredRecord, withLeaves } from './rows.ts';
import type { Range, Search, Selection } from './selection.ts';
import { findTerms, logOf } from './terms.ts';

async function searchPostgres({ db, caller }: Call, search: Search): Promise<StoredRecord[]> {
  const { types, attributionIds: ids, since, until, allOf, anyOf, from, to, descending, limit } = search;
  let query = db.selectFrom('evidence_records').select(LEAF_COLUMNS).where('log', '=', logOf(caller.organisation_id));
  if (from !== undefined) query = query.where('index', '>=', from);
  if (to !== undefined) query = query.where('index', '<', to);
  if (types) query = query.where('type', 'in', types);
  if (allOf.length > 0) query = query.where(sql<boolean>`tags @> ${allOf}::integer[]`);
  if (anyOf) query = query.where(sql<boolean>`tags && ${anyOf}::integer[]`);
  if (since) query = query.where('time', '>=', since);
  if (until) query = query.where('time', '<', until);
  if (ids)
    query = query.where(sql<boolean>`(id = any(${ids}) or (type = ${sql.lit(LINK)} and attribution_id = any(${ids})))`);
  // Ids match few rows, so the planner is kept from walking the log in order to find them.
  query = query.orderBy(ids ? sql`index + 0` : 'index', descending ? 'desc' : 'asc');
  const rows = await (limit === undefined ? query : query.limit(limit)).execute();
  const records = await withLeaves(db, caller.organisation_id, rows);
  requireReadable(records);
  return records;
}

/** The caller's organisation's records that are selected, in Postgres and in the archive, in order of their index. */
export async function findRecords(call: Call, selection: Selection, range: Range = {}): Promise<StoredRecord[]> {
  const { tags = [], files } = selection;
  const numbers = await findTerms(call.db, call.caller.organisation_id, [...tags, ...(files ?? [])]);
  const numbersOf = (terms: string[]): number[] => terms.flatMap((term) => numbers.get(term) ?? []);
  const search = { ...selection, ...range, allOf: numbersOf(tags), anyOf: files && numbersOf(files) };
  if (search.allOf.length < tags.length || search.anyOf?.length === 0) return [];

  // Postgres is read first, so a record that moves meanwhile is found twice and never missed.
  const held = await searchPostgres(call, search);
  const { descending, limit } = range;
  const last = limit === undefined ? undefined : held[limit - 1]?.index;
  const nearer = last === undefined ? {} : descending ? { from: last + 1 } : { to: last };
  const archived = await searchArchive(call, { ...search, ...nearer });
  const all = new Map([...archived, ...held].map((record) => [record.index, record]));
  return [...all.values()].sort((a, b) => (descending ? b.index - a.index : a.index - b.index)).slice(0, limit);
}
