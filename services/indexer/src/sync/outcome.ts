import { type ChangeType, type KeystoneError, type Settings, systemCaller } from '@keystone/contracts';
import { fromNow, notify, type Tables } from '@keystone/db';
import { recordChange } from '@keystone/evidence';
import { repositoryKey } from '@keystone/remotes';
import { sql, type UpdateObject } from 'kysely';
import type { Context, Db } from '../context.ts';
import type { SourceRow } from '../indexer.ts';
import { collectRetired } from './collect.ts';
import { RELEASED, underLease } from './lease.ts';
import { lacksRoom } from './room.ts';
import { keepSnapshots, markLiveSegments, type RefSnapshot, saveSnapshots } from './snapshots.ts';

/** Carries the id of a source whose live segments changed. */
export const INDEX_CHANGED = 'index_changed';

const MAX_RETRY_SECONDS = 3600;
/** Spreads out sources that were added, or failed, together. */
const JITTER = 0.1;

/** The default ref as a sync found it. */
export interface DefaultSnapshot {
  commit: string | null;
  ref: string | null;
  builtWith: string;
  /** Absent when the live ones are known to be right. */
  segmentIds?: string[];
}

/** The other refs as a sync found them. */
export interface OtherSnapshots {
  builtWith: string | null;
  warning: string | null;
  snapshots: RefSnapshot[];
}

/** A sync that was asked for while this one ran keeps the source queued and due. */
function ended(source: SourceRow, status: 'ready' | 'failed', waitSeconds: number): UpdateObject<Tables, 'sources'> {
  const next = fromNow(waitSeconds * (1 + Math.random() * JITTER));
  return {
    ...RELEASED,
    progress: null,
    status: sql`case status when 'queued' then status else ${status} end`,
    next_sync_at: sql`case sync_requests when ${source.sync_requests} then ${next} else now() end`,
  };
}

function record(trx: Db, source: SourceRow, type: ChangeType, fields: Record<string, unknown>): Promise<void> {
  const { id: subject_id, space_id, classification } = source;
  return recordChange(trx, systemCaller(source.organisation_id), {
    type,
    subject_id,
    space_id,
    classification,
    fields,
  });
}

/** Makes the default ref's snapshot live, in one transaction. The sync ends with it, unless other refs are to follow. */
export async function publishDefault(
  { db, settings }: Context,
  source: SourceRow,
  { commit, ref, builtWith, segmentIds }: DefaultSnapshot,
  next: 'end' | 'other_refs',
): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await underLease(trx, source);
    // Refs from the old address must not be cited under the new one.
    const dropped = source.indexed_url !== source.url && (await keepSnapshots(trx, source.id, []));
    const flipped = (segmentIds !== undefined || dropped) && (await markLiveSegments(trx, source.id, segmentIds));
    const changed = flipped || dropped || commit !== source.commit || source.hidden || source.synced_at === null;
    await underLease(trx, source, {
      ...(next === 'end' && succeeded(source, settings)),
      commit,
      indexed_ref: ref,
      indexed_url: source.url,
      indexed_repo_url: source.repo_url,
      repo_key: repositoryKey(source.repo_url ?? '') ?? null,
      built_with: builtWith,
      synced_at: sql`now()`,
      index_version: sql`index_version + ${Number(changed)}`,
      error: null,
      error_code: null,
      failures: 0,
      stale_since: null,
      hidden: false,
      hidden_since: null,
    });
    if (next === 'end') await collectRetired(trx, source.id, settings);
    if (changed) await notify(trx, INDEX_CHANGED, source.id);
    if (changed || source.failures > 0) await record(trx, source, 'source.synced', { commit });
  });
}

/** Makes the other refs' snapshots live together, and ends the sync. */
export async function publishOthers(
  { db, settings }: Context,
  source: SourceRow,
  commit: string | null,
  others: OtherSnapshots,
): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await underLease(trx, source);
    if (await replaceOthers(trx, source, others))
      await record(trx, source, 'source.synced', { commit, refs: others.snapshots.length });
    await underLease(trx, source, { ...succeeded(source, settings), refs_warning: others.warning });
    await collectRetired(trx, source.id, settings);
  });
}

/** Makes rebuilt segments live without saying that the source is current. */
export async function republish(
  { db }: Context,
  source: SourceRow,
  { builtWith, segmentIds }: Pick<DefaultSnapshot, 'builtWith' | 'segmentIds'>,
  snapshots: RefSnapshot[],
): Promise<void> {
  await db.transaction().execute(async (trx) => {
    await underLease(trx, source, { built_with: builtWith, index_version: sql`index_version + 1` });
    if (await markLiveSegments(trx, source.id, segmentIds))
      await record(trx, source, 'source.rebuilt', { commit: source.commit });
    await replaceOthers(trx, source, { builtWith: null, snapshots });
    await notify(trx, INDEX_CHANGED, source.id);
  });
}

async function replaceOthers(
  trx: Db,
  source: SourceRow,
  { builtWith, snapshots }: Omit<OtherSnapshots, 'warning'>,
): Promise<boolean> {
  const changed = await saveSnapshots(trx, source.id, snapshots);
  await markLiveSegments(trx, source.id);
  await underLease(trx, source, { refs_built_with: builtWith, index_version: sql`index_version + ${Number(changed)}` });
  if (changed) await notify(trx, INDEX_CHANGED, source.id);
  return changed;
}

function succeeded(source: SourceRow, settings: Settings): UpdateObject<Tables, 'sources'> {
  return ended(source, 'ready', source.sync_interval_seconds ?? settings.syncIntervalSeconds);
}

/** The last good index goes on serving, marked stale, unless the host says that the repository is gone. */
export async function fail(context: Context, source: SourceRow, error: KeystoneError): Promise<void> {
  const { db, settings } = context;
  // Such a source is not woken until there is room, so it needs no other wait.
  const awaitsRoom = error.code === 'storage.full' && lacksRoom(context);
  const wait = awaitsRoom ? 0 : Math.min(MAX_RETRY_SECONDS, settings.syncRetrySeconds * 2 ** source.failures);
  const hide = error.code === 'source.gone' && source.synced_at !== null && !source.hidden;
  await db.transaction().execute(async (trx) => {
    await underLease(trx, source, {
      ...ended(source, 'failed', wait),
      error: error.message,
      error_code: error.code,
      failures: source.failures + 1,
      stale_since: source.synced_at && sql`coalesce(stale_since, now())`,
      ...(hide && { hidden: true, hidden_since: sql`now()`, index_version: sql`index_version + 1` }),
    });
    if (error.code !== source.error_code)
      await record(trx, source, 'source.failed', { code: error.code, hidden: hide || source.hidden });
  });
}
