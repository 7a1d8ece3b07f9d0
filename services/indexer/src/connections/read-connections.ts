import {
  type CodeHostConnection,
  codeHostCallbackPath,
  type ErrorCode,
  KeystoneError,
  type Output,
} from '@keystone/contracts';
import type { Tables } from '@keystone/db';
import { pageOfRows } from '@keystone/http';
import { type SelectQueryBuilder, sql } from 'kysely';
import { type ContentCounts, contentCounts, contentWarnings } from '../connectors/content-status.ts';
import type { Call, Handler } from '../context.ts';
import type { ConnectionRow } from './code-host.ts';
import { isRemoved } from './track-repositories.ts';

type Counted = ConnectionRow &
  Pick<CodeHostConnection, 'repositories' | 'repositories_failed' | 'repositories_lapsed'> & {
    content_counts: ContentCounts;
  };
type Repository = Output<'listConnectionRepositories'>['items'][number];

/** Of a repository `r`. A source keeps its error while it is tried again, so the answer does not flicker. */
const hasFailed = sql<boolean>`exists (
  select from sources own where own.space_id = r.space_id and own.connection_id = r.connection_id
    and own.error_code is not null and not (own.hidden and own.status <> 'failed'))`;

function selectConnections({ db, caller }: Call): SelectQueryBuilder<Tables, 'connections', Counted> {
  const count = sql`select count(*)::int from connection_repositories r
    where r.connection_id = connections.id and r.status = 'connected' and not ${isRemoved}`;
  const lapsed = sql`sync_permissions and readers_at + make_interval(secs => permission_max_age_seconds) <= now()`;
  return db
    .selectFrom('connections')
    .selectAll()
    .select([
      sql<number>`(${count})`.as('repositories'),
      sql<number>`(${count} and ${hasFailed})`.as('repositories_failed'),
      sql<number>`(${count} and ${lapsed})`.as('repositories_lapsed'),
      contentCounts.as('content_counts'),
    ])
    .where('organisation_id', '=', caller.organisation_id);
}

export function findConnection(call: Call, id: string): Promise<Counted> {
  return selectConnections(call)
    .where('id', '=', id)
    .executeTakeFirstOrThrow(() => new KeystoneError('connection.not_found'));
}

function warningOf(row: Counted): string {
  const { repositories, repositories_failed, repositories_lapsed, permission_max_age_seconds, error } = row;
  const failed = `${repositories_failed} of ${repositories} repositories cannot be synced.`;
  const lapsed = `Mirrored grants have lapsed in ${repositories_lapsed} of ${repositories} repositories`;
  const why = `permission sync has not succeeded for over ${permission_max_age_seconds} s. ${error ?? ''}`;
  const warnings = [
    repositories_failed > 0 && failed,
    repositories_lapsed > 0 && `${lapsed}: ${why}`,
    ...contentWarnings(row.content_counts),
  ];
  return warnings.filter(Boolean).join(' ').trim();
}

function present({ publicUrl }: Call, row: Counted): CodeHostConnection {
  return {
    id: row.id,
    kind: row.kind,
    url: row.url,
    namespace: row.namespace,
    credential: row.credential,
    status: row.status,
    ...(row.error && row.error_code && { error: row.error, error_code: row.error_code }),
    ...(warningOf(row) && { warning: warningOf(row) }),
    repositories: row.repositories,
    repositories_failed: row.repositories_failed,
    repositories_lapsed: row.repositories_lapsed,
    documents: row.content_counts.documents,
    documents_skipped: row.content_counts.skipped,
    has_webhook: row.sealed_webhook_secret !== null,
    include: row.include,
    exclude: row.exclude,
    refs: row.refs,
    history: row.history,
    content: row.content,
    include_archived: row.include_archived,
    include_forks: row.include_forks,
    sync_permissions: row.sync_permissions,
    sync_interval_seconds: row.sync_interval_seconds,
    permission_max_age_seconds: row.permission_max_age_seconds,
    oauth_client_id: row.oauth_client_id,
    redirect_uri: publicUrl() + codeHostCallbackPath(row.id),
    synced_at: row.synced_at?.toISOString() ?? null,
    next_sync_at: row.next_sync_at.toISOString(),
    created_at: row.created_at.toISOString(),
  };
}

export const getConnection: Handler<'getConnection'> = async (call, { connection_id }) =>
  present(call, await findConnection(call, connection_id));

export const listConnections: Handler<'listConnections'> = (call, paging) =>
  pageOfRows(selectConnections(call), paging, { by: ['created_at', 'id'] }, (row) => present(call, row));

/** Only the catalogue's advice: a source's own message may name a file, and an administrator need not read its space. */
export function syncFailure(code: ErrorCode): string {
  const failure =
    code === 'source.credential.refused'
      ? new KeystoneError(
          'connection.credential.refused',
          "The host does not let the connection's credential clone it.",
        )
      : new KeystoneError(code, 'Its sync failed.');
  return failure.message;
}

export const listConnectionRepositories: Handler<'listConnectionRepositories'> = async (call, input) => {
  const { id } = await findConnection(call, input.connection_id);
  const ofRepository = sql`from connector_states where space_id = r.space_id and purge_at is null`;
  const query = call.db
    .selectFrom('connection_repositories as r')
    .leftJoin('sources as s', (join) =>
      join.onRef('s.space_id', '=', 'r.space_id').onRef('s.connection_id', '=', 'r.connection_id'),
    )
    .select(['host_repository_id', 'name', 'r.space_id', 's.id as source_id', 'readers_at'])
    .select(sql<string | null>`coalesce(r.error, (select min(error) ${ofRepository}))`.as('error'))
    .select(sql<number>`(select coalesce(sum(documents), 0)::int ${ofRepository})`.as('documents'))
    .select(['s.status as source_status', 's.error_code', sql<number>`cardinality(readers)`.as('readers')])
    .select(
      sql<
        Repository['status']
      >`case when ${isRemoved} then 'removed' when r.status = 'connected' and ${hasFailed} then 'failed'
        else r.status end`.as('status'),
    )
    .where('r.connection_id', '=', id);
  const order = { by: ['name', 'host_repository_id'] };
  return pageOfRows(query, input, order, ({ readers_at, error, error_code, ...repository }) => {
    const said = repository.status === 'failed' ? syncFailure(error_code as ErrorCode) : error;
    return { ...repository, permissions_synced_at: readers_at?.toISOString() ?? null, ...(said && { error: said }) };
  });
};
