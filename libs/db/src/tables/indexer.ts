import type { Classification, DocumentKind } from '@keystone/contracts';
import type { Encrypted } from '@keystone/runtime';
import type { ColumnType, Generated } from 'kysely';
import type { CreatedAt, Json } from './columns.ts';

type JsonList<Item> = ColumnType<Item[], string | undefined, string>;

/** From `line` on, the text is on this page, under this heading or in this cell. */
export interface Locator {
  line: number;
  label: string;
}

interface StoredFinding {
  kind: string;
  line: number;
  fingerprint: string;
}

export interface SyncProgress {
  phase: 'fetching' | 'indexing';
  /** By classification, so that each caller is told only of what they may read. */
  files: Partial<Record<Classification, { done: number; total: number }>>;
}

export interface SourcesTable {
  id: string;
  organisation_id: string;
  space_id: string;
  /** A space has at most one `documents` source, made with its first document, upload or entry. */
  kind: 'git' | 'folder' | 'documents';
  /** Never holds a credential. */
  url: string | null;
  repo_url: string | null;
  /** The repository that passages cite. After a change of address it follows `repo_url` only once a sync succeeds. */
  repo_key: string | null;
  ref: string | null;
  /** Names and globs of the branches and tags to index beside `ref`. */
  refs: JsonList<string>;
  history: Generated<boolean>;
  /** The address that the live segments came from, and its `repo_url` at the time. */
  indexed_url: string | null;
  indexed_repo_url: string | null;
  /** The name of the branch or tag that `commit` came from. */
  indexed_ref: string | null;
  /** Of its text that is not Unicode. Null if that is guessed for each file. */
  encoding: string | null;
  include: JsonList<string>;
  exclude: JsonList<string>;
  classification: Generated<Classification>;
  classification_rules: JsonList<{ pattern: string; classification: Classification }>;
  sync_interval_seconds: number | null;
  /** The code-host connection that made the source and supplies its credential. */
  connection_id: string | null;
  sealed_credential: Encrypted | null;
  public_key: string | null;
  host_keys: string | null;
  use_server_credentials: Generated<boolean>;
  sealed_webhook_secret: Encrypted | null;
  status: Generated<'queued' | 'indexing' | 'ready' | 'failed'>;
  progress: Json<SyncProgress> | null;
  commit: string | null;
  synced_at: Date | null;
  error: string | null;
  error_code: string | null;
  /** In a row, which sets the back-off. */
  failures: Generated<number>;
  stale_since: Date | null;
  /** Its host says that the repository is gone, so nothing of it may be served. */
  hidden: Generated<boolean>;
  hidden_since: Date | null;
  /** Changes in the transaction that changes the live segments or the commit. */
  index_version: Generated<number>;
  /** A trigger changes it whenever a live segment of the source is added, changed or removed. */
  segments_version: Generated<string>;
  /** Changes in the transaction that changes any of its reader lists. */
  lists_version: Generated<number>;
  /** The versions of the index format and DLP policy behind the live segments. */
  built_with: string | null;
  /** A digest of all that the other refs' snapshots were made from. */
  refs_built_with: string | null;
  /** Says which refs were asked for and are not indexed. */
  refs_warning: string | null;
  /** Tells a sync that ends whether another was asked for meanwhile. */
  sync_requests: Generated<number>;
  next_sync_at: Date | null;
  /** Only the sync that holds the lease may write the source's index. */
  lease: string | null;
  lease_until: Date | null;
  created_at: CreatedAt;
}

/** A segment is staged (not live, never retired), then live, then retired, then collected. */
export interface SegmentsTable {
  id: string;
  source_id: string;
  classification: Classification;
  /** The kind of all its documents. Null for `docs`, and for the files of a repository or folder. */
  content_kind: Exclude<DocumentKind, 'docs'> | null;
  /** 0 while none of its files has a reader list. It rises whenever one is given another. */
  readers_version: Generated<number>;
  /** The `words` part. The others are in `segment_parts`. */
  data: Uint8Array;
  /** The snapshot of some ref lists it. */
  live: Generated<boolean>;
  /** Only refs other than the default list it. */
  pooled: Generated<boolean>;
  /** The `INDEX_FORMAT` of `data`. */
  format: number;
  /** The `PARTS_VERSION` that it was built with. Null in a segment of release 0.1.0, which has only `words`. */
  parts_version: string | null;
  /** The DLP policy that all its files were scanned under, or null if they differ. */
  dlp_version: string | null;
  /** Of everything that it was built from. A sync that plans the same one keeps this segment. */
  fingerprint: string | null;
  /** About its text's size in bytes. */
  weight: number;
  files_indexed: number;
  files_skipped: number;
  retired_at: Date | null;
}

interface FileColumns {
  segment_id: string;
  source_id: string;
  path: string;
  status: 'indexed' | 'skipped';
  reason: string | null;
  detail: string | null;
  /** A skipped file has text too if grep searches it. */
  content_id: string | null;
  dlp_version: string;
}

/** Null for a file that was not read as text. */
interface EncodingColumns {
  encoding: string | null;
  encoding_guessed: boolean | null;
}

export interface SegmentFilesTable extends FileColumns, EncodingColumns {
  /** Changes whenever the file must be read again. */
  stamp: string;
  /** Its place in the segment's parts and masks. Null in a segment of release 0.1.0. */
  number: number | null;
  /** Its document's, kept here so that a text and its readers are always of the same version. */
  reader_list_id: string | null;
  findings: Json<StoredFinding[]> | null;
}

export interface DocumentsTable {
  id: string;
  source_id: string;
  space_id: string;
  /** An `entry` is another service's text, and is not listed as a document. */
  kind: 'document' | 'upload' | 'entry';
  title: string;
  extension: string;
  /** Where it is in the built-in source. A draft is nowhere. */
  path: string | null;
  body: string;
  locators: Json<Locator[]> | null;
  classification: Classification;
  status: 'draft' | 'published' | 'withheld';
  findings: Json<StoredFinding[]> | null;
  dlp_version: string;
  /** Its id in the system that it came from, after DLP. */
  key: string | null;
  /** Of the key as it was given, by which the next batch finds the document. */
  key_hash: string | null;
  /** The connector that keeps it. Nothing else may change it. */
  origin: string | null;
  url: string | null;
  content_kind: Generated<DocumentKind>;
  state: string | null;
  /** Null if everyone who reads the space reads it. A list that has no row lets nobody read. */
  reader_list_id: string | null;
  created_by: string | null;
  created_at: CreatedAt;
  updated_at: CreatedAt;
}

/** Documents with the same readers share a list. Only a connector's list ever changes. */
interface ReaderListsTable {
  id: string;
  source_id: string;
  origin: string | null;
  /** Ids of people, groups and service accounts, or in a connector's list, `<host> <account id>` or `space`. */
  members: string[];
  /** From then on, nobody reads by it. */
  expires_at: Date | null;
}

/** A source at a ref other than its default. The default's snapshot is the source's row and its unpooled live segments. */
interface SnapshotsTable {
  source_id: string;
  /** The name that callers use, such as `v2.0`. */
  ref: string;
  /** Such as `refs/tags/v2.0`. */
  full_ref: string;
  commit: string;
}

interface SnapshotSegmentsTable {
  source_id: string;
  ref: string;
  segment_id: string;
  /** A byte for each file number, 1 where the ref has the file. Null if it has them all. */
  visible: Uint8Array | null;
}

export interface IndexerTables {
  sources: SourcesTable;
  /** Large sources that are deleted, and whose segments, text or documents are still being purged. */
  deleted_sources: { source_id: string; deleted_at: CreatedAt };
  segments: SegmentsTable;
  segment_parts: { segment_id: string; name: string; data: Uint8Array };
  segment_files: SegmentFilesTable;
  snapshots: SnapshotsTable;
  snapshot_segments: SnapshotSegmentsTable;
  /** A view: the files of each ref other than the default. */
  snapshot_files: FileColumns & { ref: string; classification: Classification };
  /** A view: the files of the default ref. */
  source_files: FileColumns & EncodingColumns & { classification: Classification; reader_list_id: string | null };
  /** A view: what DLP found in the files of the default ref. */
  source_findings: StoredFinding & {
    source_id: string;
    path: string;
    classification: Classification;
    reader_list_id: string | null;
  };
  contents: { source_id: string; id: string; text: string; locators: Json<Locator[]> | null };
  documents: DocumentsTable;
  reader_lists: ReaderListsTable;
}
