import { sql } from 'kysely';
import pg from 'pg';
import type { AnyDb } from './ownership.ts';

const RECONNECT_MS = 500;

type OnPayload = (payload: string) => void;

/** Inside a transaction the payload (under 8,000 bytes) is delivered at commit, and not at all after a rollback. */
export async function notify(db: AnyDb, channel: string, payload: string): Promise<void> {
  await sql`select pg_notify(${channel}, ${payload})`.execute(db);
}

/** Every LISTEN of a process, on one connection. */
export class Notifications {
  readonly #config: pg.ClientConfig;
  readonly #setUp: string[];
  readonly #onError: (error: Error) => void;
  /**
   * A channel is never removed. The embedded connections share one session, so UNLISTEN would stop it for all of them.
   */
  readonly #listeners = new Map<string, Set<OnPayload>>();
  #client: pg.Client | undefined;
  /** Resolves when the client has run all that was asked of it so far, since pg takes one query at a time. */
  #ready: Promise<unknown> = Promise.resolve();
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  /** The statements of `setUp` go with each LISTEN. */
  constructor(config: pg.ClientConfig, setUp: string[], onError: (error: Error) => void) {
    this.#config = config;
    this.#setUp = setUp;
    this.#onError = onError;
  }

  /** While the database is down this still resolves, and the listener is called with '' when it returns. */
  async listen(channel: string, onPayload: OnPayload): Promise<() => void> {
    const listener: OnPayload = (payload) => onPayload(payload);
    const listeners = this.#listeners.get(channel) ?? new Set();
    const isNew = !this.#listeners.has(channel);
    this.#listeners.set(channel, listeners.add(listener));
    if (this.#client === undefined && this.#retry === undefined && !this.#closed) this.#connect();
    else if (isNew) this.#subscribe(channel);
    await this.#ready;
    return () => void listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#retry);
    const client = this.#client;
    this.#client = undefined;
    await client?.end();
  }

  #connect(): void {
    const client = new pg.Client(this.#config);
    this.#client = client;
    client.on('error', (error) => this.#lost(client, error));
    client.on('notification', ({ channel, payload }) => this.#deliver(channel, payload ?? ''));
    this.#ready = client.connect().catch((error) => this.#lost(client, error));
    for (const channel of this.#listeners.keys()) this.#subscribe(channel);
  }

  #subscribe(channel: string): void {
    const client = this.#client;
    if (client === undefined) return;
    const statements = [...this.#setUp, `listen ${pg.escapeIdentifier(channel)}`];
    this.#ready = this.#ready
      .then(() => (client === this.#client ? client.query(statements.join('; ')) : undefined))
      .catch((error) => this.#lost(client, error));
  }

  #lost(client: pg.Client, error: Error): void {
    if (client !== this.#client) return;
    this.#client = undefined;
    void client.end();
    // An outage is reported once, and not at each attempt to reconnect.
    if (this.#retry === undefined) this.#onError(error);
    this.#retry = setTimeout(() => void this.#reconnect(), RECONNECT_MS);
  }

  async #reconnect(): Promise<void> {
    this.#connect();
    await this.#ready;
    if (this.#client === undefined) return;
    this.#retry = undefined;
    for (const channel of this.#listeners.keys()) this.#deliver(channel, '');
  }

  #deliver(channel: string, payload: string): void {
    for (const listener of this.#listeners.get(channel) ?? []) {
      try {
        listener(payload);
      } catch (error) {
        this.#onError(error as Error);
      }
    }
  }
}
