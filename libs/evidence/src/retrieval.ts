import type { Caller, Classification, ExploringRoute } from '@keystone/contracts';
import type { AnyDb } from '@keystone/db';
import { sha256 } from '@keystone/runtime';
import { sql } from 'kysely';
import { groupCommit } from './group-commit.ts';
import { insertRows } from './outbox.ts';
import { type OutboxRow, outboxRow, type PendingPassage, pendingRecord } from './pending-record.ts';
import { RETRIEVAL } from './verify/leaf.ts';

export interface ReleasedPassage {
  space_id: string;
  source_id: string;
  path: string;
  /** Both are 0 where only the name of a file or folder was released. */
  start_line: number;
  end_line: number;
  commit?: string | null;
  classification: Classification;
  text: string;
  redactions: number;
}

export interface Retrieval {
  id: string;
  /** The selected space. Its admins may link the attribution too. */
  space_id?: string | null;
  /** Every space that was searched. */
  space_ids: readonly string[];
  kind: 'retrieve' | 'read' | ExploringRoute;
  /** The question, pattern or name, already redacted. A `read` has none: its passages name the file. */
  query?: string;
  /** Set where a repository was read at another ref than its default. */
  ref?: { name: string; source_id: string };
  /** How many items an exploring route released. */
  items?: number;
  token_budget: number;
  tokens_used: number;
  latency_ms: number;
  policy_revision: string;
  passages: readonly ReleasedPassage[];
}

const writers = new WeakMap<AnyDb, (row: OutboxRow) => Promise<void>>();

function writerFor(db: AnyDb): (row: OutboxRow) => Promise<void> {
  const writer = writers.get(db) ?? groupCommit((rows: OutboxRow[]) => insertRows(db, rows));
  writers.set(db, writer);
  return writer;
}

function pendingPassage(passage: ReleasedPassage): PendingPassage {
  const { space_id, source_id, path, start_line, end_line, classification, redactions } = passage;
  const [commit, text_sha256] = [passage.commit ?? null, sha256(passage.text)];
  return { space_id, source_id, path, start_line, end_line, commit, classification, redactions, text_sha256 };
}

/** The INSERT itself looks the ids up, because a document can be renamed before its record is sealed. */
function documentIds(passages: readonly ReleasedPassage[]): OutboxRow['document_ids'] {
  if (passages.every(({ commit }) => commit)) return undefined;
  return sql`array(
    select (select id from documents d where d.source_id = p.source_id and d.path = p.path)
    from unnest(${passages.map(({ source_id }) => source_id)}::text[], ${passages.map(({ path }) => path)}::text[])
      with ordinality as p (source_id, path, position)
    order by position)`;
}

/**
 * The record is durable once this resolves. Pass the pool, never a transaction: concurrent retrievals share a commit.
 */
export async function recordRetrieval(db: AnyDb, caller: Caller, retrieval: Retrieval): Promise<void> {
  const { id, kind, space_ids, token_budget, tokens_used, latency_ms, policy_revision, passages } = retrieval;
  const { query, ref, items } = retrieval;
  const figures = { token_budget, tokens_used, latency_ms, items };
  const redactions = passages.reduce((sum, passage) => sum + passage.redactions, 0);
  const record = pendingRecord(caller, {
    type: RETRIEVAL,
    id,
    space_id: retrieval.space_id ?? undefined,
    fields: { attribution_id: id, kind, space_ids, ...figures, policy_revision, redactions, source_id: ref?.source_id },
    erasable: { query, ref: ref?.name },
  });
  const row = outboxRow({ ...record, passages: passages.map(pendingPassage) });
  await writerFor(db)({ ...row, document_ids: documentIds(passages) });
}
