import type { ColumnType, Kysely, SelectType } from 'kysely';
import type { ConnectionTables } from './tables/connections.ts';
import type { ContextAgentTables } from './tables/context-agent.ts';
import type { DeviceTables } from './tables/devices.ts';
import type { EmbeddingTables } from './tables/embeddings.ts';
import type { EventTables } from './tables/events.ts';
import type { EvidenceTables } from './tables/evidence.ts';
import type { GovernanceTables } from './tables/governance.ts';
import type { IdentityTables } from './tables/identity.ts';
import type { Db, Tables } from './tables/index.ts';
import type { IndexerTables } from './tables/indexer.ts';
import type { KeyTables } from './tables/keys.ts';
import type { LocalAccountTables } from './tables/local-accounts.ts';
import type { OAuthTables } from './tables/oauth.ts';
import type { ScimTables } from './tables/scim.ts';
import type { SsoTables } from './tables/sso.ts';
import type { WorkTables } from './tables/work.ts';

/** The tables that each service owns. Only its owner writes a table, or reads more of it than is published. */
export interface OwnedBy {
  identity: IdentityTables &
    LocalAccountTables &
    ScimTables &
    SsoTables &
    DeviceTables &
    KeyTables &
    OAuthTables &
    Pick<ConnectionTables, 'code_host_links'>;
  governance: GovernanceTables;
  'attribution-worker': EvidenceTables;
  indexer: IndexerTables & EmbeddingTables & Omit<ConnectionTables, 'code_host_links'>;
  retrieval: Record<never, never>;
  'context-agent': Omit<ContextAgentTables, 'mcp_streams'>;
  collaboration: EventTables & WorkTables;
  'mcp-gateway': Pick<ContextAgentTables, 'mcp_streams'>;
}

/** Columns of a table that can be selected, but not inserted or updated. */
type View<Name extends keyof Tables, Column extends keyof Tables[Name] = keyof Tables[Name]> = {
  [One in Column]: ColumnType<SelectType<Tables[Name][One]>, never, never>;
};

/** The columns that each owner publishes. Changing one of them affects the services that read it. */
interface Published {
  // By identity.
  organisations: View<'organisations', 'id' | 'name'>;
  users: View<'users', Exclude<keyof Tables['users'], 'password_hash'>>;
  groups: View<'groups'>;
  group_members: View<'group_members'>;
  service_accounts: View<'service_accounts', 'id' | 'organisation_id' | 'name'>;
  invitations: View<'invitations', 'id' | 'organisation_id' | 'email'>;
  code_host_links: View<'code_host_links', 'user_id' | 'organisation_id' | 'host' | 'host_user_id' | 'login'>;
  // By governance.
  spaces: View<'spaces', 'id' | 'organisation_id' | 'level' | 'name' | 'owner_id' | 'created_by' | 'created_by_key'>;
  grants: View<'grants', 'space_id' | 'principal_id' | 'role' | 'origin' | 'expires_at'>;
  dlp_policies: View<'dlp_policies', 'subject_id' | 'organisation_id' | 'space_id' | 'rules'>;
  // By the indexer. Retrieval reads the index straight from these tables.
  sources: View<'sources', Exclude<keyof Tables['sources'], `sealed_${string}` | `lease${string}`>>;
  source_files: View<'source_files'>;
  source_findings: View<'source_findings'>;
  snapshots: View<'snapshots'>;
  snapshot_segments: View<'snapshot_segments'>;
  snapshot_files: View<'snapshot_files'>;
  segments: View<'segments'>;
  segment_parts: View<'segment_parts'>;
  segment_files: View<'segment_files'>;
  contents: View<'contents'>;
  documents: View<'documents', Exclude<keyof Tables['documents'], 'body' | 'locators' | 'findings'>>;
  reader_lists: View<'reader_lists'>;
  embedding_progress: View<'embedding_progress'>;
  embedding_model: View<'embedding_model'>;
  // Identity runs the sign-in by which a person links a code-host account, so it needs that OAuth client.
  connections: View<
    'connections',
    Exclude<keyof Tables['connections'], 'sealed_credential' | 'sealed_webhook_secret' | `lease${string}`>
  >;
  connection_repositories: View<'connection_repositories'>;
  // By collaboration.
  work_records: View<'work_records'>;
  webhooks: View<'webhooks', 'id' | 'organisation_id' | 'sealed_url' | 'responsible_id'>;
  // By the attribution worker, so that identity can list what a leaver leaves behind.
  evidence_settings: View<'evidence_settings', 'organisation_id' | 'sealed_webhook_url' | 'responsible_id'>;
}

type Directory = 'organisations' | 'users' | 'groups' | 'group_members' | 'service_accounts';
type Index = 'sources' | 'source_files' | `snapshot${string}` | `segment${string}` | 'contents' | `embedding${string}`;

/** The published views that each service reads. */
interface ReadBy {
  identity: 'spaces' | 'grants' | 'connections' | 'webhooks' | 'evidence_settings';
  governance:
    | Directory
    | 'source_files'
    | 'documents'
    | 'reader_lists'
    | 'code_host_links'
    | 'connections'
    | 'connection_repositories'
    | 'sources'
    | 'source_findings';
  'attribution-worker':
    | Directory
    | 'invitations'
    | 'spaces'
    | 'sources'
    | 'source_files'
    | 'snapshot_files'
    | 'documents'
    | 'reader_lists'
    | 'work_records';
  indexer: Directory | 'spaces';
  retrieval: Index | 'documents' | 'reader_lists' | 'grants' | 'work_records';
  'context-agent': Directory | 'spaces' | 'embedding_model';
  collaboration: Directory | 'spaces' | 'dlp_policies' | 'sources' | 'source_files' | 'documents' | 'reader_lists';
  'mcp-gateway': never;
}

/** A connection pool or a transaction, as one service may use it. */
export type DbOf<Service extends keyof OwnedBy> = Kysely<
  OwnedBy[Service] & Pick<Published, Extract<keyof Published, ReadBy[Service]>>
>;

/** Any service's pool or transaction. A library takes this, since it does not know which service calls it. */
export type AnyDb = Pick<Db, 'executeQuery' | 'getExecutor'>;
