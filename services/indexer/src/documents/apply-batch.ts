// Adds, replaces and deletes documents by key. The batch route and every connector write through this.
import { isDeepStrictEqual } from 'node:util';
import { type Caller, KeystoneError, MAX_BATCH_DOCUMENTS, systemCaller } from '@keystone/contracts';
import { discardOriginals } from '@keystone/db';
import type { DlpPolicy } from '@keystone/dlp';
import { recordChanges } from '@keystone/evidence';
import { newId } from '@keystone/runtime';
import { sql } from 'kysely';
import type { Db } from '../context.ts';
import type { IndexerContext, SourceRow } from '../indexer.ts';
import { buildVersion, dlpPolicyOf } from '../sync/versions.ts';
import { changeBuiltInSource } from './built-in-source.ts';
import type { DocumentText } from './document-text.ts';
import { keyHash, redactLabels } from './keys.ts';
import {
  type BatchPlace,
  deleteReaderLists,
  listOf,
  type ReaderList,
  type Readers,
  saveLists,
} from './reader-lists.ts';
import { changeOf } from './record-change.ts';
import { type BatchDocument, type Outcome, type Skipped, scanBatch } from './scan-batch.ts';
import { type DocumentRow, type NewDocument, prepareChanges } from './write-document.ts';

export type { BatchDocument, BatchPlace, Readers };

export interface Batch {
  upsert?: readonly BatchDocument[];
  /** Keys. One that is not stored is passed over. */
  delete?: readonly string[];
  /** Gives stored documents other readers, without their text. */
  readers?: readonly { key: string; readers: Readers }[];
}

export interface BatchResult {
  upserted: number;
  unchanged: number;
  deleted: number;
  /** Only a connector's batch skips documents. Their older versions are deleted. */
  skipped: Skipped[];
}

interface Options {
  caller?: Caller;
  /** Runs in the transaction that stores the batch, even if nothing changed. */
  alongside?(trx: Db, result: BatchResult): Promise<void>;
}

interface Plan {
  writes: NewDocument[];
  relabels: NewDocument[];
  deletions: DocumentRow[];
  lists: ReaderList[];
  result: BatchResult;
}

/** A change to one of these rebuilds the document's segment. */
const INDEXED = [
  'key',
  'title',
  'body',
  'locators',
  'findings',
  'extension',
  'classification',
  'content_kind',
  'status',
  'dlp_version',
] as const;
const LABELS = ['url', 'state', 'reader_list_id', 'updated_at'] as const;

function differs(before: DocumentRow, after: NewDocument, columns: readonly (keyof NewDocument)[]): boolean {
  return columns.some((column) => after[column] !== undefined && !isDeepStrictEqual(before[column], after[column]));
}

function keysOf({ upsert = [], readers = [], delete: deleted = [] }: Batch): string[] {
  const keys = [...[...upsert, ...readers].map(({ key }) => key), ...new Set(deleted)];
  const firstAt = new Map<string, number>();
  for (const [at, key] of keys.entries()) {
    const first = firstAt.get(key);
    if (first !== undefined)
      throw new KeystoneError('request.invalid', `The key of upsert.${first} comes twice in the batch.`);
    firstAt.set(key, at);
  }
  return keys;
}

function rowOf(
  place: BatchPlace,
  policy: DlpPolicy,
  given: BatchDocument,
  text: DocumentText,
  before?: DocumentRow,
): Omit<NewDocument, 'created_by'> {
  const id = before?.id ?? newId();
  return {
    ...text,
    ...redactLabels({ id, key: given.key, url: given.url ?? null, state: given.state ?? null }, policy),
    id,
    kind: 'document',
    key_hash: keyHash(place, given.key),
    origin: place.origin ?? null,
    extension: given.extension ?? '.md',
    path: null,
    status: 'published',
    classification: given.classification ?? before?.classification ?? 'team',
    content_kind: given.kind ?? 'docs',
    updated_at: given.updated_at,
  };
}

function planBatch(
  place: BatchPlace,
  caller: Caller,
  policy: DlpPolicy,
  batch: Batch,
  outcomes: readonly Outcome[],
  stored: readonly DocumentRow[],
): Plan {
  const result: BatchResult = { upserted: 0, unchanged: 0, deleted: 0, skipped: [] };
  const plan: Plan = { writes: [], relabels: [], deletions: [], lists: [], result };
  const byHash = new Map(stored.map((row) => [row.key_hash, row]));
  const own = (key: string): DocumentRow | undefined => {
    const row = byHash.get(keyHash(place, key));
    return row?.origin === (place.origin ?? null) ? row : undefined;
  };
  function store(document: NewDocument, readers: Readers | undefined, before: DocumentRow | undefined): void {
    const list = readers && listOf(place, readers);
    const after = { ...document, reader_list_id: (readers ? list?.id : before?.reader_list_id) ?? null };
    if (!before || differs(before, after, INDEXED)) plan.writes.push(after);
    else if (differs(before, after, LABELS)) plan.relabels.push({ ...after, path: before.path });
    else return void result.unchanged++;
    if (list) plan.lists.push(list);
    result.upserted++;
  }

  const leaving = [...new Set(batch.delete)];
  for (const outcome of outcomes) {
    const { key, readers } = outcome.given;
    const before = own(key);
    if ('skipped' in outcome) {
      result.skipped.push(outcome.skipped);
      leaving.push(key);
    } else if (!before && byHash.has(keyHash(place, key))) {
      result.skipped.push({
        key,
        code: 'document.path_taken',
        detail: 'Another connector has a document with its key.',
      });
    } else {
      const created_by = before ? before.created_by : caller.id || null;
      store({ ...rowOf(place, policy, outcome.given, outcome.text, before), created_by }, readers, before);
    }
  }
  for (const { key, readers } of batch.readers ?? []) {
    const before = own(key);
    if (before) store(before, readers, before);
  }
  // A key that a later DLP policy redacted is found as it is stored, too.
  const named = new Set(batch.delete);
  const redacted = stored.filter(({ origin, key }) => origin === place.origin && key !== null && named.has(key));
  plan.deletions = [...new Set([...leaving.flatMap((key) => own(key) ?? []), ...redacted])];
  result.deleted = plan.deletions.length;
  return plan;
}

function loadStored(
  db: Db,
  source: SourceRow,
  place: BatchPlace,
  batch: Batch,
  keys: string[],
): Promise<DocumentRow[]> {
  const documents = db.selectFrom('documents').selectAll().where('source_id', '=', source.id);
  const marked = place.origin ? (batch.delete ?? []).filter((key) => key.includes('~')) : [];
  return documents
    .where(sql<boolean>`key_hash = any(${keys.map((key) => keyHash(place, key))}::text[])`)
    .$if(marked.length > 0, (query) => query.union(documents.where(sql<boolean>`key = any(${marked}::text[])`)))
    .execute();
}

/** Applies a batch whole or not at all. Its documents are retrievable when this resolves. */
export async function applyBatch(
  context: IndexerContext,
  place: BatchPlace,
  batch: Batch,
  { caller = systemCaller(place.organisation_id), alongside }: Options = {},
): Promise<BatchResult> {
  const keys = keysOf(batch);
  const policy = await dlpPolicyOf(context, place.organisation_id, place.space_id);
  const outcomes = await scanBatch(context, place, policy, batch.upsert ?? []);
  for (const [at, outcome] of outcomes.entries()) {
    if ('skipped' in outcome && !place.origin)
      throw new KeystoneError(
        outcome.skipped.code,
        `Nothing was stored, because of upsert.${at}. ${outcome.skipped.detail}`,
      );
  }
  return changeBuiltInSource(context, place, buildVersion(policy, context.settings), async (source) => {
    const stored = await loadStored(context.db, source, place, batch, keys);
    const { writes, relabels, deletions, lists, result } = planBatch(place, caller, policy, batch, outcomes, stored);
    const bytes = writes.reduce((sum, { body }) => sum + body.length, 0);
    if (writes.length > 0) context.storage.requireRoom('content', bytes);
    const prepared = await prepareChanges(context, source, {
      writes,
      relabels,
      deletions: deletions.map(({ id }) => id),
    });
    const earlier = new Map(stored.map((row) => [row.id, row]));
    return {
      ...prepared,
      async commit(trx) {
        await saveLists(trx, source.id, lists);
        await prepared.commit(trx);
        // Otherwise an admin could withhold a hidden text, push an empty one with other readers, and restore the original.
        if (!place.origin)
          await discardOriginals(
            trx,
            [...writes, ...relabels].flatMap(({ id }) => (earlier.has(id) ? id : [])),
          );
        await recordChanges(trx, caller, [
          ...deletions.map((row) => changeOf('deleted', place.space_id, row)),
          ...[...writes, ...relabels].map((row) => {
            const before = earlier.get(row.id);
            return changeOf(before ? 'updated' : 'created', place.space_id, row, before);
          }),
        ]);
        await alongside?.(trx, result);
        return result;
      },
    };
  });
}

/** The documents with a key that one origin has in a space. */
export function storedKeys(
  db: Db,
  { space_id, origin }: BatchPlace,
): Promise<{ id: string; key: string; updated_at: Date }[]> {
  return db
    .selectFrom('documents')
    .select(['id', 'key', 'updated_at'])
    .where('space_id', '=', space_id)
    .where('origin', 'is not distinct from', origin ?? null)
    .where('key', 'is not', null)
    .$narrowType<{ key: string }>()
    .execute();
}

/** Deletes all of a connector's documents and reader lists in a space. */
export async function deleteOrigin(context: IndexerContext, place: Required<BatchPlace>): Promise<void> {
  const keys = (await storedKeys(context.db, place)).map(({ key }) => key);
  for (let from = 0; from < keys.length; from += MAX_BATCH_DOCUMENTS)
    await applyBatch(context, place, { delete: keys.slice(from, from + MAX_BATCH_DOCUMENTS) });
  await deleteReaderLists(context.db, place);
}
