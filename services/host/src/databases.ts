import type { Settings } from '@keystone/contracts';
import { type Database, type DatabaseOptions, migrate, openDatabase } from '@keystone/db';
import type { RedisAddress } from '@keystone/queue';
import { trustedAuthorities } from '@keystone/remotes';

type OnError = (error: Error) => void;

const CONTROL = { poolSize: 2, timeoutMs: 5000 };

export function databaseOf(settings: Settings): Pick<DatabaseOptions, 'url' | 'dataDir' | 'authorities'> {
  return { url: settings.databaseUrl, dataDir: settings.dataDir, authorities: trustedAuthorities(settings) };
}

export function redisOf(settings: Settings): RedisAddress | undefined {
  return settings.redisUrl ? { url: settings.redisUrl, authorities: trustedAuthorities(settings) } : undefined;
}

/** Brings the schema up to date, on a connection with no timeout: a migration may rewrite a large table. */
export async function migrateDatabase(settings: Settings, onError: OnError): Promise<string[]> {
  const database = await openDatabase({ ...databaseOf(settings), poolSize: 1, onError });
  try {
    return await migrate(database);
  } finally {
    await database.close();
  }
}

/** The migrated database. Heartbeats and probes use `control`, so that a busy process is not taken for a dead one. */
export async function openDatabases(
  settings: Settings,
  reports: Pick<DatabaseOptions, 'onError' | 'onDeath'>,
  onStop: (step: () => unknown) => void,
): Promise<{ database: Database; control: Database }> {
  async function open(limits: typeof CONTROL): Promise<Database> {
    const database = await openDatabase({ ...databaseOf(settings), ...reports, needsPrimary: true, ...limits });
    onStop(() => database.close());
    return database;
  }
  const database = await open({ poolSize: settings.databasePoolSize, timeoutMs: settings.databaseTimeoutMs });
  await (database.embedded ? migrate(database) : migrateDatabase(settings, reports.onError));
  return { database, control: database.embedded ? database : await open(CONTROL) };
}
