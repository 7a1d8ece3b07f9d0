import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@keystone/contracts';
import { copyMigratedDatabase } from './embedded-template.ts';
import { freePort, type RealService, startPostgres, startRedis } from './real-services.ts';
import { type Env, type ServerProcess, serverProcess } from './server-process.ts';

export type Topology = 'embedded' | 'split';

/** The topology that this run of the suite tests. */
export const topology: Topology = process.env.KEYSTONE_TEST_TOPOLOGY === 'split' ? 'split' : 'embedded';

/** What a test needs to use a deployment that another process started. */
export interface DeploymentHandle {
  url: string;
  operator: { email: string; password: string };
  dataDir: string;
  logFile: string;
  databaseUrl?: string;
  redisUrl?: string;
}

export interface Deployment extends DeploymentHandle {
  handle: DeploymentHandle;
  /** The variables that every process got. */
  env: Env;
  /** The first receives requests at `url`. */
  processes: ServerProcess[];
  postgres?: RealService;
  redis?: RealService;
  stop(): Promise<void>;
}

export interface DeploymentOptions {
  topology?: Topology;
  env?: Env;
  /** Makes the public URL `localhost`, since passkeys do not work at an IP address. */
  named?: boolean;
  /** Split only: the services of each process, where `[]` is all of them. Defaults to a process for each. */
  processes?: string[][];
}

/** Runs the built `keystone serve`, as users do. */
export async function startDeployment(options: DeploymentOptions = {}): Promise<Deployment> {
  const split = (options.topology ?? topology) === 'split';
  const folder = await mkdtemp(join(tmpdir(), 'keystone-test-'));
  const dataDir = options.env?.KEYSTONE_DATA_DIR ?? join(folder, 'data');
  const logFile = join(folder, 'server.log');
  const [postgres, redis] = split ? await Promise.all([startPostgres(), startRedis()]) : [];
  if (!split) await copyMigratedDatabase(dataDir);

  const gatewayFirst = SERVICE_NAMES.toSorted((a, b) => Number(b === 'mcp-gateway') - Number(a === 'mcp-gateway'));
  const groups = split ? (options.processes ?? gatewayFirst.map((name) => [name])) : [[]];
  const ports = await Promise.all(groups.map(freePort));
  const url = `http://${options.named ? 'localhost' : '127.0.0.1'}:${ports[0]}`;
  const operator = { email: 'operator@example.com', password: randomBytes(12).toString('hex') };
  const env: Env = {
    KEYSTONE_DATA_DIR: dataDir,
    KEYSTONE_ADMIN_EMAIL: operator.email,
    KEYSTONE_ADMIN_PASSWORD: operator.password,
    KEYSTONE_PASSWORD_COST: '8',
    KEYSTONE_ALLOWED_HOSTS: '127.0.0.1',
    KEYSTONE_SOURCE_ROOTS: await realpath(tmpdir()),
    ...(postgres &&
      redis && { KEYSTONE_DATABASE_URL: postgres.url, KEYSTONE_REDIS_URL: redis.url, KEYSTONE_PUBLIC_URL: url }),
    ...(options.named && { KEYSTONE_PUBLIC_URL: url }),
    ...options.env,
  };
  const processes = groups.map((services, index) => serverProcess(ports[index] as number, services, env, logFile));

  async function stop(): Promise<void> {
    await Promise.all(processes.map((one) => one.kill()));
    await Promise.all([postgres?.stop(), redis?.stop(), rm(folder, { recursive: true, force: true, maxRetries: 3 })]);
  }
  await Promise.all(processes.map((one) => one.start())).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const handle = { url, operator, dataDir, logFile, databaseUrl: postgres?.url, redisUrl: redis?.url };
  return { ...handle, handle, env, processes, postgres, redis, stop };
}

export interface Teardown {
  teardown(step: () => unknown): void;
}

/** Fewer processes start sooner. These two still put a network between the gateways and governance. */
const BACK = ['identity', 'governance', 'attribution-worker'];
const TWO_PROCESSES = [SERVICE_NAMES.filter((name) => !BACK.includes(name)), BACK];

/** A deployment for a test that needs its own settings, or kills a process. It costs seconds, so share it in a file. */
export async function ownDeployment(t: Teardown, options: DeploymentOptions = {}): Promise<Deployment> {
  const deployment = await startDeployment({ processes: TWO_PROCESSES, ...options });
  t.teardown(() => deployment.stop());
  return deployment;
}

/** The deployment that the whole suite shares, or one for this file when it is run alone. Pass the root test. */
export async function sharedDeployment(t: Teardown): Promise<DeploymentHandle> {
  const shared = process.env.KEYSTONE_TEST_DEPLOYMENT;
  return shared ? JSON.parse(shared) : ownDeployment(t);
}

export function logsOf({ logFile }: DeploymentHandle): Promise<string> {
  return readFile(logFile, 'utf8');
}
