import type { Classification } from '@keystone/contracts';
import type { Encrypted } from '@keystone/runtime';
import type { Generated } from 'kysely';
import type { Json } from './columns.ts';

/** The head of one organisation's log. Workers lock this row, so only one seals the log at a time. */
export interface EvidenceLogsTable {
  organisation_id: string;
  /** The large tables name the log by this, which is shorter. */
  number: Generated<number>;
  /** Retention has erased the queries of the records before this index. */
  queries_before: Generated<number>;
  size: Generated<number>;
  frontier: Generated<Buffer>;
  checkpoint: Generated<string>;
  sealed_signing_key: Encrypted;
}

/** A record is in `packed` or in `leaf`. The other columns are derived from it, for proofs and searches. */
export interface EvidenceRecordsTable {
  log: number;
  index: number;
  id: string;
  type: string;
  time: Date;
  /** Of a link. */
  attribution_id: string | null;
  /** The terms `<kind>:<id>` of each person, space, source, file and client that the record concerns. */
  tags: number[];
  /** The hash of the leaf, then of each complete subtree that ends with it. */
  hashes: Buffer;
  packed: Buffer | null;
  leaf: string | null;
}

/** Erasable text. It stays here when its record is archived, so that erasing it never depends on the archive. */
export interface EvidenceTextsTable {
  log: number;
  index: number;
  /** The record's. */
  time: Date;
  name: string;
  value: Json<unknown>;
  salt: Buffer;
  /** Terms. */
  owners: number[];
}

/** A file in the archive. `earliest` and the columns after it describe the records that only the file holds. */
export interface EvidenceBundlesTable {
  organisation_id: string;
  /** The index of its first record. */
  first: number;
  /** Its length, uncompressed. */
  bytes: number;
  /** Those of its last record, which include the root of the bundle. */
  hashes: Buffer;
  earliest: Date | null;
  latest: Date | null;
  types: string[];
  tags: number[];
  /** 64-bit hashes of the ids by which a record is looked up, in decimal. */
  keys: string[];
}

/**
 * A released file. Its records share this row, so erasing a source takes time for each file and not for each retrieval.
 */
export interface EvidenceFilesTable {
  /** The commitment to `path`. */
  id: string;
  organisation_id: string;
  space_id: string;
  source_id: string;
  document_id: string | null;
  classification: Classification;
  path: string;
  salt: string;
}

/** Sums of the log's records. They stay when the records are archived. */
export interface UsageCountsTable {
  organisation_id: string;
  dimension: 'all' | 'client' | 'tool' | 'latency' | 'person' | 'source';
  /** A UTC day. People and sources are many, so they are counted by week, on its Monday. */
  day: string;
  /** The client's or tool's name, the latency in milliseconds, or an id. It is empty for `all` and an unnamed client. */
  key: string;
  retrievals: number;
  empty: number;
  /** This and `denials` are counted only for `all`. */
  linked: number;
  tokens: number;
  redactions: number;
  denials: number;
}

export interface EvidenceTables {
  usage_counts: UsageCountsTable;
  evidence_outbox: {
    id: string;
    organisation_id: string;
    position: Generated<number>;
    body: string;
    /** For each passage, the document that had its path then. */
    document_ids: (string | null)[] | null;
  };
  evidence_logs: EvidenceLogsTable;
  /** `index` is the record that names the key. */
  evidence_keys: { organisation_id: string; index: number; verifier_key: string; handover: string | null };
  /** Text that many records repeat, and refer to by its number. None of it is erasable, and it never changes. */
  evidence_terms: { number: Generated<number>; log: number; term: string };
  evidence_records: EvidenceRecordsTable;
  /** The first `size` records of the log are in the archive. `error` says why the last attempt to use it failed. */
  evidence_archives: { organisation_id: string; size: Generated<number>; error: string | null };
  evidence_bundles: EvidenceBundlesTable;
  evidence_texts: EvidenceTextsTable;
  evidence_files: EvidenceFilesTable;
  /** The sources that released files whose paths have been erased, and when the last was. */
  evidence_erased_places: { organisation_id: string; space_id: string; source_id: string; erased_at: Generated<Date> };
  /** Deleted owners are remembered, so that a request which was in flight during the deletion leaves no text behind. */
  evidence_deleted_owners: { organisation_id: string; owner: string };
  evidence_settings: {
    organisation_id: string;
    query_retention_days: number | null;
    sealed_webhook_url: Encrypted | null;
    /** The administrator who last set that URL, or took the webhook over. */
    responsible_id: string | null;
    /** The size of the last checkpoint that the webhook accepted. */
    webhook_size: number | null;
    webhook_error: string | null;
  };
}
