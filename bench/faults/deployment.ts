import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@keystone/contracts';
import {
  type Env,
  freePort,
  type ServerProcess,
  serverProcess,
  type Teardown,
  type Topology,
  tempFolder,
} from '@keystone/testkit';
import { addDisk, type Disk } from './disk.ts';
import { addHost, type Host, ROUTER } from './network.ts';
import { startProxy } from './proxy.ts';
import { type Postgres, type Store, startPostgres, startRedis } from './stores.ts';

const REPLICATED = ['mcp-gateway', 'retrieval', 'attribution-worker'];

/** A Keystone process, with a host and a disk of its own. */
export interface Server extends ServerProcess {
  host: Host;
  disk: Disk;
}

export interface Deployment {
  /** The proxy's, if there is one. */
  url: string;
  operator: { email: string; password: string };
  servers: Server[];
  postgres?: Postgres;
  redis?: Store;
}

async function addServer(t: Teardown, services: string[], env: Env, logFile: string): Promise<Server> {
  const [host, disk] = [await addHost(), await addDisk(t)];
  const own = { ...env, KEYSTONE_HOST: host.address, KEYSTONE_DATA_DIR: join(disk.path, 'keystone') };
  const server = serverProcess(await freePort(), services, own, logFile, undefined, host);
  t.teardown(() => server.kill());
  return { ...server, host, disk };
}

export async function deploy(t: Teardown, topology: Topology, logFile: string): Promise<Deployment> {
  const operator = { email: 'operator@example.com', password: randomBytes(12).toString('hex') };
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    KEYSTONE_ADMIN_EMAIL: operator.email,
    KEYSTONE_ADMIN_PASSWORD: operator.password,
    KEYSTONE_PASSWORD_COST: '8',
    KEYSTONE_ALLOWED_HOSTS: ROUTER,
    KEYSTONE_PUBLIC_URL: url,
    KEYSTONE_RATE_LIMIT_PER_MINUTE: '1000000',
    KEYSTONE_SEGMENT_BYTES: '65536',
    KEYSTONE_SYNC_RETRY_SECONDS: '1',
  };
  if (topology === 'embedded') {
    const server = await addServer(t, [], env, logFile);
    await server.start();
    return { url: server.url, operator, servers: [server] };
  }

  const [postgres, redis] = [await startPostgres(t, logFile), await startRedis(t)];
  const shared = {
    ...env,
    KEYSTONE_DATABASE_URL: postgres.url,
    KEYSTONE_REDIS_URL: redis.service.url,
    KEYSTONE_SECRET: randomBytes(32).toString('hex'),
    KEYSTONE_TRUSTED_PROXIES: ROUTER,
  };
  const servers: Server[] = [];
  for (const name of [...SERVICE_NAMES, ...REPLICATED]) servers.push(await addServer(t, [name], shared, logFile));
  await Promise.all(servers.map((server) => server.start()));
  t.teardown(await startProxy(port, servers, await tempFolder(t)));
  return { url, operator, servers, postgres, redis };
}

/** The processes that run a service. The embedded server runs them all. */
export function replicasOf({ servers }: Deployment, service: string): [Server, ...Server[]] {
  return servers.filter(({ services }) => services.length === 0 || services.includes(service)) as [Server];
}
