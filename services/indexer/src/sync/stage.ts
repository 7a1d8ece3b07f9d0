import { realpath } from 'node:fs/promises';
import { KeystoneError } from '@keystone/contracts';
import type { SyncProgress } from '@keystone/db';
import type { DlpPolicy } from '@keystone/dlp';
import { sql } from 'kysely';
import { type PlannedFile, type PlannedSegment, readLimits, type ScannedFile, type Tree } from '../files/file.ts';
import type { Plan, PlanRequest } from '../files/plan.ts';
import type { Ref } from '../git/refs.ts';
import type { IndexerContext, SourceRow } from '../indexer.ts';
import { underLease } from './lease.ts';
import { due } from './request-sync.ts';
import { insertSegment, selectScannedFiles } from './segments.ts';
import { readVersion } from './versions.ts';

export interface Sync {
  source: SourceRow;
  policy: DlpPolicy;
  signal: AbortSignal;
}

export type StagedSegment = Pick<PlannedSegment, 'holders'> & { id: string };

/** Thrown when a sync has had its turn and other sources are waiting. The next sync continues from what was staged. */
export class GaveWay extends Error {}

/** Listing takes seconds. Only an ignore pattern that backtracks without end, or a hung disk, reaches this. */
const PLAN_MS = 300_000;
const REF_PLAN_MS = 30_000;

/**
 * Makes the segments that a tree needs, or that other refs need beside it, and the source lacks. Each is saved as it is
 * made, so a later sync resumes.
 */
export async function stage(
  context: IndexerContext,
  sync: Sync,
  tree: Tree,
  refs?: Ref[],
): Promise<Omit<Plan, 'segments'> & { segments: StagedSegment[] }> {
  const { db, settings, syncThreads } = context;
  const { source, policy, signal } = sync;
  const existing = await db
    .selectFrom('segments')
    .select(['id', 'fingerprint', 'live'])
    .where('source_id', '=', source.id)
    .orderBy('live')
    .execute();
  const ids = new Map(existing.flatMap(({ id, fingerprint }) => (fingerprint ? [[fingerprint, id]] : [])));
  const plan = await planOf(context, sync, { tree, refs, existing: [...ids.keys()] });

  const waiting = plan.segments.filter(({ files }) => files !== undefined);
  const report = (): { progress: string } => ({ progress: JSON.stringify(progressOf(plan.segments, ids)) });
  if (waiting.length > 0) await underLease(db, source, report());

  async function build(next: PlannedSegment): Promise<void> {
    const planned: PlannedFile[] = JSON.parse(next.files ?? '[]');
    next.files = undefined;
    const stored = existing.length > 0 ? await storedAmong(context, source, planned) : [];
    const known = new Set(stored.map(({ stamp }) => stamp));
    const files = planned.filter(({ stamp }) => !known.has(stamp));
    const reading = { policy, limits: readLimits(settings), encoding: source.encoding };
    const built = await syncThreads.run('readAndIndex', { tree, files, stored, ...reading });
    // A segment with no fingerprint is rebuilt by the next sync, which retries the files that could not be read.
    const settled = built.files.every(
      ({ reason, stamp }) => reason !== 'unreadable' || planned.some((file) => file.stamp === stamp && file.skip),
    );
    const segment = {
      ...built,
      classification: next.classification,
      weight: next.weight,
      fingerprint: settled ? next.fingerprint : null,
    };
    context.storage.requireRoom('content');
    await db.transaction().execute(async (trx) => {
      await underLease(trx, source);
      ids.set(next.fingerprint, await insertSegment(trx, source.id, segment, false));
      await underLease(trx, source, report());
    });
  }

  const turnEnds = Date.now() + settings.syncTurnSeconds * 1000;
  async function lane(): Promise<void> {
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      signal.throwIfAborted();
      await build(next).catch((error) => {
        waiting.length = 0;
        throw error;
      });
      if (Date.now() > turnEnds && (await db.selectFrom('sources').select('id').where(due).limit(1).executeTakeFirst()))
        return;
    }
  }
  // One more than the threads, so that they work while a segment is written. No more segments than this are in memory.
  for (const ended of await Promise.allSettled(Array.from({ length: syncThreads.size + 1 }, lane))) {
    if (ended.status === 'rejected') throw ended.reason;
  }
  if (waiting.length > 0) throw new GaveWay();
  const segments = plan.segments.map(({ fingerprint, holders }) => ({ id: ids.get(fingerprint) as string, holders }));
  return { ...plan, segments };
}

async function planOf(
  { settings, vault, syncThreads }: IndexerContext,
  { source, policy }: Sync,
  wanted: Pick<PlanRequest, 'tree' | 'refs' | 'existing'>,
): Promise<Plan> {
  const { include, exclude, classification, classification_rules: rules } = source;
  const request = {
    ...wanted,
    include,
    exclude,
    classification,
    rules,
    encoding: source.encoding,
    limits: readLimits(settings),
    maxFiles: settings.maxSourceFiles,
    segmentBytes: settings.segmentBytes,
    dataDir: await realpath(settings.dataDir),
    readVersion: readVersion(policy, settings),
    key: vault.key('file-stamps'),
  };
  const deadline = AbortSignal.timeout(PLAN_MS + REF_PLAN_MS * (wanted.refs?.length ?? 0));
  return syncThreads.run('plan', request, { signal: deadline }).catch((error) => {
    throw deadline.aborted
      ? new KeystoneError('source.sync.failed', 'Listing the files did not end. Check the ignore patterns.')
      : error;
  });
}

function storedAmong({ db }: IndexerContext, source: SourceRow, files: PlannedFile[]): Promise<ScannedFile[]> {
  return selectScannedFiles(db)
    .distinctOn('stamp')
    .where('source_id', '=', source.id)
    .where(sql<boolean>`stamp = any(${files.map(({ stamp }) => stamp)}::text[])`)
    .where('reason', 'is distinct from', 'unreadable')
    .execute();
}

function progressOf(segments: PlannedSegment[], made: ReadonlyMap<string, string>): SyncProgress {
  const files: SyncProgress['files'] = {};
  for (const { classification, fingerprint, fileCount } of segments) {
    const { done, total } = files[classification] ?? { done: 0, total: 0 };
    files[classification] = { done: done + (made.has(fingerprint) ? fileCount : 0), total: total + fileCount };
  }
  return { phase: 'indexing', files };
}
