import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceName, Settings } from '@keystone/contracts';
import { type Database, type Db, notify } from '@keystone/db';
import { addressOf, type Peers } from '@keystone/http';
import { peerFetch, trustedAuthorities } from '@keystone/remotes';
import { isReachable } from '@keystone/runtime';
import { sql } from 'kysely';

const HEARTBEAT_MS = 2000;
/** A replica that has been silent this long is tried last, and is forgotten after `FORGET_AFTER`. */
const SILENT_AFTER = sql`interval '10 seconds'`;
const FORGET_AFTER = sql`interval '5 minutes'`;
/** A replica that failed a call is tried last for this long, and then until it can be reached. */
const SHUN_MS = 5000;
/** A notification on this channel tells the other processes of a new one at once, before their next heartbeat. */
const JOINED = 'process_joined';

interface Instance {
  url: string;
  services: string[];
  silent: boolean;
}

/** Processes find each other through a table, so that a split deployment needs no list of addresses. */
export class Registry implements Peers {
  readonly authorities: string[] | undefined;
  readonly fetch: typeof fetch;
  readonly #db: Db;
  readonly #shunned = new Set<string>();
  #instances: Instance[] = [];
  #turn = 0;

  constructor(db: Db, settings: Pick<Settings, 'caFile'>) {
    this.authorities = trustedAuthorities(settings);
    this.fetch = peerFetch(settings);
    this.#db = db;
  }

  /** Keeps this process listed until the returned function withdraws it. */
  async join(
    database: Database,
    url: string,
    services: ServiceName[],
    onError: (error: Error) => void,
  ): Promise<() => Promise<void>> {
    const unlisten = await database.listen(JOINED, () => void this.#refresh().catch(onError));
    await this.#announce(url, services);
    await notify(this.#db, JOINED, url);
    const leaving = new AbortController();
    const heartbeats = (async () => {
      while (await sleep(HEARTBEAT_MS, true, { signal: leaving.signal }).catch(() => false))
        await this.#announce(url, services).catch(onError);
      await this.#db.deleteFrom('service_instances').where('url', '=', url).execute().catch(onError);
    })();
    return () => {
      unlisten();
      leaving.abort();
      return heartbeats;
    };
  }

  async #announce(url: string, services: ServiceName[]): Promise<void> {
    await this.#db
      .insertInto('service_instances')
      .values({ url, services })
      .onConflict((conflict) => conflict.column('url').doUpdateSet({ services, seen_at: sql`now()` }))
      .execute();
    await this.#db.deleteFrom('service_instances').where('seen_at', '<', sql<Date>`now() - ${FORGET_AFTER}`).execute();
    await this.#refresh();
  }

  async urlsOf(service: ServiceName): Promise<string[]> {
    if (!this.#replicasOf(service).some((replica) => this.#sound(replica))) await this.#refresh();
    const replicas = this.#replicasOf(service);
    const sound = replicas.filter((replica) => this.#sound(replica));
    const first = this.#turn++ % Math.max(sound.length, 1);
    return [
      ...sound.slice(first),
      ...sound.slice(0, first),
      ...replicas.filter((replica) => !sound.includes(replica)),
    ].map(({ url }) => url);
  }

  failed(url: string): void {
    if (!this.#shunned.has(url)) void this.#shun(url);
  }

  async #shun(url: string): Promise<void> {
    this.#shunned.add(url);
    do await sleep(SHUN_MS, undefined, { ref: false });
    while (this.#instances.some((instance) => instance.url === url) && !(await isReachable(...addressOf(url))));
    this.#shunned.delete(url);
  }

  /** Those of `services` that no live process runs. */
  async missing(services: readonly ServiceName[]): Promise<ServiceName[]> {
    await this.#refresh();
    return services.filter((service) => this.#replicasOf(service).every(({ silent }) => silent));
  }

  /** The live processes as last read, in an order on which all agree: every one, or those that run `service`. */
  live(service?: ServiceName): string[] {
    const instances = service ? this.#replicasOf(service) : this.#instances;
    return instances.filter(({ silent }) => !silent).map(({ url }) => url);
  }

  #replicasOf(service: ServiceName): Instance[] {
    return this.#instances.filter(({ services }) => services.includes(service));
  }

  #sound({ url, silent }: Instance): boolean {
    return !silent && !this.#shunned.has(url);
  }

  async #refresh(): Promise<void> {
    const silent = sql<boolean>`seen_at < now() - ${SILENT_AFTER}`.as('silent');
    this.#instances = await this.#db
      .selectFrom('service_instances')
      .select(['url', 'services', silent])
      .orderBy('url')
      .execute();
  }
}
