import { purgeWithdrawnContent } from '../connectors/connector-state.ts';
import { listConnectionSkipped } from '../connectors/list-skipped.ts';
import type { IndexerContext } from '../indexer.ts';
import { RELEASED } from '../sync/lease.ts';
import {
  createConnection,
  deleteConnection,
  restoreConnectionRepository,
  syncConnection,
  takeOverConnection,
  updateConnection,
} from './change-connections.ts';
import { getConnection, listConnectionRepositories, listConnections } from './read-connections.ts';
import { runConnection } from './run-connection.ts';
import { CONNECTION_JOB, wakeDueConnections } from './schedule.ts';
import { createConnectionWebhook, deleteConnectionWebhook, receiveConnectionPush } from './webhooks.ts';

const DUE_SWEEP_MS = 2000;

export const connectionHandlers = {
  createConnection,
  listConnections,
  getConnection,
  updateConnection,
  deleteConnection,
  syncConnection,
  takeOverConnection,
  listConnectionRepositories,
  restoreConnectionRepository,
  listConnectionSkipped,
  createConnectionWebhook,
  deleteConnectionWebhook,
  receiveConnectionPush,
};

export async function startConnections(context: IndexerContext): Promise<void> {
  const { db, database, queue, settings } = context;
  // The embedded database has only this process, so any lease that it holds belongs to a process that died.
  if (database.embedded) await db.updateTable('connections').set(RELEASED).execute();
  queue.work<{ connection_id: string }>(CONNECTION_JOB, ({ connection_id }) => runConnection(context, connection_id), {
    concurrency: settings.syncConcurrency,
  });
  queue.sweep('due-connections', DUE_SWEEP_MS, () => wakeDueConnections(context));
  queue.sweep('withdrawn-content', DUE_SWEEP_MS, () => purgeWithdrawnContent(context));
}
