import { type ChildProcess, execFile, execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { eventually } from './eventually.ts';

export interface RealService {
  readonly url: string;
  readonly port: number;
  /** Of the running process, for signals. */
  pid(): number | undefined;
  /** Takes it down, keeping its port and files for `start`. Redis keeps nothing, so it comes back empty. */
  halt(): Promise<void>;
  start(): Promise<void>;
  restart(): Promise<void>;
  /** Ends it for good and removes its files. */
  stop(): Promise<void>;
}

/** The `skip` option of a tap test that needs real Postgres or Redis. */
export const withoutRealServices = process.env.KEYSTONE_TEST_BIN ? false : 'KEYSTONE_TEST_BIN is not set';

export function binary(name: string): string {
  const folder = process.env.KEYSTONE_TEST_BIN;
  if (!folder) throw new Error(`Set KEYSTONE_TEST_BIN to the folder that holds ${name}.`);
  return join(folder, name);
}

const FIRST_PORT = 11_000;
const PORTS_PER_PROCESS = 20;
let portsDrawn = 0;

export async function freePort(): Promise<number> {
  // A server takes its port seconds later, and meanwhile the system may hand out any port of its own range again. So
  // each test process draws from a block of its own, below that range.
  const block = FIRST_PORT + (process.pid % 1000) * PORTS_PER_PROCESS;
  for (let tries = 0; ; tries++) {
    const port = block + (portsDrawn++ % PORTS_PER_PROCESS);
    const server = createServer().listen(tries < PORTS_PER_PROCESS ? port : 0, '127.0.0.1');
    const isFree = await once(server, 'listening').then(
      () => true,
      () => false,
    );
    if (!isFree) continue;
    const taken = (server.address() as AddressInfo).port;
    await once(server.close(), 'close');
    return taken;
  }
}

interface Recipe {
  url: string;
  port: number;
  folder: string;
  command: string;
  args: string[];
  options?: SpawnOptions;
  readyLine: string;
  stopSignal: NodeJS.Signals;
  onOutput?(text: string): void;
}

export async function supervise(recipe: Recipe): Promise<RealService> {
  let child: ChildProcess | undefined;
  const signal = (): void => void child?.kill(recipe.stopSignal);
  process.once('exit', signal);

  async function start(): Promise<void> {
    if (child) return;
    const started = spawn(recipe.command, recipe.args, { ...recipe.options, cwd: recipe.folder, stdio: 'pipe' });
    child = started;
    await new Promise<void>((resolve, reject) => {
      let log = '';
      const read = (chunk: Buffer): void => {
        recipe.onOutput?.(`${chunk}`);
        log = log.slice(-4000) + chunk;
        if (log.includes(recipe.readyLine)) resolve();
      };
      started.stdout.on('data', read);
      started.stderr.on('data', read);
      started.once('error', reject);
      started.once('exit', () => {
        child = undefined;
        reject(new Error(`${recipe.command} did not start:\n${log}`));
      });
    });
  }

  async function halt(): Promise<void> {
    if (!child) return;
    const exited = once(child, 'exit');
    signal();
    await exited;
  }

  await start();
  return {
    url: recipe.url,
    port: recipe.port,
    pid: () => child?.pid,
    halt,
    start,
    restart: () => halt().then(start),
    async stop(): Promise<void> {
      await halt();
      process.off('exit', signal);
      await rm(recipe.folder, { recursive: true, force: true });
    },
  };
}

/** Postgres and Gitea refuse to run as root. */
export function unprivileged(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

async function unprivilegedFolder(name: string): Promise<{ folder: string; options: SpawnOptions }> {
  const owner = unprivileged();
  // Root's own temporary folder may be closed to `nobody`.
  const folder = await mkdtemp(join(owner ? '/tmp' : tmpdir(), `keystone-${name}-`));
  if (owner) await chown(folder, owner.uid, owner.gid);
  return { folder, options: { ...owner, cwd: folder, env: { LC_ALL: 'C' } } };
}

async function writeFiles(folder: string, { uid, gid }: SpawnOptions, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await writeFile(join(folder, name), text, { mode: 0o600 });
    if (uid !== undefined && gid !== undefined) await chown(join(folder, name), uid, gid);
  }
}

/**
 * `settings` are postgresql.conf's, and `files` go in the data folder. Durability is left on, as a benchmark or a fault
 * test needs.
 */
export async function startPostgres(
  settings: Record<string, string> = {},
  files: Record<string, string> = {},
): Promise<RealService> {
  const { folder, options } = await unprivilegedFolder('postgres');
  const initdb = ['-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  await promisify(execFile)(binary('initdb'), initdb, options);
  await writeFiles(folder, options, files);

  const port = await freePort();
  const all = { listen_addresses: '127.0.0.1', unix_socket_directories: '', max_connections: '300', ...settings };
  return supervise({
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    folder,
    command: binary('postgres'),
    args: ['-D', folder, '-p', `${port}`, ...Object.entries(all).flatMap((pair) => ['-c', pair.join('=')])],
    options,
    readyLine: 'database system is ready to accept',
    // The "fast" shutdown, which does not wait for clients to leave.
    stopSignal: 'SIGINT',
  });
}

/** PgBouncer in front of `postgres`, with its default settings but for the pool mode. */
export async function startPgBouncer(postgres: RealService, mode = 'session'): Promise<RealService> {
  const { folder, options } = await unprivilegedFolder('pgbouncer');
  const port = await freePort();
  const lines = [
    '[databases]',
    `* = host=127.0.0.1 port=${postgres.port} user=postgres`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    `pool_mode = ${mode}`,
  ];
  await writeFiles(folder, options, { 'pgbouncer.ini': `${lines.join('\n')}\n` });
  return supervise({
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    port,
    folder,
    command: binary('pgbouncer'),
    args: ['pgbouncer.ini'],
    options,
    readyLine: 'process up',
    stopSignal: 'SIGKILL',
  });
}

/** `args` are more of redis-server's. */
export async function startRedis(...args: string[]): Promise<RealService> {
  const port = await freePort();
  return supervise({
    url: `redis://127.0.0.1:${port}`,
    port,
    folder: await mkdtemp(join(tmpdir(), 'keystone-redis-')),
    command: binary('redis-server'),
    args: ['--bind', '127.0.0.1', '--port', `${port}`, '--save', '', ...args],
    readyLine: 'Ready to accept connections',
    stopSignal: 'SIGKILL',
  });
}

export async function redisCli({ port }: RealService, ...words: string[]): Promise<string> {
  return (await promisify(execFile)(binary('redis-cli'), ['-p', `${port}`, ...words])).stdout.trim();
}

/** A cluster of two primaries. The first holds one slot, so a client that knows only it is sent to the other. */
export async function startRedisCluster(): Promise<[RealService, RealService]> {
  const buses = [`${await freePort()}`, `${await freePort()}`] as const;
  const startNode = (bus: string): Promise<RealService> =>
    startRedis('--cluster-enabled', 'yes', '--cluster-port', bus);
  const [first, second] = [await startNode(buses[0]), await startNode(buses[1])];
  await redisCli(first, 'cluster', 'addslots', '0');
  await redisCli(second, 'cluster', 'addslotsrange', '1', '16383');
  await redisCli(first, 'cluster', 'meet', '127.0.0.1', `${second.port}`, buses[1]);
  for (const node of [first, second])
    await eventually(async () => (await redisCli(node, 'cluster', 'info')).includes('cluster_state:ok'));
  return [first, second];
}

/** Creates an empty database on the server at `url`, and returns its URL. */
export async function freshDatabase(url: string): Promise<string> {
  const name = `test_${randomBytes(8).toString('hex')}`;
  const client = new pg.Client(url);
  await client.connect();
  try {
    await client.query(`create database ${name}`);
  } finally {
    await client.end();
  }
  return new URL(`/${name}`, url).href;
}
