import { type Leaf, LINK, RETRIEVAL } from '@keystone/evidence/verify';
import { sql } from 'kysely';
import type { Call, Db } from '../context.ts';
import { tagsOf } from '../sealing/columns.ts';
import { BULK_TYPES } from '../storage/packing.ts';
import type { StoredRecord } from '../storage/rows.ts';
import type { Search } from '../storage/selection.ts';
import { BUNDLE_COLUMNS, BUNDLE_SIZE, type Bundle, readBundle } from './bundle.ts';
import { linksKey, recordKey } from './summary.ts';

/** A page often ends in the first file, so a search reads one, then twice as many at once each time, up to this. */
const MOST_AT_ONCE = 8;

function bundlesFor({ db, caller }: Call, search: Search, after: Bundle | undefined, count: number): Promise<Bundle[]> {
  const { types = BULK_TYPES, attributionIds: ids, since, until, allOf, anyOf, from, to, descending } = search;
  let query = db
    .selectFrom('evidence_bundles')
    .select(BUNDLE_COLUMNS)
    .where('organisation_id', '=', caller.organisation_id)
    .where(sql<boolean>`types && ${types}::text[]`);
  if (after) query = query.where('first', descending ? '<' : '>', after.first);
  if (from !== undefined) query = query.where('first', '>', from - BUNDLE_SIZE);
  if (to !== undefined) query = query.where('first', '<', to);
  if (allOf.length > 0) query = query.where(sql<boolean>`tags @> ${allOf}::integer[]`);
  if (anyOf) query = query.where(sql<boolean>`tags && ${anyOf}::integer[]`);
  if (since) query = query.where('latest', '>=', since);
  if (until) query = query.where('earliest', '<', until);
  if (ids) {
    const keys = [...ids.map(recordKey), ...(types.includes(LINK) ? ids.map(linksKey) : [])];
    // A search for links alone is for those of known retrievals, whose own files it does not need.
    query = query.where(sql<boolean>`keys && ${types.includes(RETRIEVAL) ? keys : keys.slice(ids.length)}::bigint[]`);
  }
  // The large arrays are stored apart from their rows, so the planner is kept from reading each in turn.
  const byIndex = ids || anyOf || allOf.length > 0;
  return query
    .orderBy(byIndex ? sql`first + 0` : 'first', descending ? 'desc' : 'asc')
    .limit(count)
    .execute();
}

/** The test that `searchPostgres` makes in SQL. */
function matcher(search: Search): (record: StoredRecord) => boolean {
  const { types = BULK_TYPES, attributionIds, tags = [], since, until, from = 0, to = Infinity } = search;
  const [ids, files] = [attributionIds && new Set(attributionIds), search.files && new Set(search.files)];
  return ({ index, leaf: text }) => {
    if (index < from || index >= to) return false;
    const leaf = JSON.parse(text) as Leaf;
    const [time, own] = [new Date(leaf.time), tagsOf(leaf)];
    return (
      BULK_TYPES.includes(leaf.type) &&
      types.includes(leaf.type) &&
      (!ids || ids.has(leaf.id) || ids.has(`${leaf.attribution_id}`)) &&
      tags.every((tag) => own.includes(tag)) &&
      (!files || own.some((tag) => files.has(tag))) &&
      (!since || time >= since) &&
      (!until || time < until)
    );
  };
}

/** At least the first `limit` matches among the records that have left Postgres. It throws if it cannot read a file. */
export async function searchArchive(call: Call, search: Search): Promise<StoredRecord[]> {
  const { types, limit = Infinity } = search;
  if (types && !types.some((type) => BULK_TYPES.includes(type))) return [];
  const matches = matcher(search);
  const found: StoredRecord[] = [];
  let bundles: Bundle[] = [];
  for (let count = 1; found.length < limit; count = Math.min(count * 2, MOST_AT_ONCE)) {
    bundles = await bundlesFor(call, search, bundles.at(-1), count);
    const read = await Promise.all(bundles.map(async (bundle) => (await readBundle(call, bundle)).filter(matches)));
    found.push(...read.flat());
    if (bundles.length < count) break;
  }
  return found;
}

/** Those of the ids whose records are archived. It reads no file, so sealing never waits for the archive. */
export async function archivedAmong(db: Db, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const keys = ids.map(recordKey);
  const { rows } = await sql<{ key: string }>`
    select key::text from evidence_bundles, unnest(keys) as key
    where keys && ${keys}::bigint[] and key = any(${keys}::bigint[])`.execute(db);
  const archived = new Set(rows.map(({ key }) => key));
  return new Set(ids.filter((_, at) => archived.has(keys[at] as string)));
}
