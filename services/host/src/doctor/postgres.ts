import type { Settings } from '@keystone/contracts';
import { type Database, type Db, notify, openDatabase, pendingMigrations } from '@keystone/db';
import { peerFetch } from '@keystone/remotes';
import { withDeadline } from '@keystone/runtime';
import { readBacklog } from '../backlog.ts';
import { databaseOf } from '../databases.ts';
import { localServer } from '../local-server.ts';
import { type Finding, failed, ok, PATIENCE_MS, warning } from './finding.ts';
import { checkProcess } from './network.ts';
import { checkConnections, checkServer, readServer } from './postgres-server.ts';
import { checkPostgresQueue } from './queue.ts';

const SEALING_LATE_SECONDS = 60;
const CHANNEL = 'doctor';
const NOTIFICATION_MS = 5000;

function checkCertificate({ pool, tlsWarning }: Database): Finding[] {
  if (tlsWarning) return [warning('database TLS', tlsWarning)];
  const { ssl } = pool.options;
  return typeof ssl === 'object' && ssl.rejectUnauthorized === false
    ? [warning('database TLS', 'Any certificate is accepted. Add sslmode=verify-full to KEYSTONE_DATABASE_URL.')]
    : [];
}

/** A pooler in transaction mode passes every other check, and delivers no notification. */
async function checkNotifications({ db, listen }: Database): Promise<Finding> {
  let onHeard = (): void => undefined;
  const heard = new Promise<void>((resolve) => (onHeard = resolve));
  await listen(CHANNEL, () => onHeard());
  await notify(db, CHANNEL, '');
  return withDeadline(heard, NOTIFICATION_MS, 'A notification').then(
    () => ok('notifications', 'They arrive.'),
    () => failed('notifications', 'LISTEN hears nothing. If there is a pooler, set its pool_mode to session.'),
  );
}

async function checkSecret(db: Db, settings: Settings): Promise<Finding> {
  const stored = await db.selectFrom('deployment').select('sealed_check').executeTakeFirst();
  if (!stored) return ok('secret', 'The first process to start sets it.');
  try {
    (await localServer(settings)).vault.decrypt(stored.sealed_check);
    return ok('secret', "It opens the database's keys.");
  } catch {
    return failed('secret', 'The database was set up under another. Set KEYSTONE_SECRET to it.');
  }
}

function checkPeer(settings: Settings, { url, services }: { url: string; services: string[] }): Promise<Finding> {
  const advice = 'It has died, or its KEYSTONE_ADVERTISE_URL cannot be reached from here.';
  return checkProcess(`process ${services.join(',')}`, url, advice, peerFetch(settings));
}

async function checkBacklog(db: Db): Promise<Finding[]> {
  const {
    unsealed,
    oldestUnsealedSeconds,
    archived,
    archiveError,
    failed: broken,
    stale,
    purging,
  } = await readBacklog(db);
  const sources = `${broken} failed and ${stale} stale.${purging > 0 ? ` ${purging} deleted and still being purged.` : ''}`;
  return [
    oldestUnsealedSeconds > SEALING_LATE_SECONDS
      ? failed('sealing', `${unsealed} waiting, for ${Math.round(oldestUnsealedSeconds)} s. Check attribution-worker.`)
      : ok('sealing', `${unsealed} waiting.`),
    ...(archiveError ? [failed('archiving', archiveError)] : []),
    ...(archived > 0 && !archiveError ? [ok('archiving', `${archived} records are in the archive.`)] : []),
    broken + stale > 0 ? warning('sources', `${sources} See \`keystone source list\`.`) : ok('sources', sources),
  ];
}

async function* inspect(database: Database, settings: Settings): AsyncGenerator<Finding> {
  const { db } = database;
  const server = await readServer(db);
  const findings = checkServer(server);
  yield* findings;
  if (findings.some(({ check, status }) => check === 'database' && status === 'failed')) return;
  yield* checkCertificate(database);
  const notifications = await checkNotifications(database);
  yield notifications;
  if (notifications.status === 'failed') return;

  if (!server.migrated || (await pendingMigrations(db)).length > 0) {
    yield warning('schema', 'Migrations are pending. `keystone migrate` or `keystone serve` applies them.');
    return;
  }
  yield ok('schema', 'It is up to date.');
  yield await checkSecret(db, settings);
  if (!settings.redisUrl) yield await checkPostgresQueue(database);
  const peers = await db.selectFrom('service_instances').select(['url', 'services']).orderBy('url').execute();
  yield checkConnections(server, peers.length, settings.databasePoolSize);
  yield* await Promise.all(peers.map((peer) => checkPeer(settings, peer)));
  yield* await checkBacklog(db);
}

export async function checkPostgres(settings: Settings): Promise<Finding[]> {
  const findings: Finding[] = [];
  let database: Database | undefined;
  try {
    // A lost connection also fails the query that needs it, and that failure is what gets reported.
    database = await openDatabase({
      ...databaseOf(settings),
      poolSize: 1,
      timeoutMs: PATIENCE_MS,
      onError: () => undefined,
    });
    for await (const finding of inspect(database, settings)) findings.push(finding);
  } catch (error) {
    findings.push(failed('database', (error as Error).message));
  }
  await database?.close();
  return findings;
}
