import type { CodeHostConnection, CodeHostKind, ConnectionContent, SkipReason } from '@keystone/contracts';
import type { Encrypted } from '@keystone/runtime';
import type { Generated } from 'kysely';
import type { CreatedAt } from './columns.ts';

export interface ConnectionsTable {
  id: string;
  organisation_id: string;
  kind: CodeHostKind;
  /** The host's web address, with no slash at the end. It never changes. */
  url: string;
  namespace: string;
  /** The host's immutable id of the organisation or group. */
  namespace_id: string;
  credential: CodeHostConnection['credential'];
  sealed_credential: Encrypted;
  /** The administrator who last gave it a credential, or took it over. */
  responsible_id: string | null;
  oauth_client_id: string | null;
  sealed_oauth_client_secret: Encrypted | null;
  sealed_webhook_secret: Encrypted | null;
  include: Generated<string[]>;
  exclude: Generated<string[]>;
  refs: Generated<string[]>;
  history: Generated<boolean>;
  content: Generated<ConnectionContent[]>;
  include_archived: Generated<boolean>;
  include_forks: Generated<boolean>;
  sync_permissions: Generated<boolean>;
  sync_interval_seconds: Generated<number>;
  permission_max_age_seconds: Generated<number>;
  status: Generated<CodeHostConnection['status']>;
  error: string | null;
  error_code: string | null;
  failures: Generated<number>;
  synced_at: Date | null;
  next_sync_at: Generated<Date>;
  lease: string | null;
  lease_until: Date | null;
  created_at: CreatedAt;
}

/** A repository's source is the one in its space that has its `connection_id`. */
export interface ConnectionRepositoriesTable {
  connection_id: string;
  host_repository_id: string;
  /** Its whole path on the host. */
  name: string;
  status: 'connected' | 'excluded' | 'gone' | 'removed';
  /** When it was last listed, anyone at all could read its code. */
  open: Generated<boolean>;
  space_id: string | null;
  /**
   * The source that the connection made. The id stays after that source is deleted, which is how a deletion is noticed.
   */
  made_source_id: string | null;
  /**
   * The host's ids of the accounts that may read the repository. They are stored so that a new link takes effect at
   * once.
   */
  readers: Generated<string[]>;
  readers_at: Date | null;
  error: string | null;
}

/** How far a connector has got with one kind of content in one space. Its id is the `origin` of those documents. */
export interface ConnectorStatesTable {
  id: string;
  organisation_id: string;
  connection_id: string;
  space_id: string;
  content: ConnectionContent;
  cursor: string | null;
  /** The version of the limits and DLP policy under which items were skipped. */
  read_with: string | null;
  documents: Generated<number>;
  skipped: Generated<number>;
  /** The reader lists whose accounts the host did not give. */
  undetermined: Generated<string[]>;
  error: string | null;
  tried_at: Date | null;
  /** The start of the last sync that checked every item. Reader lists expire from then. */
  checked_at: Generated<Date>;
  /** Set once the content is withdrawn. */
  purge_at: Date | null;
}

/** One document of an item. */
export interface ItemPart {
  part?: string;
  /** Those that it has beyond its item's. */
  audiences?: readonly string[];
  /** The name of its reader list. */
  list: string;
  skipped?: SkipReason;
}

export interface ConnectorItemsTable {
  state_id: string;
  key: string;
  public_id: string | null;
  version: string | null;
  audiences: string[];
  parts: ItemPart[];
  /** The reader lists of its stored parts, and the number of the others. */
  lists: string[];
  skipped: number;
}

export interface ConnectionTables {
  /** The indexer writes these four. */
  connector_states: ConnectorStatesTable;
  connector_items: ConnectorItemsTable;
  connections: ConnectionsTable;
  connection_repositories: ConnectionRepositoriesTable;
  /** Identity writes this. `host` is a connection's `url`, so one link serves every connection to that host. */
  code_host_links: {
    user_id: string;
    organisation_id: string;
    host: string;
    host_user_id: string;
    login: string | null;
    created_at: CreatedAt;
  };
}
