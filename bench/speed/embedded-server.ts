import { mkdir, readdir, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from '@keystone/client';
import {
  addPerson,
  type Env,
  freePort,
  type Person,
  type ServerProcess,
  serverProcess,
  signIn,
} from '@keystone/testkit';
import { cacheFilled } from './cache-filled.ts';

const OPERATOR = { email: 'operator@example.com', password: 'only for a benchmark on loopback' };
const POLL_MS = 250;

/** An embedded server with default settings. Its data folder may hold the index of an earlier run. */
export class Server {
  readonly api: Api;
  readonly #operator: Person;
  readonly #process: ServerProcess;
  readonly cacheFolder: string;

  private constructor(operator: Person, process: ServerProcess, dataDir: string) {
    this.api = operator.api;
    this.#operator = operator;
    this.#process = process;
    this.cacheFolder = join(dataDir, 'cache');
  }

  /** `entry` is the built command of another version of Keystone. */
  static async start(dataDir: string, entry?: string): Promise<Server> {
    await mkdir(dataDir, { recursive: true });
    const env = {
      KEYSTONE_DATA_DIR: dataDir,
      KEYSTONE_ADMIN_EMAIL: OPERATOR.email,
      KEYSTONE_ADMIN_PASSWORD: OPERATOR.password,
      KEYSTONE_SOURCE_ROOTS: '/',
      KEYSTONE_RATE_LIMIT_PER_MINUTE: '100000000',
    };
    const process = serverProcess(await freePort(), [], env, join(dataDir, 'server.log'), entry);
    await process.start();
    return new Server(await signIn(process.url, OPERATOR), process, dataDir);
  }

  /** Gives the id of the folder's space once it is indexed. */
  async index(url: string): Promise<string> {
    const { api } = this;
    let source = (await api.listSources({})).items.find((one) => one.url === url);
    source ??= await api.createSource({ space_id: (await api.createSpace({ name: url })).id, kind: 'folder', url });
    while (source.status !== 'ready') {
      if (source.status === 'failed') throw new Error(`The sync failed: ${source.error}`);
      await sleep(POLL_MS);
      source = await api.getSource({ source_id: source.id });
    }
    return source.space_id;
  }

  /** Someone else, who reads this space. */
  async newReader(space_id: string): Promise<Api> {
    const { id, api } = await addPerson(this.#operator, 'reader');
    await this.api.setGrant({ space_id, principal_id: id, role: 'reader' });
    return api;
  }

  get pid(): number {
    return this.#process.pid() as number;
  }

  async synced(): Promise<void> {
    do await sleep(4 * POLL_MS);
    while ((await this.api.listSources({})).items.some(({ status }) => status === 'queued' || status === 'indexing'));
  }

  cacheFilled(): Promise<void> {
    return cacheFilled(this.#process.url);
  }

  /** The bytes of each kind of part in the disk cache. */
  async cachedBytes(): Promise<Record<string, number>> {
    const folder = this.cacheFolder;
    const bytes: Record<string, number> = {};
    for (const name of await readdir(folder)) {
      const part = extname(name).slice(1);
      bytes[part] = (bytes[part] ?? 0) + (await stat(join(folder, name))).size;
    }
    return bytes;
  }

  /** After `stop`. The same sign-in goes on working. */
  restart(env?: Env): Promise<void> {
    return this.#process.start(env);
  }

  stop(): Promise<void> {
    return this.#process.kill('SIGTERM');
  }
}
