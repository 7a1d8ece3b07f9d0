import type { Api } from '@keystone/client';
import {
  type Access,
  type Caller,
  type Input,
  KeystoneError,
  type Output,
  type RouteName,
  type Settings,
} from '@keystone/contracts';
import type { AnyDb, Database } from '@keystone/db';
import type { Queue } from '@keystone/queue';
import type { Vault } from '@keystone/runtime';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import type { Storage } from './storage.ts';
import type { InTurn } from './turns.ts';

/** What the host gives every service. Each service names its `Db` once, in its own context.ts. */
export interface Context<Db = AnyDb> {
  settings: Settings;
  database: Omit<Database, 'db'>;
  db: Db;
  queue: Queue;
  storage: Storage;
  vault: Vault;
  log: Logger;
  /**
   * Runs one step of heavy work, of about ten milliseconds on this thread or in the database, when it is this caller's
   * turn. Do not call it inside a transaction, which would keep others waiting while it gives way to them.
   */
  inTurn: InTurn;
  /** The id under which this caller shares threads with others. Background work has none. */
  turnOwner?: string | undefined;
  /** The typed client of every service, acting as this caller. */
  apiAs(caller: Caller): Api;
  /** Identifies who sent a request to a mounted path. If `token` is given, it is used instead of the request's own. */
  identify(request: FastifyRequest, access: Access, token?: string): Promise<Caller>;
  /** The address by which people reach Keystone. Known from `start` on. */
  publicUrl(): string;
  /** Addresses that a client may have been given instead: each process's own, when no public URL is set. */
  otherUrls(): string[];
  /**
   * Shows a generated first password to whoever started the server. It is never logged, since logs are shipped and
   * kept.
   */
  showFirstOwner?(owner: { email: string; password: string }): void;
}

/** What a use case gets: its service's context, the caller, and a client that acts as them. */
export type Call<Own = unknown, Db = AnyDb> = Context<Db> &
  Own & {
    caller: Caller;
    api: Api;
    /** On routes that stream, aborts when the client goes away or the server stops. */
    signal?: AbortSignal;
    /** Set on routes that stream. Use `renewed`. */
    renew?(): Promise<Call<Own, Db>>;
  };

/**
 * Checks an open stream's credential and the route's rules again, and returns a fresh call. It throws once either
 * fails.
 */
export async function renewed<Own, Db>(call: Call<Own, Db>): Promise<Call<Own, Db>> {
  if (!call.renew) throw new KeystoneError('auth.required');
  return call.renew();
}

export type Handler<Name extends RouteName, Own = unknown, Db = AnyDb> = (
  call: Call<Own, Db>,
  input: Input<Name>,
) => Promise<Output<Name>>;

export interface Service<Own = unknown, Db = AnyDb> {
  /** What this service's handlers get beside the shared context, such as a cache. */
  own?: Own;
  handlers: { [Name in RouteName]?: Handler<Name, Own, Db> };
  /** Adds the paths that `MOUNTS` gives this service. Each route states its `config.access`. */
  mount?(app: FastifyInstance): void | Promise<void>;
  /** Starts background work, once the server listens. */
  start?(): void | Promise<void>;
  stop?(): void | Promise<void>;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: Access;
  }
}
