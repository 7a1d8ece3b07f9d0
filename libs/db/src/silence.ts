// What each end of a Postgres connection does when the other goes silent.
import type { Socket } from 'node:net';
import { watchPeer } from '@keystone/runtime';
import type pg from 'pg';

/** This margin lets a live server's own timeout fire first, which keeps the connection open. */
const GRACE_MS = 2000;
/** Most queries are answered sooner, and so cost no watch. */
const SLOW_MS = 1000;

/**
 * Makes Postgres end a session within 15 seconds of losing its client. By default it waits for two hours, while the
 * session takes one of its connections and may hold locks.
 */
export const END_LOST_SESSION = [
  'set tcp_keepalives_idle = 5',
  'set tcp_keepalives_interval = 2',
  'set tcp_keepalives_count = 5',
  'set tcp_user_timeout = 15000',
].join('; ');

/**
 * Drops a connection whose answer is overdue, since a frozen server enforces no timeout. pg's `query_timeout` would
 * instead hand it back to the pool, perhaps inside a transaction. If the server's address is unreachable, it drops every
 * connection to that address without waiting so long, and the next ones look the name up again.
 */
export function silenceGuard(timeoutMs: number): (client: pg.ClientBase) => void {
  const addresses = new Map<Socket, string | undefined>();
  function dropAll(address: string, error: Error): void {
    for (const [stream, at] of addresses) if (at === address) stream.destroy(error);
  }

  return (client) => {
    const internals = client as unknown as { connection: { stream: Socket }; readyForQuery: boolean };
    const { stream } = internals.connection;
    // A Unix socket has neither.
    const { remoteAddress: address, remotePort: port } = stream;
    addresses.set(stream, address);
    stream.once('close', () => addresses.delete(stream));

    function overdue(): void {
      stream.destroy(Object.assign(new Error('Postgres did not answer in time'), { code: 'ETIMEDOUT' }));
    }
    let stopWaiting: (() => void) | undefined;
    stream.setTimeout(SLOW_MS).on('timeout', () => {
      if (internals.readyForQuery || stopWaiting) return;
      const deadline = setTimeout(overdue, timeoutMs + GRACE_MS - SLOW_MS);
      const unwatch = address && port ? watchPeer(address, port, (error) => dropAll(address, error)) : undefined;
      stopWaiting = () => {
        clearTimeout(deadline);
        unwatch?.();
        stopWaiting = undefined;
      };
    });
    for (const event of ['data', 'close']) stream.on(event, () => stopWaiting?.());
  };
}
