import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { findConnection } from './connect.ts';
import { startEngine } from './embedded/engine.ts';
import { startMaintenance } from './embedded/maintenance.ts';
import { Notifications } from './notifications.ts';
import { namingStatements } from './prepared.ts';
import { END_LOST_SESSION, silenceGuard } from './silence.ts';
import type { Db, Tables } from './tables/index.ts';
import type { Way } from './tls.ts';

/** A connection to a standby would outlast the failover that led to it, and would read permissions that lag. */
const REFUSE_STANDBY = `do $$ begin
  if pg_is_in_recovery() then
    raise read_only_sql_transaction using message = 'The Postgres at KEYSTONE_DATABASE_URL is a standby';
  end if;
end $$`;

/**
 * Sets a session up once it is open. PgBouncer refuses these at login, or drops them if told to ignore them, and an
 * `options` in the URL would replace ours. The timeouts make Postgres end a statement that runs too long, and the
 * transaction of a frozen process, whose locks block others.
 */
function sessionSetUp({ timeoutMs, needsPrimary }: DatabaseOptions, schema: string | undefined): string {
  const timeouts = timeoutMs ? ['statement_timeout', 'idle_in_transaction_session_timeout'] : [];
  const settings = timeouts.map((name) => `set ${name} = ${timeoutMs}`);
  if (schema) settings.push(`set search_path = ${pg.escapeIdentifier(schema)}`);
  return [END_LOST_SESSION, ...settings, ...(needsPrimary ? [REFUSE_STANDBY] : [])].join('; ');
}

/** Opening a Postgres connection forks a process, so idle connections are kept through quiet minutes. */
const IDLE_CONNECTION_MS = 300_000;

export interface DatabaseOptions {
  /** The Postgres URL. Without one, the database is PGlite in `dataDir`. */
  url?: string | undefined;
  /** The certificate authorities to trust, as PEM, if not Node's and if the URL names none. */
  authorities?: string[] | undefined;
  dataDir: string;
  poolSize: number;
  /** Postgres only: the longest that a statement may take. No limit if unset. */
  timeoutMs?: number;
  /** Postgres only: treats a standby as an outage. */
  needsPrimary?: boolean;
  /** Faults that no caller is waiting on, such as a dropped idle connection. */
  onError(error: Error): void;
  /** Embedded only: the database has stopped for good, and every query will fail. It defaults to `onError`. */
  onDeath?(error: Error): void;
  /** Embedded only: how long a silent transaction may keep other queries waiting before it is rolled back. */
  idleTransactionMs?: number;
}

interface PoolOptions extends Pick<pg.PoolConfig, 'max' | 'types'> {
  /** The schema of unqualified names. The embedded database has one session, whose search path has them all. */
  schema?: string;
}

export interface Database {
  readonly db: Db;
  readonly pool: pg.Pool;
  /** Says so if the connection is less safe than its `sslmode` first tried for. */
  readonly tlsWarning: string | undefined;
  readonly embedded: boolean;
  /** After a lost connection every listener is called with '', and should re-read what it may have missed. */
  listen(channel: string, onPayload: (payload: string) => void): Promise<() => void>;
  /** Another pool on this database, which the caller ends. */
  createPool(options: PoolOptions): pg.Pool;
  close(): Promise<void>;
}

export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const { url, onError } = options;
  const dropWhenSilent = url && options.timeoutMs ? silenceGuard(options.timeoutMs) : undefined;
  const engine = url ? undefined : await startEngine(options);
  const { warning: tlsWarning, ...connection }: Way = url
    ? await findConnection(url, options.authorities)
    : { stream: engine?.connect, ssl: false, user: 'postgres' };

  function createPool({ schema, ...config }: PoolOptions): pg.Pool {
    const setUp = engine ? '' : sessionSetUp(options, schema);
    async function onConnect(client: pg.ClientBase): Promise<void> {
      // A checked-out client that loses its connection emits 'error', which would end the process if nothing listened.
      // Its query also rejects, which reports the fault.
      client.on('error', () => {});
      dropWhenSilent?.(client);
      if (setUp) await client.query(setUp);
    }
    const pool = new pg.Pool({ ...connection, idleTimeoutMillis: IDLE_CONNECTION_MS, onConnect, ...config });
    return pool.on('error', onError);
  }

  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  // The embedded engine can break a deadlock only when the query that causes it has a connection to wait on.
  const pool = createPool({ max: Math.max(options.poolSize, engine ? 2 : 1), types });

  const notifications = new Notifications(connection, engine ? [] : [END_LOST_SESSION], onError);
  let closing: Promise<void> | undefined;
  const stopMaintenance = engine && startMaintenance(pool, engine.checkpoints, (error) => !closing && onError(error));
  async function close(): Promise<void> {
    stopMaintenance?.();
    await Promise.all([notifications.close(), pool.end()]);
    await engine?.stop();
  }
  return {
    db: new Kysely<Tables>({ dialect: new PostgresDialect({ pool: namingStatements(pool) }) }),
    pool,
    tlsWarning,
    embedded: engine !== undefined,
    listen: (channel, onPayload) => notifications.listen(channel, onPayload),
    createPool,
    close: () => (closing ??= close()),
  };
}
