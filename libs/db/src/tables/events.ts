import type { Classification } from '@keystone/contracts';
import type { Encrypted } from '@keystone/runtime';
import type { Generated } from 'kysely';
import type { CreatedAt, Json } from './columns.ts';

/** An event holds no names or text, so a deletion has nothing to erase here. */
export interface EventsTable {
  serial: Generated<number>;
  id: string;
  organisation_id: string;
  /**
   * The position is assigned after the commit. A serial is taken before it, so a reader following serials could miss an
   * event.
   */
  position: number | null;
  type: string;
  subject_id: string;
  space_id: string | null;
  classification: Classification | null;
  audience: string[] | null;
  /** Only someone on one of these reader lists receives it. */
  reader_list_ids: string[] | null;
  actor_id: string | null;
  request_id: string;
  data: Json<Record<string, unknown>>;
  created_at: CreatedAt;
}

export interface WebhooksTable {
  id: string;
  organisation_id: string;
  /** The URL is encrypted because receivers often put their token in it. */
  sealed_url: Encrypted;
  sealed_secret: Encrypted;
  /** The administrator who last set its URL, or took it over. */
  responsible_id: string | null;
  types: string[];
  enabled: Generated<boolean>;
  /** The position of the last event that was delivered or skipped. */
  position: number;
  failures: Generated<number>;
  error: string | null;
  next_attempt_at: CreatedAt;
  delivered_at: Date | null;
  created_at: CreatedAt;
}

export interface EventTables {
  events: EventsTable;
  event_feeds: { organisation_id: string; head: Generated<number>; pruned_through: Generated<number> };
  webhooks: WebhooksTable;
}
