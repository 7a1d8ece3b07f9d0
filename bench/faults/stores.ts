import { appendFileSync } from 'node:fs';
import { appendFile, chmod, chown, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  binary,
  freePort,
  type RealService,
  supervise,
  type Teardown,
  tempFolder,
  unprivileged,
} from '@keystone/testkit';
import { addDisk, type Disk } from './disk.ts';
import { addHost, type Host, moveAddress } from './network.ts';
import { inSandbox } from './sandbox.ts';
import { run } from './shell.ts';

/** Keystone knows Postgres only by this address, which follows the primary. */
export const POSTGRES_ADDRESS = '10.0.1.1';

const SETTINGS = {
  unix_socket_directories: '',
  max_connections: '300',
  max_wal_size: '32MB',
  min_wal_size: '4MB',
  // A standby that was stopped catches up from these.
  wal_keep_size: '32MB',
  wal_retrieve_retry_interval: '200ms',
  ...(inSandbox && { synchronous_standby_names: 'walreceiver' }),
};

export interface Store {
  host: Host;
  service: RealService;
}

export interface PostgresServer extends Store {
  disk: Disk;
  logFile: string;
}

export interface Postgres {
  url: string;
  primary: PostgresServer;
  /** Only in a sandbox. No commit returns until it has a copy. */
  standby?: PostgresServer;
}

type Place = Omit<PostgresServer, 'service'>;

const folderOf = ({ disk }: Place): string => join(disk.path, 'postgres');

/** The words that run one of Postgres's programs on a server's host, as a user that it accepts. */
function program({ host }: Place, name: string, ...args: string[]): string[] {
  const user = unprivileged();
  const asUser = user ? ['setpriv', `--reuid=${user.uid}`, `--regid=${user.gid}`, '--clear-groups'] : [];
  return [...host.enter, ...asUser, 'env', 'LC_ALL=C', binary(name), ...args];
}

async function emptyFolder(place: Place): Promise<string> {
  const folder = folderOf(place);
  await rm(folder, { recursive: true, force: true });
  await chmod(place.disk.path, 0o755);
  await mkdir(folder, { mode: 0o700 });
  const user = unprivileged();
  if (user) await chown(folder, user.uid, user.gid);
  return folder;
}

async function serve(place: Place, port: number): Promise<PostgresServer> {
  const settings = { ...SETTINGS, port, listen_addresses: inSandbox ? '0.0.0.0' : place.host.address };
  const flags = Object.entries(settings).flatMap((pair) => ['-c', pair.join('=')]);
  const [command, ...args] = program(place, 'postgres', '-D', folderOf(place), ...flags);
  const service = await supervise({
    url: `postgres://postgres@${place.host.address}:${port}/postgres`,
    port,
    folder: folderOf(place),
    command: command as string,
    args,
    readyLine: 'database system is ready to accept',
    stopSignal: 'SIGINT',
    onOutput: (text) => appendFileSync(place.logFile, text),
  });
  return { ...place, service };
}

/** Replaces whatever is at `place` by a standby of `primary`. */
export async function startStandby(place: Place, { service }: PostgresServer): Promise<PostgresServer> {
  const flags = ['--write-recovery-conf', '--checkpoint=fast', '--no-sync', '--no-manifest'];
  await run(program(place, 'pg_basebackup', '-D', await emptyFolder(place), '-d', service.url, ...flags));
  return serve(place, service.port);
}

export async function promote(standby: PostgresServer): Promise<void> {
  await run(program(standby, 'pg_ctl', 'promote', '-D', folderOf(standby), '--timeout=240'));
}

export async function startPostgres(t: Teardown, logFile: string): Promise<Postgres> {
  const addPlace = async (): Promise<Place> => ({
    host: await addHost(),
    disk: await addDisk(t),
    logFile,
  });
  const place = await addPlace();
  const folder = await emptyFolder(place);
  // With small WAL files, a full disk soon refuses Postgres a new one, which is the harshest way for it to find out.
  const flags = ['-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync', '--wal-segsize=1'];
  await run(program(place, 'initdb', '-D', folder, ...flags));
  if (inSandbox) await appendFile(join(folder, 'pg_hba.conf'), 'host all,replication all 10.0.0.0/16 trust\n');
  const primary = await serve(place, await freePort());
  if (!inSandbox) {
    t.teardown(primary.service.stop);
    return { url: primary.service.url, primary };
  }
  await moveAddress(POSTGRES_ADDRESS, primary.host);
  const url = `postgres://postgres@${POSTGRES_ADDRESS}:${primary.service.port}/postgres`;
  return { url, primary, standby: await startStandby(await addPlace(), primary) };
}

export async function startRedis(t: Teardown): Promise<Store> {
  const [host, port] = [await addHost(), await freePort()];
  const flags = ['--bind', host.address, '--port', `${port}`, '--save', '', '--protected-mode', 'no'];
  const [command, ...args] = [...host.enter, binary('redis-server'), ...flags];
  const service = await supervise({
    url: `redis://${host.address}:${port}`,
    port,
    folder: await tempFolder(t),
    command: command as string,
    args,
    readyLine: 'Ready to accept connections',
    stopSignal: 'SIGKILL',
  });
  t.teardown(service.stop);
  return { host, service };
}
