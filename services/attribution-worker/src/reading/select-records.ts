import { KeystoneError, type RecordFilters, recordTypesNamed } from '@keystone/contracts';
import type { Tables } from '@keystone/db';
import { LINK } from '@keystone/evidence/verify';
import { type SelectQueryBuilder, sql } from 'kysely';
import type { Call } from '../context.ts';
import { tag } from '../sealing/columns.ts';
import { selectFiles } from './files.ts';
import { matchesPath } from './path-match.ts';
import { Viewer } from './viewer.ts';

export type RecordQuery = SelectQueryBuilder<Tables, 'evidence_records', { index: number; leaf: string }>;

/** Only files that the caller may read are searched, since a match would confirm that a path exists. */
export async function fileIdsAt(call: Call, typed: string, { space_id, source_id }: RecordFilters): Promise<string[]> {
  const all = await selectFiles(call.db, call.caller.organisation_id)
    .where(matchesPath(typed))
    .where((where) => where.and({ space_id, source_id }))
    .execute();
  const viewer = await Viewer.of(call, all);
  return all.filter((file) => viewer.readsFile(file, file)).map(({ id }) => id);
}

export function withFiles(query: RecordQuery, fileIds: string[]): RecordQuery {
  const tags = fileIds.map((id) => tag('file', id));
  return query.where(tags.length > 0 ? sql<boolean>`tags && ${tags}::text[]` : sql<boolean>`false`);
}

/** The records of the caller's organisation that pass every filter. */
export async function selectRecords(call: Call, filters: RecordFilters): Promise<RecordQuery> {
  const { type, attribution_id, user_id, space_id, source_id, client, path, since, until } = filters;
  let query: RecordQuery = call.db
    .selectFrom('evidence_records')
    .select(['index', 'leaf'])
    .where('organisation_id', '=', call.caller.organisation_id);
  if (type) {
    const types = recordTypesNamed(type);
    // An empty list would read as "that never happened".
    if (types.length === 0) throw new KeystoneError('evidence.type.unknown');
    query = query.where('type', 'in', types);
  }
  if (attribution_id) {
    query = query.where(
      sql<boolean>`(id = ${attribution_id} or (type = ${sql.lit(LINK)} and attribution_id = ${attribution_id}))`,
    );
  }
  const wanted = { user: user_id, space: space_id, source: source_id, client };
  const tags = Object.entries(wanted).flatMap(([kind, id]) => (id ? tag(kind, id) : []));
  if (tags.length > 0) query = query.where(sql<boolean>`tags @> ${tags}::text[]`);
  if (since) query = query.where('time', '>=', new Date(since));
  if (until) query = query.where('time', '<', new Date(until));
  return path ? withFiles(query, await fileIdsAt(call, path, filters)) : query;
}
