import type { Tables } from '@keystone/db';
import { newId } from '@keystone/runtime';
import { sql, type UpdateObject } from 'kysely';
import type { Context } from '../context.ts';
import { lacksRoom } from './room.ts';

export const SYNC_JOB = 'sync-source';
const DUE_BATCH = 200;

/** No sync holds the source, or the one that did has died. */
export const unleased = sql<boolean>`(lease is null or lease_until < now())`;
export const due = sql<boolean>`(next_sync_at <= now() and ${unleased})`;

const awaitsRoom = sql<boolean>`(status = 'failed' and error_code is not distinct from 'storage.full')`;

/** The columns that make a source due. If a sync is running, another follows it. */
export const SYNC_WANTED = {
  sync_requests: sql<number>`sync_requests + 1`,
  next_sync_at: sql<Date>`least(next_sync_at, now())`,
} satisfies UpdateObject<Tables, 'sources'>;

/** A killed job blocks its id for half a minute. The embedded database has one process, which need not wait for that. */
const THIS_START = newId();

export function jobId({ database }: Context, id: string): string {
  return database.embedded ? `${id}-${THIS_START}` : id;
}

export function wake(context: Context, sourceId: string): Promise<void> {
  return context.queue.send(SYNC_JOB, { source_id: sourceId }, { id: jobId(context, sourceId) });
}

/** `quietly` leaves the status alone, for a sync that nobody is waiting for. */
export async function requestSync(context: Context, sourceId: string, how: 'queued' | 'quietly'): Promise<void> {
  await context.db
    .updateTable('sources')
    .set({ ...SYNC_WANTED, status: how === 'queued' ? how : undefined })
    .where('id', '=', sourceId)
    .execute();
  await wake(context, sourceId);
}

/** Wakes scheduled syncs, retries, and every sync whose job or process was lost. */
export async function wakeDueSources(context: Context): Promise<void> {
  const sources = await context.db
    .selectFrom('sources')
    .select('id')
    .where(due)
    .$if(lacksRoom(context), (query) => query.where(sql<boolean>`not ${awaitsRoom}`))
    .orderBy('next_sync_at')
    .limit(DUE_BATCH)
    .execute();
  for (const { id } of sources) await wake(context, id);
}
