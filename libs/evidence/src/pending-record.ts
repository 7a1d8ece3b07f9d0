import type { Caller, Classification, RecordType } from '@keystone/contracts';
import { newId } from '@keystone/runtime';
import type { Expression } from 'kysely';
import type { Facts, LeafPassage } from './verify/leaf.ts';

/**
 * A notification on this channel names an organisation with text to erase, so the worker need not wait for its sweep.
 */
export const ERASURE_CHANNEL = 'evidence_erasure';

export interface Entry {
  type: RecordType;
  /** Defaults to a new id. A second record with the same id is dropped, which makes a retry safe. */
  id?: string;
  /** Defaults to the caller's. */
  organisation_id?: string;
  /** Only those who may read this space see the record's erasable text. */
  space_id?: string;
  subject_id?: string;
  /** Of the content that the record is about, which limits who sees its erasable text. */
  classification?: Classification;
  /**
   * Ids, roles and counts, which stay in the log for ever. If there is a `user_id`, `owner_id`, `requester_id` or
   * `source_id`, deleting that person or source also erases the record's erasable text.
   */
  fields?: Record<string, unknown>;
  /** Names, emails, paths and other text. The log holds only a salted commitment, so that it can be erased. */
  erasable?: Record<string, unknown>;
}

export interface PendingPassage extends Omit<LeafPassage, 'file_id' | 'text_commitment'> {
  path: string;
  text_sha256: string;
}

/** A record that waits in the outbox. */
export interface PendingRecord {
  facts: Facts;
  erasable?: Record<string, unknown>;
  passages?: PendingPassage[];
}

function whoActed(caller: Caller): Record<string, unknown> {
  const { credential, credential_id } = caller;
  return {
    actor_kind: caller.kind,
    actor_id: caller.id || undefined,
    credential,
    credential_id,
    client: caller.client,
    client_id: caller.client_id,
    device_id: credential === 'device' ? credential_id : undefined,
    key_id: credential === 'key' ? credential_id : undefined,
    key_creator_id: caller.key?.creator_id,
    http_request_id: caller.request_id,
  };
}

const SET_BY_SEALING = new Set(['index', 'commitments', 'passages']);

export function pendingRecord(caller: Caller, entry: Entry): PendingRecord {
  const { type, space_id, subject_id, classification, fields = {}, erasable } = entry;
  const facts: Facts = {
    id: entry.id ?? newId(),
    type,
    time: new Date().toISOString(),
    organisation_id: entry.organisation_id ?? caller.organisation_id,
    space_id,
    subject_id,
    classification,
    ...whoActed(caller),
  };
  // A record is a flat object, so a field must not be able to overwrite who acted, or when.
  for (const [name, value] of Object.entries(fields)) {
    const taken = SET_BY_SEALING.has(name) || (facts[name] !== undefined && facts[name] !== value);
    facts[taken ? `subject_${name}` : name] = value;
  }
  return { facts, erasable };
}

export interface OutboxRow {
  id: string;
  organisation_id: string;
  body: string;
  document_ids?: Expression<(string | null)[]>;
}

/** Matches the JSON escapes of a NUL, which Postgres refuses, and of a lone surrogate, which RFC 8785 refuses. */
const UNSEALABLE = /\\\\|\\u(?:0000|d[89a-f]..)/g;

type Place = Pick<PendingPassage, 'space_id' | 'source_id' | 'commit' | 'classification'>;
type Released = [place: number, path: string, start: number, end: number, redactions: number, sha256: string];

/** The passages of an answer mostly share their place, so a body gives each place once. 0.1.0 wrote `passages`. */
interface Body extends PendingRecord {
  places?: Place[];
  released?: Released[];
}

function bodyOf({ facts, erasable, passages }: PendingRecord): Body {
  if (!passages) return { facts, erasable };
  const places: Place[] = [];
  const numbers = new Map<string, number>();
  const released = passages.map((passage): Released => {
    const { space_id, source_id, commit, classification } = passage;
    const key = `${space_id} ${source_id} ${commit} ${classification}`;
    const place = numbers.get(key) ?? places.push({ space_id, source_id, commit, classification }) - 1;
    numbers.set(key, place);
    return [place, passage.path, passage.start_line, passage.end_line, passage.redactions, passage.text_sha256];
  });
  return { facts, erasable, places, released };
}

export function outboxRow(record: PendingRecord): OutboxRow {
  const { id, organisation_id } = record.facts;
  const body = JSON.stringify(bodyOf(record)).replace(UNSEALABLE, (found) => (found === '\\\\' ? found : '\uFFFD'));
  return { id, organisation_id, body };
}

/** The record in a row of the outbox. */
export function readOutboxRow(row: { body: string; document_ids: (string | null)[] | null }): PendingRecord {
  const { facts, erasable, places = [], released, passages: written } = JSON.parse(row.body) as Body;
  const passages =
    released?.map(([place, path, start_line, end_line, redactions, text_sha256]): PendingPassage => {
      const { space_id, source_id, commit, classification } = places[place] as Place;
      return { space_id, source_id, commit, classification, path, start_line, end_line, redactions, text_sha256 };
    }) ?? written;
  for (const [at, passage] of (passages ?? []).entries()) passage.document_id = row.document_ids?.[at] ?? undefined;
  return { facts, erasable, passages };
}
