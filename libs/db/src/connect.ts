import pg from 'pg';
import { isOutage } from './errors.ts';
import { type Way, waysToConnect } from './tls.ts';

/** This also bounds the wait for a free connection, so that overload gives errors instead of an endless queue. */
const CONNECT_TIMEOUT_MS = 10_000;
/**
 * Keep-alives detect a peer that vanished without closing, and stop NAT gateways from dropping the LISTEN connection.
 * After a failover, the first one that reaches the new server ends a connection to the old.
 */
const KEEP_ALIVE_MS = 3000;

const USUAL: pg.ClientConfig = {
  fallback_application_name: 'keystone',
  connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
  keepAlive: true,
  keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
};

async function tryOnce(config: pg.ClientConfig): Promise<void> {
  const client = new pg.Client({ ...config, query_timeout: CONNECT_TIMEOUT_MS }).on('error', () => undefined);
  try {
    await client.connect();
    // A pooler accepts a login before it has reached Postgres.
    await client.query('select 1');
  } finally {
    void client.end();
  }
}

/** A server that is down, starting or full is no reason to settle for less. Some proxies hang up when asked for TLS. */
function mayBeTheWay(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return !/^5[37]/.test(error.code ?? '');
  const { code, message } = error as NodeJS.ErrnoException;
  return !isOutage(error) || code === 'ECONNRESET' || message === 'Connection terminated unexpectedly';
}

async function firstThatWorks([way, ...others]: Way[]): Promise<Way> {
  const config = { ...USUAL, ...way };
  try {
    await tryOnce(config);
    return config;
  } catch (error) {
    // A refusal over TLS, such as of the password, says more than the refusal of plain text that follows it.
    const telling = config.ssl && error instanceof pg.DatabaseError;
    const next = telling ? others.filter(({ ssl }) => !ssl) : others;
    if (next.length === 0 || !mayBeTheWay(error)) throw error;
    return firstThatWorks(next).catch((later: unknown) => Promise.reject(telling ? error : later));
  }
}

/** The settings with which this process reaches the Postgres at `url`, proved by one connection. */
export async function findConnection(url: string, authorities?: string[]): Promise<Way> {
  try {
    return await firstThatWorks(waysToConnect(url, authorities));
  } catch (cause) {
    const { message, code = '' } = cause as NodeJS.ErrnoException;
    const hint = /SELF_SIGNED|UNABLE_TO_(GET|VERIFY)/.test(code)
      ? ' For a private certificate authority, add sslrootcert=FILE to it, or set KEYSTONE_CA_FILE.'
      : '';
    throw new Error(`Cannot connect to Postgres (${message || code}). Check KEYSTONE_DATABASE_URL.${hint}`, { cause });
  }
}
