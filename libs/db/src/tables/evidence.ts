import type { Classification } from '@keystone/contracts';
import type { Encrypted } from '@keystone/runtime';
import type { Generated } from 'kysely';
import type { Json } from './columns.ts';

/** The head of one organisation's log. Workers lock this row, so only one seals the log at a time. */
export interface EvidenceLogsTable {
  organisation_id: string;
  size: Generated<number>;
  frontier: Generated<Buffer>;
  checkpoint: Generated<string>;
  sealed_signing_key: Encrypted;
}

/** `leaf` is the record. The other columns are derived from it, for proofs and searches. */
export interface EvidenceRecordsTable {
  organisation_id: string;
  index: number;
  id: string;
  type: string;
  time: Date;
  attribution_id: string | null;
  client: string | null;
  latency_ms: number | null;
  tokens_used: number | null;
  redactions: number | null;
  /** `<kind>:<id>` of each person, space, source, file and client that the record concerns. */
  tags: string[];
  /** The hash of the leaf, then of each complete subtree that ends with it. */
  hashes: Buffer;
  leaf: string;
}

export interface EvidenceTextsTable {
  organisation_id: string;
  index: number;
  name: string;
  value: Json<unknown>;
  salt: string;
  owners: string[];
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
  evidence_records: EvidenceRecordsTable;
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
